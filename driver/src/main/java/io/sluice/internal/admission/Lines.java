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
 * <p>A choice looks at the first waiter of each lane: its time is logarithmic in the waiters and
 * tenants, and linear in the queues that have any.
 */
final class Lines {
  private static final int MAX_DOUBLINGS = 16;

  /** Those that a stall may be rescued by: lock holders first, then the oldest. */
  private final TreeSet<Waiter> rescuable = new TreeSet<>(new RescueOrder());

  private final Map<Lane.Key, Lane> lanes = new LinkedHashMap<>();
  private final LongSupplier clock;
  private final List<Limit> wanted = new ArrayList<>();

  /** The least time spent by a queue that competed lately. No queue is credited with less. */
  private double floor;

  Lines(LongSupplier clock) {
    this.clock = clock;
  }

  void add(Waiter waiter) {
    Standing standing = waiter.standing;
    waiter.needs =
        standing.passes() == Standing.ORDINARY.passes()
            ? waiter.demand
            : waiter.demand.only(standing::needs);
    Group group = waiter.demand.group;
    var key = new Lane.Key(group, waiter.needs.limits(), !standing.needs(waiter.tenant.limit));
    Lane lane = lanes.computeIfAbsent(key, Lane::new);
    waiter.lane = lane;
    lane.size++;
    waiter.tenant.add(waiter, lane);
    group.countWaiting(1);
    if (standing.rescuable()) {
      rescuable.add(waiter);
    }
  }

  /** Takes a waiter out, and tells whether it was still in. */
  boolean remove(Waiter waiter) {
    Lane lane = waiter.lane;
    if (lane == null) {
      return false;
    }
    waiter.lane = null;
    waiter.tenant.remove(waiter, lane);
    if (--lane.size == 0) {
      lanes.remove(lane.key);
    }
    waiter.demand.group.countWaiting(-1);
    rescuable.remove(waiter);
    return true;
  }

  /** The best waiter that can start. If there is none, the limits that they lack are marked. */
  @Nullable Waiter next() {
    long now = 0;
    for (Limit limit : wanted) {
      limit.reservedBy = null;
      limit.keptFor = null;
    }
    for (Lane lane : lanes.values()) {
      Waiter first = lane.first();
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
    for (Lane lane : lanes.values()) {
      Waiter first = lane.first();
      if (first == null) {
        continue;
      }
      Limit lacking = first.lacking();
      if (lacking == null && (best == null || first.outranks(best))) {
        best = first;
      }
      if (lacking != null && lacking.reservedBy == null && lacking.keptFor == null) {
        // A newcomer filled it between the two loops. Marked, it cannot be filled so again.
        mark(lacking);
        return next();
      }
      if (lacking == null ? first.needs.isShared() : lacking.reach() != Limit.Reach.QUEUE) {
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

  /** See {@link Scheduler#rescue(Ticket, long)}. */
  long rescue(@Nullable Ticket only, long patience) {
    long now = clock.getAsLong();
    long soonest = patience;
    for (Waiter waiter : new ArrayList<>(rescuable)) {
      Limit limit = only == null || only == waiter.ticket ? waiter.lacking() : null;
      if (limit == null || limit.reach() == Limit.Reach.PHYSICAL) {
        continue;
      }
      long stalled = now - Math.max(limit.stalledSince, waiter.since);
      double left = Math.scalb((double) patience, Math.min(limit.rescued, MAX_DOUBLINGS)) - stalled;
      if (left > 0) {
        soonest = Math.min(soonest, (long) left);
      } else {
        limit.stalledSince = now;
        remove(waiter);
        waiter.rescuedFrom = limit;
        limit.rescued++;
        waiter.standing = Standing.PASSING;
        add(waiter);
      }
    }
    return soonest;
  }

  /** Whether the first limit that some waiter lacks is this one. */
  boolean anyoneLacksOnly(Limit limit) {
    for (Lane lane : lanes.values()) {
      Waiter first = lane.first();
      if (first != null && first.lacking() == limit) {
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
    if (!limit.wanted) {
      limit.wanted = true;
      wanted.add(limit);
    }
  }

  private void unmarkUnreserved() {
    for (int i = wanted.size() - 1; i >= 0; i--) {
      if (wanted.get(i).reservedBy == null && wanted.get(i).keptFor == null) {
        wanted.remove(i).wanted = false;
      }
    }
  }

  private static final class RescueOrder implements Comparator<Waiter> {
    @Override
    public int compare(Waiter a, Waiter b) {
      int order = Boolean.compare(b.standing.ahead(), a.standing.ahead());
      return order != 0 ? order : Long.compare(a.sequence, b.sequence);
    }
  }
}
