package io.sluice.internal.config;

/** All the changes that a cluster has made by SQL, as the text of an overlay. */
public record ClusterChanges(long version, String text) {
  public static final ClusterChanges NONE = new ClusterChanges(0, "");
}
