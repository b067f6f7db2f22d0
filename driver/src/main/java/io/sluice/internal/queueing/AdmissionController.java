package io.sluice.internal.queueing;

import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.PendingPermit;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.runtime.Clock;
import org.jspecify.annotations.Nullable;

/** Grants the permits of enforced queues: this JVM's scheduler alone, or together with Redis. */
public interface AdmissionController {
  /** Whether this JVM's scheduler decides on all of the plan's limits. */
  boolean isLocal(AdmissionPlan plan);

  /** A permit, if one can be had at once and without passing a waiter. It never blocks. */
  @Nullable Permit tryAcquire(AdmissionPlan plan);

  /**
   * Asks for a permit. This may take a round trip to Redis.
   *
   * @param demand the plan's, perhaps with a pooled connection or another priority
   * @param since when the statement began to wait
   * @param onChange wakes the calling thread, and must not block
   */
  PendingPermit acquire(
      AdmissionPlan plan, Demand demand, BypassPolicy bypass, long since, Runnable onChange);

  /** As {@link #tryAcquire}, but it asks Redis where that decides. */
  default @Nullable Permit acquireIfFree(AdmissionPlan plan, Clock clock) {
    if (isLocal(plan)) {
      return tryAcquire(plan);
    }
    Thread caller = Thread.currentThread();
    PendingPermit pending =
        acquire(
            plan,
            plan.demand().waitingIn(),
            BypassPolicy.ORDINARY,
            clock.nanoTime(),
            () -> clock.unpark(caller));
    Permit permit = pending.poll();
    if (permit == null) {
      pending.abandon();
    }
    return permit;
  }

  /** Counts the plan's demand at once, whatever the limits. It never blocks. */
  Permit force(AdmissionPlan plan);

  /**
   * Whether a pending permit for one plan can be amended to the other. Else it must be asked anew.
   */
  boolean canAmend(AdmissionPlan from, AdmissionPlan to);
}
