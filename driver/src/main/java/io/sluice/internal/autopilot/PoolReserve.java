package io.sluice.internal.autopilot;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;

/**
 * The part of one pool that heavy work may fill. The rest is lent to it while nobody needs that.
 */
public final class PoolReserve {
  private static final String NAME = "autopilot's reserve";
  private static final long LEND_AFTER_NANOS = 10_000_000_000L;
  private static final long LEAST = 2;

  /** All but the reserve. */
  final Limit heavy = new Limit(NAME, Limit.Reach.AUTOPILOT, Limit.NONE);

  /** Up to half of the reserve more. A run that overtakes is charged to this one alone. */
  final Limit withOvertakers = new Limit(NAME, Limit.Reach.AUTOPILOT, Limit.NONE);

  /**
   * How long the next tick is to keep the reserve. At first, light work gets 2 s to show itself.
   */
  private volatile long keepFor = 2_000_000_000;

  // Guarded by the autopilot's lock.
  private long keptUntil;
  private long overtakenUntil;

  PoolReserve(long now) {
    keptUntil = now;
    overtakenUntil = now;
  }

  /** Notes a light checkout. It writes once a tick at most, so threads share the cache line. */
  void use() {
    if (keepFor != LEND_AFTER_NANOS) {
      keepFor = LEND_AFTER_NANOS;
    }
  }

  void tick(long now) {
    if (withOvertakers.used() > heavy.used()) {
      overtakenUntil = now + LEND_AFTER_NANOS;
    }
    if (keepFor > 0) {
      keptUntil = now + keepFor;
      keepFor = 0;
    }
  }

  /**
   * Sizes the limits. A reserve is at least two connections, since one is kept for the waiters that
   * gave theirs back. An overtaker that takes the other leaves light work none, so the runs that it
   * overtakes make room for it as they end.
   */
  void resize(Scheduler scheduler, long size, long reserve, long now) {
    boolean keeps = size != Limit.NONE && reserve > 0 && (keepFor > 0 || now - keptUntil < 0);
    long kept = keeps ? Math.max(LEAST, reserve) : 0;
    long forAll = size - Math.max(kept / 2, Math.min(kept, LEAST));
    long forHeavy = Math.min(size - kept, keeps && now - overtakenUntil < 0 ? forAll - 1 : forAll);
    scheduler.resize(heavy, Math.max(1, forHeavy));
    scheduler.resize(
        withOvertakers, Math.max(1, keeps && heavy.used() >= forAll ? forAll + 1 : forAll));
  }
}
