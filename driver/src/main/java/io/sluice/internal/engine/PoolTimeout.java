package io.sluice.internal.engine;

import java.sql.SQLException;

/**
 * How long one waiter has lacked only a pooled connection. The waiter checks at intervals, and each
 * interval counts as what it ends in. Times are in nanoseconds.
 */
final class PoolTimeout {
  private static final long SHORTEST_INTERVAL = 20_000_000;
  private static final long LONGEST_INTERVAL = 2_000_000_000;

  /** The checks within a timeout, which is therefore kept to a sixteenth. */
  private static final int CHECKS = 16;

  private final PooledSource pool;
  private long checkedAt;
  private boolean lacksConnection;
  private long total;

  /** The time since it last lacked anything else, less that for which the pool was suspended. */
  private long used;

  PoolTimeout(PooledSource pool, long now, boolean lacksConnection) {
    this.pool = pool;
    this.checkedAt = now;
    this.lacksConnection = lacksConnection;
  }

  /** The time between two checks that keep a timeout. */
  static long interval(long timeout) {
    return Math.max(SHORTEST_INTERVAL, Math.min(timeout / CHECKS, LONGEST_INTERVAL));
  }

  /**
   * Throws once the pool's timeout has run out. After half of it, or of {@code otherTimeout} if
   * that is shorter, the claim goes before those that have waited less.
   */
  void check(
      long now,
      boolean lacksOnlyConnection,
      Acquisition acquisition,
      String queue,
      long otherTimeout)
      throws SQLException {
    update(now, lacksOnlyConnection);
    if (lacksConnection && used >= pool.timeoutNanos()) {
      throw pool.timedOut(queue, used);
    } else if (lacksConnection && used >= Math.min(pool.timeoutNanos(), otherTimeout) / 2) {
      acquisition.markOverdue();
    }
  }

  private void update(long now, boolean lacksOnlyConnection) {
    lacksConnection = lacksOnlyConnection;
    if (lacksConnection) {
      total += now - checkedAt;
      used += pool.adapter.isSuspended() ? 0 : now - checkedAt;
    } else {
      used = 0;
    }
    checkedAt = now;
  }

  /** Counts the last interval, which ended in the grant, as the one before it. */
  void granted(long now) {
    update(now, lacksConnection);
  }

  long untilNextCheck() {
    long timeout = pool.timeoutNanos();
    return lacksConnection ? Math.min(interval(timeout), timeout - used) : interval(timeout);
  }

  /** What is used up of the pool's timeout. */
  long used() {
    return used;
  }

  /** All the time for which it has lacked only a connection. */
  long total() {
    return total;
  }
}
