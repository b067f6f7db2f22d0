package io.sluice.internal.cluster;

import java.util.Map;

/** The cluster's counts at one heartbeat, by the names of the limits. */
public record ClusterSnapshot(int jvms, Map<String, Long> counts) {
  /** What a JVM assumes that has never reached Redis. */
  static final ClusterSnapshot ALONE = new ClusterSnapshot(1, Map.of());

  public long used(String limit) {
    return counts.getOrDefault("u" + limit, 0L);
  }

  /** How many waiting statements would be charged to the limit. */
  public long waiting(String limit) {
    return counts.getOrDefault("w" + limit, 0L);
  }

  /** Whether a holder of the limit has ended since an earlier snapshot. */
  public boolean wasFreedSince(ClusterSnapshot earlier, String limit) {
    Long ended = counts.get("e" + limit);
    return ended != null && !ended.equals(earlier.counts.get("e" + limit));
  }
}
