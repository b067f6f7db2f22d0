package io.sluice.internal.latency;

/**
 * How long a statement is expected to run, which decides the workers that it is charged. They are
 * in order of that time. Without autopilot, a statement is {@link #SHORT} unless it is {@link
 * #LARGE}.
 */
public enum LatencyClass {
  SHORT,

  /** Its shape is new, or seems to have become slower. */
  UNSURE,

  /** Its shape is short for most values, and slow for enough of them to load the database. */
  MIXED,

  MEDIUM,
  LONG,

  /** Beyond {@code large_query_threshold}. */
  LARGE;

  /** Whether autopilot adapts how many such statements run at once. */
  public boolean hasAdaptiveLimit() {
    return this == MEDIUM || this == LONG;
  }

  public boolean isAtLeast(LatencyClass other) {
    return compareTo(other) >= 0;
  }
}
