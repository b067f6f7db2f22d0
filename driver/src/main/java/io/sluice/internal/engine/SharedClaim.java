package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.admission.Standing;
import io.sluice.internal.admission.Ticket;
import io.sluice.internal.cluster.Entry.State;
import io.sluice.internal.cluster.Member;
import io.sluice.internal.cluster.Request;
import io.sluice.internal.cluster.Request.Rank;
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
final class SharedClaim implements Claim, Runnable {
  private final Execution execution;
  private final Scope scope;
  private final Sharing sharing;
  private final Member member;
  private final Scheduler scheduler;
  private final @Nullable LocalClaim own;
  private final ClusterPart shared;
  private volatile @Nullable LocalClaim rest;
  private volatile boolean due;
  private Demand demand;
  private Standing standing;
  private boolean restOnShare;
  private boolean countedWaiting;
  private boolean overdue;
  private boolean rescued;
  private @Nullable Ticket rooms;
  private @Nullable Ticket granted;
  private @Nullable Limit refusedBy;
  private @Nullable Limit refusedFor;

  SharedClaim(Execution execution, Scope scope, Demand demand, Standing standing, long since) {
    Engine engine = execution.session.source.engine;
    this.execution = execution;
    this.scope = scope;
    this.sharing = requireNonNull(engine.sharing);
    this.member = sharing.member();
    this.scheduler = engine.scheduler;
    this.demand = demand;
    this.standing = standing;
    this.shared = new ClusterPart(member, since, this);
    this.own = scope.queue() == null ? LocalClaim.of(scheduler, ownPart(), standing, this) : null;
    sharing.claims.add(this);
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
  public @Nullable Ticket advance() {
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
    Ticket ticket = awaitRest(!held && !decided).advance();
    if (ticket == null) {
      if (held) {
        shared.giveBackIfDue();
      }
    } else if (held || (restOnShare && shared.holdOnShare(request()))) {
      finish(ticket);
    } else {
      due = true;
    }
    return granted;
  }

  /** Returns false if Redis failed to decide. */
  private boolean askIfDue() {
    State state = shared.state();
    LocalClaim local = rest;
    boolean awaitsRest = local != null && !local.isHeld() && !restOnShare;
    if (state == State.HELD || state == State.ASKED || (state == State.ENDED && awaitsRest)) {
      return true;
    }
    Request request = request();
    if (state == State.WAITING && request.equals(shared.entry().request())) {
      return true;
    }
    shared.ask(request, scope.shared(demand));
    due = true; // The wait for the answer may have swallowed another reason to wake.
    return shared.state() != State.ENDED;
  }

  private LocalClaim awaitRest(boolean onShare) {
    if (onShare != restOnShare) {
      leaveRest();
      restOnShare = onShare;
    }
    LocalClaim local = rest;
    if (local == null) {
      local = LocalClaim.of(scheduler, restPart(), restStanding(), this);
      rest = local;
    }
    return local;
  }

  private void finish(Ticket ticket) {
    Ticket whole = ticket;
    if (own != null) {
      whole = own.ticket();
      scheduler.recharge(whole, requireNonNull(whole.held()), demand);
      scheduler.release(ticket);
    }
    rescued = shared.entry().wasRescued() || ticket.wasRescued() || whole.wasRescued();
    granted = whole;
    execution.slot = new SharedSlot(member, scope, shared.entry());
    stopWaiting();
  }

  private Request request() {
    Rank rank = standing.ahead() ? Rank.AHEAD : overdue ? Rank.OVERDUE : Rank.ORDINARY;
    boolean tenantPasses =
        demand.tenant() != null && standing.passes().test(scheduler.tenantLimit(demand));
    return scope.request(demand, rank, standing.passes(), tenantPasses);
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

  private Standing restStanding() {
    return restOnShare
        ? standing
        : new Standing(standing.passes().or(scope::shares), standing.ahead(), standing.rescuable());
  }

  /** A waiting room bounds the threads that one JVM gives up to waiting, so it is local. */
  private void enterRooms() {
    Limit lacking = lacking();
    if (lacking == null) {
      return;
    }
    rooms = scheduler.enterRooms(demand, standing);
    refusedBy = rooms.refusedBy();
    if (refusedBy != null) {
      refusedFor = lacking;
      abandon();
    }
  }

  /** The local part that it waits for now, if it waits for one. */
  private @Nullable LocalClaim awaited() {
    return own != null && !own.isHeld() ? own : rest;
  }

  @Override
  public @Nullable Limit lacking() {
    Limit inCluster = shared.lacking();
    if (inCluster != null) {
      return inCluster;
    }
    LocalClaim local = awaited();
    Limit limit = local == null ? null : local.lacking();
    return limit != null && scope.shares(limit) ? limit.seenAs(limit.used(), limit.share()) : limit;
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
  public void amend(Demand newDemand, Standing newStanding) {
    Request before = request();
    demand = newDemand;
    standing = newStanding;
    if (own != null) {
      own.amend(ownPart(), standing);
    }
    LocalClaim local = rest;
    if (local != null) {
      local.amend(restPart(), restStanding());
    }
    if (local != null && !request().charges().equals(before.charges())) {
      shared.leave();
    }
    due = true;
  }

  @Override
  public void markOverdue() {
    LocalClaim local = awaited();
    Limit lacking = lacking();
    if (local != null) {
      local.markOverdue();
    } else if (!overdue && lacking != null && lacking.reach() != Limit.Reach.QUEUE) {
      overdue = true;
      due = true;
    }
  }

  @Override
  public long rescue(long patience, boolean alone) {
    LocalClaim local = awaited();
    if (local != null) {
      return local.rescue(patience, alone);
    }
    shared.rescue(patience);
    return patience / 2;
  }

  @Override
  public boolean wasRescued() {
    return rescued;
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
    sharing.claims.remove(this);
    if (rooms != null) {
      scheduler.release(rooms);
    }
  }

  private void leaveRest() {
    LocalClaim local = rest;
    if (local != null) {
      rest = null;
      local.abandon();
    }
  }
}
