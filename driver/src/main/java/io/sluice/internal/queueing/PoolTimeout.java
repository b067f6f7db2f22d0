package io.sluice.internal.queueing;

import io.sluice.internal.admission.PendingPermit;
import java.sql.SQLException;

/**
 * Holds one waiter to its pool's own timeout, which runs while the waiter is blocked on a pooled
 * connection alone. The time between two checks counts against the timeout if the waiter is so
 * blocked at the second. Times are in nanoseconds.
 */
public final class PoolTimeout {
  /** A floor, since DBCP2 allows a timeout of 0. */
  private static final long SHORTEST_INTERVAL = 20_000_000;

  private static final long LONGEST_INTERVAL = 2_000_000_000;

  /** The checks for each timeout, which is therefore kept to within a sixteenth. */
  private static final int CHECKS = 16;

  private final PoolView pool;
  private long checkedAt;
  private boolean blockedOnPool;
  private long total;

  /** The time since it was last blocked on anything else, less that of the pool's suspension. */
  private long used;

  public PoolTimeout(PoolView pool, long now, boolean blockedOnPool) {
    this.pool = pool;
    this.checkedAt = now;
    this.blockedOnPool = blockedOnPool;
  }

  /** The time between two checks that keep a timeout. */
  static long interval(long timeout) {
    return Math.max(SHORTEST_INTERVAL, Math.min(timeout / CHECKS, LONGEST_INTERVAL));
  }

  /**
   * Throws once the pool's timeout has run out. After half of it, or of {@code otherTimeout} if
   * that is shorter, the waiter goes before those that have waited less.
   */
  public void check(
      long now, boolean blockedOnPoolAlone, PendingPermit pending, String queue, long otherTimeout)
      throws SQLException {
    update(now, blockedOnPoolAlone);
    if (blockedOnPool && used >= pool.timeoutNanos()) {
      throw pool.timedOut(queue, pool.limit(), used);
    } else if (blockedOnPool && used >= Math.min(pool.timeoutNanos(), otherTimeout) / 2) {
      pending.markOverdue();
    }
  }

  /** Counts the time since the last check as that check found the waiter. */
  public void granted(long now) {
    update(now, blockedOnPool);
  }

  private void update(long now, boolean blocked) {
    blockedOnPool = blocked;
    if (blocked) {
      total += now - checkedAt;
      used += pool.isSuspended() ? 0 : now - checkedAt;
    } else {
      used = 0;
    }
    checkedAt = now;
  }

  public long untilNextCheck() {
    long timeout = pool.timeoutNanos();
    return blockedOnPool ? Math.min(interval(timeout), timeout - used) : interval(timeout);
  }

  /** What is used up of the pool's timeout. */
  public long used() {
    return used;
  }

  /** All the time for which the waiter has been blocked on the pool alone. */
  long total() {
    return total;
  }
}
