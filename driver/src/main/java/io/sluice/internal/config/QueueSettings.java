package io.sluice.internal.config;

import java.util.Map;
import org.jspecify.annotations.Nullable;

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
    QueueWeight weight,
    long maxQueued,
    long queueTimeout,
    long statementTimeout,
    int queryPriority,
    int maxQueryPriority,
    long tenantActiveStatements,
    long tenantMaxQueued,
    long maxConnections,
    long tenantMaxConnections,
    long transactionTimeout,
    long idleInTransactionTimeout,
    TimeBudget timeBudget,
    TimeBudget tenantTimeBudget,
    @Nullable QueueSettings parent,
    @Nullable String pauseWhen,
    @Nullable QuarantineSettings quarantine,
    Map<Band, BandLimits> bands) {

  /** Whether admission needs the optimizer's estimate. */
  public boolean asksCost() {
    return Double.isFinite(maxCost) || minCost > 0 || (parent != null && parent.asksCost());
  }

  /**
   * Whether one of its limits can make a statement wait. The default of 500 in {@code pg_default}
   * does not count, since pools are smaller.
   */
  public boolean hasLimit() {
    boolean usual =
        name.equals(Settings.PG_DEFAULT)
            && activeStatements == Settings.PG_DEFAULT_ACTIVE_STATEMENTS;
    boolean banded = false;
    for (BandLimits band : bands.values()) {
      banded |= band.maxConcurrent() != Settings.NONE;
    }
    return banded
        || (activeStatements != Settings.NONE && !usual)
        || Double.isFinite(maxCost)
        || memoryLimit != Settings.NONE
        || tenantActiveStatements != Settings.NONE
        || limitsConnections()
        || hasBudget()
        || pauseWhen != null;
  }

  public boolean limitsConnections() {
    return maxConnections != Settings.NONE || tenantMaxConnections != Settings.NONE;
  }

  public boolean hasBudget() {
    return timeBudget.isSet() || tenantTimeBudget.isSet();
  }

  /** Whether its statements, apart from needing room, may have to wait for a budget or a pause. */
  public boolean isPaced() {
    return hasBudget() || pauseWhen != null || (parent != null && parent.isPaced());
  }

  /** The statements that it can run at once, within its parent's limit too. */
  long mostStatements() {
    return parent == null ? activeStatements : Math.min(activeStatements, parent.activeStatements);
  }
}
