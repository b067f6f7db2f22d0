package io.sluice.internal.routing;

/**
 * How long a statement is expected to run, which decides the workers that it is charged. Without
 * autopilot, a statement is {@link #SHORT} unless it is {@link #LARGE}.
 */
public enum LatencyClass {
  SHORT,
  /** Its shape is new, or seems to have become slower. */
  UNSURE,
  /**
   * Its shape is short for most values, and slow for enough of them to crowd the database. A
   * {@linkplain ProbePolicy probe} counts as such too.
   */
  MIXED,
  MEDIUM,
  LONG,
  /** Beyond {@code large_query_threshold}. */
  LARGE;

  /** Whether a {@link AdaptiveConcurrencyLimit} finds how many such statements run at once. */
  boolean hasAdaptiveLimit() {
    return this == MEDIUM || this == LONG;
  }

  boolean isAtLeast(LatencyClass other) {
    return compareTo(other) >= 0;
  }

  @SuppressWarnings("EnumOrdinal") // For arrays that are made from this enum.
  int index() {
    return ordinal();
  }
}
