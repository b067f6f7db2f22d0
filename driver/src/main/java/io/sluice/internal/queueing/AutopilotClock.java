package io.sluice.internal.queueing;

import io.sluice.internal.admission.Limit;
import org.jspecify.annotations.Nullable;

/**
 * Counts how long one waiter has been held back by autopilot. Without autopilot it would have spent
 * that time in the pool's line or on a busy database, so it counts against no timeout but the
 * pool's. The time between two checks counts if the waiter is so blocked at either. Times are
 * nanoseconds since its wait began.
 */
final class AutopilotClock {
  private long checkedAt;
  private boolean blocked;
  private long total;
  private boolean passedPoolTimeout;

  void check(long now, @Nullable Limit blockedOn) {
    boolean isBlocked = blockedOn != null && blockedOn.reach() == Limit.Reach.AUTOPILOT;
    blocked |= isBlocked;
    granted(now);
    blocked = isBlocked;
  }

  /** Counts the time since the last check as that check found the waiter. */
  void granted(long now) {
    total += blocked ? now - checkedAt : 0;
    checkedAt = now;
  }

  long total() {
    return total;
  }

  /** True just once, when the pool's timeout has run out. */
  boolean reaches(long poolTimeout) {
    boolean first = blocked && !passedPoolTimeout && total >= poolTimeout;
    passedPoolTimeout |= first;
    return first;
  }

  /** When {@link #reaches} could next be true. */
  long nextCheck(long poolTimeout) {
    return passedPoolTimeout || poolTimeout == Limit.NONE
        ? Long.MAX_VALUE
        : checkedAt + Math.max(poolTimeout - total, PoolTimeout.interval(poolTimeout));
  }
}
