package io.sluice.internal.admission;

import org.jspecify.annotations.Nullable;

/** What the scheduler knows of a ticket that went through its lock, which guards all of this. */
final class Waiter implements Comparable<Waiter> {
  final Ticket ticket = new Ticket();

  /** Null for one that never waits. */
  final @Nullable Runnable onGrant;

  final long sequence;
  final long since;

  Demand demand;
  Standing standing;
  Tenant tenant;

  /** The part of the demand that must fit. */
  Demand needs;

  /** Null once the ticket no longer waits. */
  @Nullable Lane lane;

  // Its neighbours in its line, if it is linked.
  @Nullable Waiter before;
  @Nullable Waiter behind;

  @Nullable Limit refusedFor;
  @Nullable Limit rescuedFrom;
  boolean overdue;
  boolean lackedOwnLimit;
  boolean inRooms;
  boolean countedAsTenant;
  boolean spending;

  Waiter(Demand demand, Standing standing, @Nullable Runnable onGrant, long sequence, long since) {
    this.demand = demand;
    this.needs = demand;
    this.standing = standing;
    this.tenant = demand.group.retain(demand.tenant);
    this.onGrant = onGrant;
    this.sequence = sequence;
    this.since = since;
    ticket.waiter = this;
  }

  /** The first limit that keeps this waiter from starting, whether full or reserved by another. */
  @Nullable Limit lacking() {
    if (standing.needs(tenant.limit) && !tenant.limit.fitsOne()) {
      return tenant.limit;
    }
    for (int i = 0; i < needs.limits.length; i++) {
      Limit limit = needs.limits[i];
      if (!limit.fits(needs.amounts[i], needs.group)
          || yields(limit)
          || cutsIn(limit, needs.amounts[i])) {
        return limit;
      }
    }
    Waiter first = lane == null ? null : lane.first();
    return first == null || first == this ? null : first.lacking();
  }

  /** Whether a waiter that goes before this one has reserved the limit. */
  boolean yields(Limit limit) {
    return limit.reservedBy != null && limit.reservedBy.outranks(this);
  }

  /** Whether this charge would take room that is kept for a waiter that goes before this one. */
  private boolean cutsIn(Limit limit, long amount) {
    Waiter other = limit.keptFor;
    return other != null
        && other.outranks(this)
        && amount + other.needs.charge(limit) > limit.share() - limit.used();
  }

  /** Counts it in its waiting rooms. False if one is full. */
  boolean enterRooms() {
    Limit lacking = lacking();
    if (lacking == null) {
      return true;
    }
    ticket.refusedBy = demand.fullRoom(standing);
    if (ticket.refusedBy != null) {
      refusedFor = lacking;
      return false;
    }
    countInRooms(true);
    return true;
  }

  void countInRooms(boolean counted) {
    if (inRooms != counted) {
      inRooms = counted;
      for (Limit room : demand.rooms) {
        room.add(counted ? 1 : -1);
      }
    }
  }

  /** Fails only if a newcomer took the room without the lock since this waiter was chosen. */
  boolean take() {
    for (int i = 0; i < demand.limits.length; i++) {
      if (!standing.needs(demand.limits[i])) {
        demand.limits[i].add(demand.amounts[i]);
      } else if (!demand.limits[i].tryTake(demand.amounts[i], demand.group)) {
        demand.refund(i);
        return false;
      }
    }
    return true;
  }

  /** Called once, when it has stopped waiting and holding. */
  void settleAccounts(long now) {
    if (spending) {
      demand.group.addSpenders(-1, now);
    }
    if (countedAsTenant) {
      if (standing.needs(tenant.limit)) {
        tenant.limit.stalledSince = now;
      }
      tenant.refund();
    }
    if (rescuedFrom != null) {
      rescuedFrom.rescued--;
    }
    demand.group.drop(tenant);
  }

  /** The order of waiters of any queues. */
  boolean outranks(Waiter other) {
    if (demand.group.ofCheckouts != other.demand.group.ofCheckouts) {
      return other.demand.group.ofCheckouts;
    }
    double mine = demand.group.spent;
    double theirs = other.demand.group.spent;
    boolean byShare =
        mine != theirs && !overdue && !other.overdue && standing.ahead() == other.standing.ahead();
    return byShare ? mine < theirs : compareTo(other) < 0;
  }

  /** The order of waiters of one queue. */
  @Override
  public int compareTo(Waiter other) {
    if (standing.ahead() != other.standing.ahead()) {
      return standing.ahead() ? -1 : 1;
    }
    if (overdue != other.overdue) {
      return overdue ? -1 : 1;
    }
    int order = overdue ? 0 : Integer.compare(other.demand.priority, demand.priority);
    if (order == 0 && !overdue) {
      order = Long.compare(turn(), other.turn());
    }
    return order != 0 ? order : Long.compare(sequence, other.sequence);
  }

  private long turn() {
    return Math.max(sequence, tenant.lastTurn());
  }
}
