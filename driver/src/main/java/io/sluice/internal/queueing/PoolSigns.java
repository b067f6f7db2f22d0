package io.sluice.internal.queueing;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.PendingPermit;
import org.jspecify.annotations.Nullable;

/**
 * What the pool below shows of one waiter at one moment, for {@link DeadlockAvoidance}. A
 * <em>place</em> is a charge to a queue's limits on connections, or to the slow queues' part of the
 * pool. Times are in nanoseconds.
 *
 * @param holding null unless the waiter holds a connection
 * @param asksForPlace whether its demand includes a place
 * @param detached whether it is a statement that has given its connection back
 */
record PoolSigns(
    WaitingConnections connections,
    ConnectionHoldingWaiters.@Nullable Member holding,
    AdmissionPlan plan,
    PendingPermit pending,
    boolean asksForPlace,
    boolean detached,
    long waited,
    long now) {

  boolean holdsConnection() {
    return holding != null && connections.pool() != null;
  }

  /** See {@link ConnectionHoldingWaiters#isOldestInStall}. */
  boolean isOldestInStall(long timeout) {
    return connections
        .holdingWaiters()
        .isOldestInStall(requireNonNull(holding), pool(), timeout, now);
  }

  /** If so it passes, for the pool to refuse it in its own words. */
  boolean wantsPlaceInClosedPool() {
    return asksForPlace && pool().isClosed();
  }

  /** Whether it has given its connection back, and a limit on connections may keep it waiting. */
  boolean needsPlace() {
    return asksForPlace && detached;
  }

  /** See {@link PoolView#areHoldersIdle}. */
  boolean waitsForIdleConnections(long time) {
    Limit full = lackedPlace(time);
    return full != null && pool().areHoldersIdle(full, plan, time);
  }

  /** See {@link PoolView#isHolderKeptInLine}. */
  boolean waitsForCheckoutInLine(long time) {
    Limit full = lackedPlace(time);
    return full != null && pool().isHolderKeptInLine(full, plan, time);
  }

  /** The limit on connections that it is blocked on, once it has waited this long. */
  private @Nullable Limit lackedPlace(long time) {
    Limit full = needsPlace() && waited >= time ? pending.blockedOn() : null;
    return full != null && (plan.isOfConnection() || full == pool().slowQueues()) ? full : null;
  }

  private PoolView pool() {
    return requireNonNull(connections.pool());
  }
}
