package io.sluice.internal.admission;

import org.jspecify.annotations.Nullable;

/** What the scheduler knows of a permit that went through its lock, which guards all of this. */
final class Waiter implements Comparable<Waiter> {
  final LocalPermit permit = new LocalPermit();

  /** Null for one that never waits. */
  final @Nullable Runnable onGrant;

  final long sequence;
  final long since;

  Demand demand;
  BypassPolicy bypass;
  Tenant tenant;

  /** The part of the demand that must fit. */
  Demand needs;

  /** Null once the permit no longer waits. */
  @Nullable WaiterGroup waiterGroup;

  // Its neighbours in its line, if it is linked.
  @Nullable Waiter before;
  @Nullable Waiter behind;

  @Nullable Limit refusedFor;
  @Nullable Limit bypassedLimit;
  boolean overdue;
  boolean lackedOwnLimit;
  boolean inRooms;
  boolean countedAsTenant;
  boolean spending;

  Waiter(
      Demand demand, BypassPolicy bypass, @Nullable Runnable onGrant, long sequence, long since) {
    this.demand = demand;
    this.needs = demand;
    this.bypass = bypass;
    this.tenant = demand.group.retain(demand.tenant);
    this.onGrant = onGrant;
    this.sequence = sequence;
    this.since = since;
    permit.waiter = this;
  }

  /** The first limit that keeps this waiter from starting, whether full or reserved by another. */
  @Nullable Limit blockedOn() {
    if (bypass.needs(tenant.limit) && !tenant.limit.fitsOne()) {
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
    Waiter first = waiterGroup == null ? null : waiterGroup.first();
    return first == null || first == this ? null : first.blockedOn();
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
        && amount + other.needs.charge(limit) > limit.localCapacity() - limit.used();
  }

  /** Counts it in its waiting rooms. False if one is full. */
  boolean enterRooms() {
    Limit blockedOn = blockedOn();
    if (blockedOn == null) {
      return true;
    }
    permit.refusedBy = demand.fullRoom(bypass);
    if (permit.refusedBy != null) {
      refusedFor = blockedOn;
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
      if (!bypass.needs(demand.limits[i])) {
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
      if (bypass.needs(tenant.limit)) {
        tenant.limit.stalledSince = now;
      }
      tenant.refund();
    }
    if (bypassedLimit != null) {
      bypassedLimit.bypassed--;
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
        mine != theirs && !overdue && !other.overdue && bypass.ahead() == other.bypass.ahead();
    return byShare ? mine < theirs : compareTo(other) < 0;
  }

  /** The order of waiters of one queue. */
  @Override
  public int compareTo(Waiter other) {
    if (bypass.ahead() != other.bypass.ahead()) {
      return bypass.ahead() ? -1 : 1;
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
