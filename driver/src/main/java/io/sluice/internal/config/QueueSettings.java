package io.sluice.internal.config;

import java.util.Map;

/**
 * One queue, with everything that it inherits filled in. Units are those of {@link Settings};
 * {@code maxCost} is infinite where there is none, and {@code bands} has all four.
 */
public record QueueSettings(
    String name,
    Mode mode,
    long activeStatements,
    double maxCost,
    double minCost,
    boolean costOvercommit,
    long memoryLimit,
    Share share,
    long maxQueued,
    long queueTimeout,
    long statementTimeout,
    int queryPriority,
    int maxQueryPriority,
    long tenantActiveStatements,
    Map<Band, BandLimits> bands) {

  /** Whether admission needs the optimizer's estimate. */
  public boolean asksCost() {
    return Double.isFinite(maxCost) || minCost > 0;
  }
}
