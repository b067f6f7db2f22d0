package io.sluice.internal.config;

/** All the changes that a cluster has made by SQL, as the text of an overlay. */
public record SharedChanges(long version, String text) {
  public static final SharedChanges NONE = new SharedChanges(0, "");
}
