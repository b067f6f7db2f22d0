package io.sluice.internal.admission;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Everything that one statement needs in order to start. Immutable, and so reusable. */
public final class Demand {
  private static final Limit[] NO_LIMITS = {};

  final QueueState group;
  final int priority;
  final @Nullable String tenant;
  final Limit[] limits;
  final long[] amounts;
  final Limit[] rooms;

  // Derived on first use. A race computes them twice.
  private @Nullable Demand ownQueue;
  private @Nullable List<Limit> listed;

  /** The kept demand that a tenant's was made from. What is derived from that serves this too. */
  private @Nullable Demand source;

  private Demand(
      QueueState group,
      int priority,
      @Nullable String tenant,
      Limit[] limits,
      long[] amounts,
      Limit[] rooms) {
    this.group = group;
    this.priority = priority;
    this.tenant = tenant;
    this.limits = limits;
    this.amounts = amounts;
    this.rooms = rooms;
  }

  /** A demand for nothing yet. */
  public static Demand of(QueueState group, int priority) {
    return new Demand(group, priority, null, NO_LIMITS, new long[0], NO_LIMITS);
  }

  /** Adds a charge. Messages name the first charge that is lacking, so add narrow limits first. */
  public Demand plus(Limit limit, long amount) {
    if (amount == 0) {
      return this;
    }
    long[] more = Arrays.copyOf(amounts, amounts.length + 1);
    more[amounts.length] = amount;
    return new Demand(group, priority, tenant, append(limits, limit), more, rooms);
  }

  /** Adds a limit that is charged 1 for as long as the statement waits, and refuses it if full. */
  public Demand waitingIn(Limit room) {
    return new Demand(group, priority, tenant, limits, amounts, append(rooms, room));
  }

  /** The same demand for a caller that keeps the waiting rooms itself. */
  public Demand waitingNowhere() {
    return new Demand(group, priority, tenant, limits, amounts, NO_LIMITS);
  }

  /** A demand for a place in each of this one's waiting rooms. */
  public Demand rooms() {
    Demand places = of(group, priority);
    for (Limit room : rooms) {
      places = places.plus(room, 1);
    }
    return places;
  }

  /** The waiting room that refuses this demand, if any. */
  @Nullable Limit fullRoom(BypassPolicy bypass) {
    for (Limit room : rooms) {
      if (room.used() >= room.capacity && !bypass.ahead()) {
        return room;
      }
    }
    return null;
  }

  /** Makes the statement take turns as this tenant, and count against the group's tenant limit. */
  public Demand forTenant(@Nullable String name) {
    Demand result = new Demand(group, priority, name, limits, amounts, rooms);
    result.source = this;
    return result;
  }

  /** The same charges, at another place in the order of waiters. */
  public Demand withPriority(int value) {
    return new Demand(group, value, tenant, limits, amounts, rooms);
  }

  /** The same demand with only some of its charges. */
  public Demand only(Predicate<Limit> kept) {
    Demand result = new Demand(group, priority, tenant, NO_LIMITS, new long[0], rooms);
    for (int i = 0; i < limits.length; i++) {
      if (kept.test(limits[i])) {
        result = result.plus(limits[i], amounts[i]);
      }
    }
    return result;
  }

  /** The charges to physical limits alone. */
  Demand physical() {
    return only(limit -> limit.reach() == Limit.Reach.PHYSICAL).forTenant(null);
  }

  Demand lessPhysical() {
    return only(limit -> limit.reach() != Limit.Reach.PHYSICAL);
  }

  /** The charges to the queue's own limits alone. */
  public Demand ownQueue() {
    Demand part = ownQueue;
    if (part == null) {
      part =
          source != null
              ? source.ownQueue().forTenant(tenant)
              : only(limit -> limit.reach() == Limit.Reach.QUEUE);
      ownQueue = part;
    }
    return part;
  }

  /** What this demand charges to a limit, or 0. */
  public long charge(Limit limit) {
    for (int i = 0; i < limits.length; i++) {
      if (limits[i] == limit) {
        return amounts[i];
      }
    }
    return 0;
  }

  public List<Limit> limits() {
    List<Limit> list = listed;
    if (list == null) {
      list = source != null ? source.limits() : List.of(limits);
      listed = list;
    }
    return list;
  }

  public int priority() {
    return priority;
  }

  public @Nullable String tenant() {
    return tenant;
  }

  public long tenantCapacity() {
    return group.tenantCapacity;
  }

  public QueueState group() {
    return group;
  }

  boolean countsTenant() {
    return tenant != null && group.tenantCapacity != Limit.NONE;
  }

  boolean isShared() {
    for (Limit limit : limits) {
      if (limit.reach() != Limit.Reach.QUEUE) {
        return true;
      }
    }
    return false;
  }

  /** Charges everything ({@code sign} 1) or refunds it (-1), whatever the capacities. */
  void count(int sign) {
    for (int i = 0; i < limits.length; i++) {
      limits[i].add(sign * amounts[i]);
    }
  }

  /** Takes charges in order until one does not fit or is wanted, and returns how many it took. */
  int takeUncontended() {
    int taken = 0;
    while (taken < limits.length
        && !limits[taken].hasWaiters
        && limits[taken].tryTake(amounts[taken], group)) {
      taken++;
    }
    return taken;
  }

  /** Refunds the first {@code count} charges, and tells whether a waiter lacks any of them. */
  boolean refund(int count) {
    boolean hasWaiters = false;
    for (int i = 0; i < count; i++) {
      limits[i].add(-amounts[i]);
      hasWaiters |= limits[i].hasWaiters;
    }
    return hasWaiters;
  }

  private static Limit[] append(Limit[] limits, Limit limit) {
    Limit[] more = Arrays.copyOf(limits, limits.length + 1);
    more[limits.length] = limit;
    return more;
  }
}
