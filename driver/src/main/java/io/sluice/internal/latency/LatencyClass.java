package io.sluice.internal.latency;

/** How long a statement is expected to run, which decides the workers that it is charged. */
public enum LatencyClass {
  SMALL,

  /** Beyond {@code large_query_threshold}. */
  LARGE
}
