package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.LocalPermit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.cluster.ClusterRequest;
import io.sluice.internal.cluster.ClusterRequest.Rank;
import io.sluice.internal.cluster.Member;
import io.sluice.internal.cluster.PermitEntry.State;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A claim on limits of which some count across the cluster. No one decision can take them all, so
 * it takes three parts, the narrow before the wide, and keeps from others only what they may well
 * wait for:
 *
 * <ol>
 *   <li>{@link #own}: its queue's limits, if those are local;
 *   <li>{@link #shared}: the shared limits, from Redis;
 *   <li>{@link #rest}: the other local limits, such as the pool. The shared ones are counted here
 *       too, and without Redis they bind here, at this JVM's share.
 * </ol>
 */
final class ClusterAcquisition implements Acquisition, Runnable {
  private final Execution execution;
  private final ClusterScope scope;
  private final ClusterCoordinator cluster;
  private final Member member;
  private final Scheduler scheduler;
  private final @Nullable LocalAcquisition own;
  private final RedisAcquisition shared;
  private volatile @Nullable LocalAcquisition rest;
  private volatile boolean due;
  private Demand demand;
  private BypassPolicy bypass;
  private boolean restOnShare;
  private boolean countedWaiting;
  private boolean overdue;
  private boolean bypassed;
  private @Nullable LocalPermit rooms;
  private @Nullable LocalPermit granted;
  private @Nullable Limit refusedBy;
  private @Nullable Limit refusedFor;

  ClusterAcquisition(
      Execution execution, ClusterScope scope, Demand demand, BypassPolicy bypass, long since) {
    Engine engine = execution.session.source.engine;
    this.execution = execution;
    this.scope = scope;
    this.cluster = requireNonNull(engine.cluster);
    this.member = cluster.member();
    this.scheduler = engine.scheduler;
    this.demand = demand;
    this.bypass = bypass;
    this.shared = new RedisAcquisition(member, since, this);
    this.own =
        scope.queue() == null ? LocalAcquisition.of(scheduler, ownPart(), bypass, this) : null;
    cluster.acquisitions.add(this);
    if (advance() == null) {
      enterRooms();
    }
  }

  /** Something that it waits for has changed. */
  @Override
  public void run() {
    due = true;
    if (Thread.currentThread() != execution.thread) {
      LockSupport.unpark(execution.thread);
    }
  }

  @Override
  public long untilDue() {
    return due ? 0 : shared.untilGiveBack();
  }

  @Override
  public @Nullable LocalPermit advance() {
    due = false;
    if (granted != null || refusedBy != null || (own != null && !own.isHeld())) {
      return granted;
    }
    boolean decided = member.isUp() && askIfDue();
    State state = shared.state();
    countWaiting(state == State.WAITING || state == State.ASKED);
    if (countedWaiting) {
      leaveRest();
      return null;
    }
    boolean held = state == State.HELD;
    LocalPermit permit = awaitRest(!held && !decided).advance();
    if (permit == null) {
      if (held) {
        shared.giveBackIfDue();
      }
    } else if (held || (restOnShare && shared.holdOnShare(request()))) {
      finish(permit);
    } else {
      due = true;
    }
    return granted;
  }

  /** Returns false if Redis failed to decide. */
  private boolean askIfDue() {
    State state = shared.state();
    LocalAcquisition local = rest;
    boolean awaitsRest = local != null && !local.isHeld() && !restOnShare;
    if (state == State.HELD || state == State.ASKED || (state == State.ENDED && awaitsRest)) {
      return true;
    }
    ClusterRequest request = request();
    if (state == State.WAITING && request.equals(shared.entry().request())) {
      return true;
    }
    shared.ask(request, scope.shared(demand));
    due = true; // The wait for the answer may have swallowed another reason to wake.
    return shared.state() != State.ENDED;
  }

  private LocalAcquisition awaitRest(boolean onShare) {
    if (onShare != restOnShare) {
      leaveRest();
      restOnShare = onShare;
    }
    LocalAcquisition local = rest;
    if (local == null) {
      local = LocalAcquisition.of(scheduler, restPart(), restBypass(), this);
      rest = local;
    }
    return local;
  }

  private void finish(LocalPermit permit) {
    LocalPermit whole = permit;
    if (own != null) {
      whole = own.permit();
      scheduler.recharge(whole, requireNonNull(whole.held()), demand);
      scheduler.release(permit);
    }
    bypassed = shared.entry().bypassedStall() || permit.bypassedStall() || whole.bypassedStall();
    granted = whole;
    execution.slot = new ClusterPermit(member, scope, shared.entry());
    stopWaiting();
  }

  private ClusterRequest request() {
    Rank rank = bypass.ahead() ? Rank.AHEAD : overdue ? Rank.OVERDUE : Rank.ORDINARY;
    boolean tenantPasses =
        demand.tenant() != null && bypass.passes().test(scheduler.tenantLimit(demand));
    return scope.request(demand, rank, bypass.passes(), tenantPasses);
  }

  private Demand ownPart() {
    return demand.ownQueue().waitingNowhere();
  }

  private Demand restPart() {
    Demand part = demand.waitingNowhere();
    return own == null
        ? part
        : part.only(limit -> limit.reach() != Limit.Reach.QUEUE).forTenant(null);
  }

  private BypassPolicy restBypass() {
    return restOnShare
        ? bypass
        : new BypassPolicy(
            bypass.passes().or(scope::shares), bypass.ahead(), bypass.mayBypassStall());
  }

  /** A waiting room bounds the threads that one JVM gives up to waiting, so it is local. */
  private void enterRooms() {
    Limit blockedOn = blockedOn();
    if (blockedOn == null) {
      return;
    }
    rooms = scheduler.enterRooms(demand, bypass);
    refusedBy = rooms.refusedBy();
    if (refusedBy != null) {
      refusedFor = blockedOn;
      abandon();
    }
  }

  /** The local part that it waits for now, if it waits for one. */
  private @Nullable LocalAcquisition awaited() {
    return own != null && !own.isHeld() ? own : rest;
  }

  @Override
  public @Nullable Limit blockedOn() {
    Limit inCluster = shared.blockedOn();
    if (inCluster != null) {
      return inCluster;
    }
    LocalAcquisition local = awaited();
    Limit limit = local == null ? null : local.blockedOn();
    return limit != null && scope.shares(limit)
        ? limit.seenAs(limit.used(), limit.localCapacity())
        : limit;
  }

  @Override
  public @Nullable Limit refusedBy() {
    return refusedBy;
  }

  @Override
  public @Nullable Limit refusedFor() {
    return refusedFor;
  }

  @Override
  public void amend(Demand newDemand, BypassPolicy newBypass) {
    ClusterRequest before = request();
    demand = newDemand;
    bypass = newBypass;
    if (own != null) {
      own.amend(ownPart(), bypass);
    }
    LocalAcquisition local = rest;
    if (local != null) {
      local.amend(restPart(), restBypass());
    }
    if (local != null && !request().charges().equals(before.charges())) {
      shared.leave();
    }
    due = true;
  }

  @Override
  public void markOverdue() {
    LocalAcquisition local = awaited();
    Limit blockedOn = blockedOn();
    if (local != null) {
      local.markOverdue();
    } else if (!overdue && blockedOn != null && blockedOn.reach() != Limit.Reach.QUEUE) {
      overdue = true;
      due = true;
    }
  }

  @Override
  public long bypassStalled(long stallTimeout, boolean alone) {
    LocalAcquisition local = awaited();
    if (local != null) {
      return local.bypassStalled(stallTimeout, alone);
    }
    shared.bypassStalled(stallTimeout);
    return stallTimeout / 2;
  }

  @Override
  public boolean bypassedStall() {
    return bypassed;
  }

  @Override
  public void abandon() {
    stopWaiting();
    execution.slot = null;
    shared.leave();
    leaveRest();
    if (own != null) {
      own.abandon();
    }
  }

  /** The scheduler counts the statement as waiting only while it waits there. */
  private void countWaiting(boolean waiting) {
    if (waiting != countedWaiting) {
      countedWaiting = waiting;
      demand.group().countWaiting(waiting ? 1 : -1);
    }
  }

  private void stopWaiting() {
    countWaiting(false);
    cluster.acquisitions.remove(this);
    if (rooms != null) {
      scheduler.release(rooms);
    }
  }

  private void leaveRest() {
    LocalAcquisition local = rest;
    if (local != null) {
      rest = null;
      local.abandon();
    }
  }
}
