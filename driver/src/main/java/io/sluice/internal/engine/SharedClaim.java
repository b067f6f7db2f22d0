package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.admission.Standing;
import io.sluice.internal.admission.Ticket;
import io.sluice.internal.cluster.Entry;
import io.sluice.internal.cluster.Entry.State;
import io.sluice.internal.cluster.Member;
import io.sluice.internal.cluster.Request;
import io.sluice.internal.cluster.Request.Rank;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A claim on limits of which some count across the cluster. No one decision can take them all, so
 * it takes three parts, the narrow before the wide, and keeps from others only what they may well
 * wait for:
 *
 * <ol>
 *   <li>{@link #own}: its queue's limits, if those are local;
 *   <li>{@link #entry}: the shared limits, from Redis;
 *   <li>{@link #rest}: the other local limits, such as the pool. The shared ones are counted here
 *       too, and without Redis they bind here, at this JVM's share.
 * </ol>
 *
 * <p>Connections may all be held by statements that wait for the very slot that this one has. So it
 * keeps an entry only briefly while it waits for the rest, and twice as long each time, lest it
 * never get both.
 */
final class SharedClaim implements Claim, Runnable {
  private static final long FIRST_KEEP_NANOS = 50_000_000;

  /** An entry, and the limits that its charges stand for. */
  private record Asked(Entry entry, List<Limit> limits) {}

  private final Execution execution;
  private final Scope scope;
  private final Sharing sharing;
  private final Member member;
  private final Scheduler scheduler;
  private final long since;
  private final @Nullable LocalClaim own;
  private volatile @Nullable Asked entry;
  private volatile @Nullable LocalClaim rest;
  private volatile boolean due;
  private Demand demand;
  private Standing standing;
  private boolean restOnShare;
  private boolean countedWaiting;
  private boolean overdue;
  private boolean rescued;
  private long keep = FIRST_KEEP_NANOS;
  private long keptSince;
  private @Nullable Ticket rooms;
  private @Nullable Ticket granted;
  private @Nullable Limit refusedBy;
  private @Nullable Limit refusedFor;

  SharedClaim(Execution execution, Scope scope, Demand demand, Standing standing, long since) {
    Engine engine = execution.session.origin.engine;
    this.execution = execution;
    this.scope = scope;
    this.sharing = requireNonNull(engine.sharing);
    this.member = sharing.member();
    this.scheduler = engine.scheduler;
    this.demand = demand;
    this.standing = standing;
    this.since = since;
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
    LockSupport.unpark(execution.thread);
  }

  @Override
  public long untilDue() {
    Entry mine = entry();
    if (due) {
      return 0;
    }
    return mine != null && mine.state() == State.HELD
        ? keptSince + keep - System.nanoTime()
        : Long.MAX_VALUE;
  }

  @Override
  public @Nullable Ticket advance() {
    due = false;
    if (granted != null || refusedBy != null || (own != null && !own.isHeld())) {
      return granted;
    }
    boolean shared = member.isUp() && askIfDue();
    Entry mine = entry();
    State state = mine == null ? State.ENDED : mine.state();
    countWaiting(state == State.WAITING || state == State.ASKED);
    if (countedWaiting) {
      leaveRest();
      return null;
    }
    boolean held = state == State.HELD;
    Ticket ticket = awaitRest(!held && !shared).advance();
    if (ticket == null) {
      if (held) {
        giveBackIfDue(requireNonNull(mine));
      }
    } else if (held || restOnShare) {
      finish(ticket, held ? requireNonNull(mine) : member.hold(request(), null));
    } else {
      due = true;
    }
    return granted;
  }

  /** Returns false if Redis failed to decide. */
  private boolean askIfDue() {
    Entry mine = entry();
    State state = mine == null ? State.ENDED : mine.state();
    LocalClaim local = rest;
    boolean awaitsRest = local != null && !local.isHeld() && !restOnShare;
    if (state == State.HELD || state == State.ASKED || (state == State.ENDED && awaitsRest)) {
      return true;
    }
    Request request = request();
    if (mine != null && state == State.WAITING && request.equals(mine.request())) {
      return true;
    }
    Entry asked;
    if (request.charges().stream().noneMatch(Request.Charge::needed)) {
      leaveCluster();
      asked = member.hold(request, null);
    } else {
      asked = member.ask(request, since, mine, this);
      due = true; // The wait for the answer may have swallowed another reason to wake.
    }
    entry = new Asked(asked, scope.shared(demand));
    keptSince = 0;
    return asked.state() != State.ENDED;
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

  private void giveBackIfDue(Entry mine) {
    long now = System.nanoTime();
    keptSince = keptSince == 0 ? now : keptSince;
    if (now - keptSince >= keep) {
      keep *= 2;
      member.end(mine);
    }
  }

  private void finish(Ticket ticket, Entry held) {
    Ticket whole = ticket;
    if (own != null) {
      whole = own.ticket();
      scheduler.recharge(whole, requireNonNull(whole.held()), demand);
      scheduler.release(ticket);
    }
    rescued = held.wasRescued() || ticket.wasRescued() || whole.wasRescued();
    entry = new Asked(held, List.of());
    granted = whole;
    execution.slot = new SharedSlot(member, scope, held);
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
  @Override
  public void enterRooms() {
    Limit lacking = lacking();
    if (rooms != null || lacking == null || lacking.reach() == Limit.Reach.PHYSICAL) {
      return;
    }
    Demand places = demand.rooms();
    rooms = scheduler.force(places);
    for (Limit room : places.limits()) {
      if (room.used() > room.capacity() && !standing.ahead()) {
        refusedBy = room;
        refusedFor = lacking;
        abandon();
        return;
      }
    }
  }

  private @Nullable Entry entry() {
    Asked asked = entry;
    return asked == null ? null : asked.entry;
  }

  /** The local part that it waits for now, if it waits for one. */
  private @Nullable LocalClaim awaited() {
    return own != null && !own.isHeld() ? own : rest;
  }

  @Override
  public @Nullable Limit lacking() {
    Asked asked = entry;
    if (asked != null && asked.entry.state() == State.WAITING) {
      List<Request.Charge> charges = asked.entry.request().charges();
      int index = asked.entry.lackingIndex();
      int place = index - (charges.size() - asked.limits.size());
      Limit limit = place < 0 ? Limit.ofTenant(Limit.NONE) : asked.limits.get(place);
      return limit.seenAs(asked.entry.lackingUsed(), charges.get(index).capacity());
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
      leaveCluster();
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
    Entry mine = entry();
    if (local != null) {
      return local.rescue(patience, alone);
    } else if (mine != null) {
      member.rescue(mine, patience);
    }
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
    leaveCluster();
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

  private void leaveCluster() {
    Entry mine = entry();
    if (mine != null) {
      member.end(mine);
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
