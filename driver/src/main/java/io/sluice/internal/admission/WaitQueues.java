package io.sluice.internal.admission;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Everyone who waits, and the choice of who is next. Guarded by the scheduler's lock.
 *
 * <p>A choice looks at the first waiter of each waiter group: its time is logarithmic in the
 * waiters and tenants, and linear in the queues that have any.
 */
final class WaitQueues {
  private static final int MAX_DOUBLINGS = 16;

  /** Those that a stall may be rescued by: lock holders first, then the oldest. */
  private final TreeSet<Waiter> mayBypassStall = new TreeSet<>(new BypassOrder());

  private final Map<WaiterGroup.Key, WaiterGroup> waiterGroups = new LinkedHashMap<>();
  private final LongSupplier clock;
  private final List<Limit> hasWaiters = new ArrayList<>();

  /** The least time spent by a queue that competed lately. No queue is credited with less. */
  private double floor;

  WaitQueues(LongSupplier clock) {
    this.clock = clock;
  }

  void add(Waiter waiter) {
    BypassPolicy bypass = waiter.bypass;
    waiter.needs =
        bypass.passes() == BypassPolicy.ORDINARY.passes()
            ? waiter.demand
            : waiter.demand.only(bypass::needs);
    QueueState group = waiter.demand.group;
    var key = new WaiterGroup.Key(group, waiter.needs.limits(), !bypass.needs(waiter.tenant.limit));
    WaiterGroup waiterGroup = waiterGroups.computeIfAbsent(key, WaiterGroup::new);
    waiter.waiterGroup = waiterGroup;
    waiterGroup.size++;
    waiter.tenant.add(waiter, waiterGroup);
    group.countWaiting(1);
    if (bypass.mayBypassStall()) {
      mayBypassStall.add(waiter);
    }
  }

  /** Takes a waiter out, and tells whether it was still in. */
  boolean remove(Waiter waiter) {
    WaiterGroup waiterGroup = waiter.waiterGroup;
    if (waiterGroup == null) {
      return false;
    }
    waiter.waiterGroup = null;
    waiter.tenant.remove(waiter, waiterGroup);
    if (--waiterGroup.size == 0) {
      waiterGroups.remove(waiterGroup.key);
    }
    waiter.demand.group.countWaiting(-1);
    mayBypassStall.remove(waiter);
    return true;
  }

  /** The best waiter that can start. If there is none, the limits that they lack are marked. */
  @Nullable Waiter next() {
    long now = 0;
    for (Limit limit : hasWaiters) {
      limit.reservedBy = null;
      limit.keptFor = null;
    }
    for (WaiterGroup waiterGroup : waiterGroups.values()) {
      Waiter first = waiterGroup.first();
      if (first != null) {
        if (first.needs.isShared()) {
          now = now == 0 ? clock.getAsLong() : now; // Slow, and of use for shares alone.
          first.demand.group.settle(now, floor);
        }
        reserveWhatIsLacking(first);
      }
    }
    Waiter best = null;
    double least = Double.POSITIVE_INFINITY;
    for (WaiterGroup waiterGroup : waiterGroups.values()) {
      Waiter first = waiterGroup.first();
      if (first == null) {
        continue;
      }
      Limit blockedOn = first.blockedOn();
      if (blockedOn == null && (best == null || first.outranks(best))) {
        best = first;
      }
      if (blockedOn != null && blockedOn.reservedBy == null && blockedOn.keptFor == null) {
        // A newcomer filled it between the two loops. Marked, it cannot be filled so again.
        mark(blockedOn);
        return next();
      }
      if (blockedOn == null ? first.needs.isShared() : blockedOn.reach() != Limit.Reach.QUEUE) {
        least = Math.min(least, first.demand.group.spent);
      }
    }
    if (best == null) {
      unmarkUnreserved();
    } else if (best.needs.isShared()) {
      floor = least;
    }
    return best;
  }

  /** See {@link Scheduler#bypassStalled(LocalPermit, long)}. */
  long bypassStalled(@Nullable LocalPermit only, long stallTimeout) {
    long now = clock.getAsLong();
    long soonest = stallTimeout;
    for (Waiter waiter : new ArrayList<>(mayBypassStall)) {
      Limit limit = only == null || only == waiter.permit ? waiter.blockedOn() : null;
      if (limit == null || limit.reach() == Limit.Reach.PHYSICAL) {
        continue;
      }
      long stalled = now - Math.max(limit.stalledSince, waiter.since);
      double left =
          Math.scalb((double) stallTimeout, Math.min(limit.bypassed, MAX_DOUBLINGS)) - stalled;
      if (left > 0) {
        soonest = Math.min(soonest, (long) left);
      } else {
        limit.stalledSince = now;
        remove(waiter);
        waiter.bypassedLimit = limit;
        limit.bypassed++;
        waiter.bypass = BypassPolicy.PASSING;
        add(waiter);
      }
    }
    return soonest;
  }

  /** Whether the first limit that some waiter lacks is this one. */
  boolean isAnyoneBlockedOnlyOn(Limit limit) {
    for (WaiterGroup waiterGroup : waiterGroups.values()) {
      Waiter first = waiterGroup.first();
      if (first != null && first.blockedOn() == limit) {
        return true;
      }
    }
    return false;
  }

  private void reserveWhatIsLacking(Waiter waiter) {
    Demand needs = waiter.needs;
    Limit.Reach narrowest = null;
    for (int i = 0; i < needs.limits.length; i++) {
      Limit limit = needs.limits[i];
      if (!limit.fits(needs.amounts[i], needs.group)) {
        mark(limit);
        // Look again: a release that came before the mark did not see it.
        if (!limit.fits(needs.amounts[i], needs.group)) {
          narrowest = narrowest == null ? limit.reach() : narrowest;
          limit.reservedBy = waiter.yields(limit) ? limit.reservedBy : waiter;
        }
      }
    }
    waiter.lackedOwnLimit |= narrowest == Limit.Reach.QUEUE;
    if (waiter.lackedOwnLimit && narrowest == Limit.Reach.SHARED) {
      keepOwnLimits(waiter);
    }
  }

  /**
   * One who has waited for its queue keeps its room there while it waits for workers, or it could
   * miss each of the two in turn for ever. Not so while it waits for a connection, which those
   * behind it may hold.
   */
  private void keepOwnLimits(Waiter waiter) {
    for (Limit limit : waiter.needs.limits) {
      if (limit.reach() == Limit.Reach.QUEUE
          && (limit.keptFor == null || waiter.outranks(limit.keptFor))) {
        mark(limit);
        limit.keptFor = waiter;
      }
    }
  }

  private void mark(Limit limit) {
    if (!limit.hasWaiters) {
      limit.hasWaiters = true;
      hasWaiters.add(limit);
    }
  }

  private void unmarkUnreserved() {
    for (int i = hasWaiters.size() - 1; i >= 0; i--) {
      if (hasWaiters.get(i).reservedBy == null && hasWaiters.get(i).keptFor == null) {
        hasWaiters.remove(i).hasWaiters = false;
      }
    }
  }

  private static final class BypassOrder implements Comparator<Waiter> {
    @Override
    public int compare(Waiter a, Waiter b) {
      int order = Boolean.compare(b.bypass.ahead(), a.bypass.ahead());
      return order != 0 ? order : Long.compare(a.sequence, b.sequence);
    }
  }
}
