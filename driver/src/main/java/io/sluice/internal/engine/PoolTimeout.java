package io.sluice.internal.engine;

/**
 * How long one waiter has lacked only a pooled connection. The waiter looks at intervals, and each
 * interval counts as what it ends in. Times are in nanoseconds.
 */
final class PoolTimeout {
  private static final long SHORTEST_INTERVAL = 20_000_000;
  private static final long LONGEST_INTERVAL = 2_000_000_000;

  /** The looks within a timeout, which is therefore kept to a sixteenth. */
  private static final int LOOKS = 16;

  private final PooledSource pool;
  private long lookedAt;
  private boolean lacksConnection;
  private long total;

  /** The time since it last lacked anything else, less that for which the pool was suspended. */
  private long stretch;

  PoolTimeout(PooledSource pool, long now, boolean lacksConnection) {
    this.pool = pool;
    this.lookedAt = now;
    this.lacksConnection = lacksConnection;
  }

  /** The time between two looks that keep a timeout. */
  static long interval(long timeout) {
    return Math.max(SHORTEST_INTERVAL, Math.min(timeout / LOOKS, LONGEST_INTERVAL));
  }

  void look(long now, boolean lacksOnlyConnection) {
    lacksConnection = lacksOnlyConnection;
    if (lacksConnection) {
      total += now - lookedAt;
      stretch += pool.adapter.isSuspended() ? 0 : now - lookedAt;
    } else {
      stretch = 0;
    }
    lookedAt = now;
  }

  /** Counts the last interval, which ended in the grant, as the one before it. */
  void granted(long now) {
    look(now, lacksConnection);
  }

  long untilNextLook() {
    long timeout = pool.timeoutNanos();
    return lacksConnection ? Math.min(interval(timeout), timeout - stretch) : interval(timeout);
  }

  boolean hasRunOut() {
    return lacksConnection && stretch >= pool.timeoutNanos();
  }

  /** Whether half of the pool's timeout has gone, or of this other one if that is shorter. */
  boolean isOverdue(long otherTimeout) {
    return lacksConnection && stretch >= Math.min(pool.timeoutNanos(), otherTimeout) / 2;
  }

  /** What is used up of the pool's timeout. */
  long used() {
    return stretch;
  }

  /** All the time for which it has lacked only a connection. */
  long total() {
    return total;
  }
}
