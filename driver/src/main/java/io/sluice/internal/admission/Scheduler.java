package io.sluice.internal.admission;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each statement may start: it gets all that it demands, or nothing.
 *
 * <p>The scheduler never blocks a caller beyond its one lock. While nobody lacks a limit, taking
 * and releasing it is one atomic step each and the lock is not touched. Everything else happens
 * under the lock and ends in {@link #grantAndUnlock}, so after each call nobody waits who could
 * run.
 *
 * <p>A waiting permit ends in exactly one way, decided under the lock: it is granted, or {@link
 * #withdraw} returns true. Releasing is idempotent and may come from any thread.
 */
public final class Scheduler {
  private final ReentrantLock lock = new ReentrantLock();
  private final WaitQueues lines;
  private final LongSupplier clock;
  private long sequence;

  /** The clock counts nanoseconds. */
  public Scheduler(LongSupplier clock) {
    this.clock = clock;
    this.lines = new WaitQueues(clock);
  }

  /** Admits the demand if that is quick and passes nobody. Otherwise call {@link #admit}. */
  public @Nullable LocalPermit tryAdmit(Demand demand) {
    if (demand.countsTenant()) {
      return tryAdmitAsTenant(demand);
    }
    int taken = demand.takeUncontended();
    if (taken == demand.limits.length) {
      return LocalPermit.holding(demand);
    }
    if (demand.refund(taken)) {
      lock.lock();
      grantAndUnlock();
    }
    return null;
  }

  /** Tenants come and go, so their counts are kept under the lock. */
  private @Nullable LocalPermit tryAdmitAsTenant(Demand demand) {
    lock.lock();
    try {
      Waiter waiter = new Waiter(demand, BypassPolicy.ORDINARY, null, ++sequence, 0);
      int taken = waiter.tenant.limit.fitsOne() ? demand.takeUncontended() : -1;
      if (taken == demand.limits.length) {
        start(waiter);
        return waiter.permit;
      }
      demand.refund(taken);
      demand.group.drop(waiter.tenant);
      return null;
    } finally {
      grantAndUnlock(); // The tenant's own waiters may have lost their turn, and what they
      // reserved.
    }
  }

  /**
   * Returns a permit that is held, refused or waiting. {@code onGrant} runs on the thread that ends
   * the wait, which may be this one, and must not block.
   */
  public LocalPermit admit(Demand demand, BypassPolicy bypass, Runnable onGrant) {
    long now = clock.getAsLong();
    List<Waiter> granted = null;
    boolean refused = false;
    lock.lock();
    try {
      Waiter waiter = new Waiter(demand, bypass, onGrant, ++sequence, now);
      lines.add(waiter);
      granted = grant();
      if (waiter.waiterGroup != null && !waiter.enterRooms()) {
        leave(waiter);
      }
      refused = waiter.permit.refusedBy != null;
      return waiter.permit;
    } finally {
      if (refused) {
        grantAndUnlock(); // It may have reserved something.
      } else {
        lock.unlock();
      }
      wake(granted);
    }
  }

  /**
   * Takes a place in each waiting room of a demand that waits elsewhere. The permit is held, or
   * {@linkplain LocalPermit#refusedBy refused}.
   */
  public LocalPermit enterRooms(Demand demand, BypassPolicy bypass) {
    lock.lock();
    try {
      Limit full = demand.fullRoom(bypass);
      return full == null ? count(demand.rooms()) : LocalPermit.refused(full);
    } finally {
      lock.unlock();
    }
  }

  /** Counts a demand at once, whatever the limits. */
  public LocalPermit force(Demand demand) {
    lock.lock();
    try {
      Waiter waiter = new Waiter(demand, BypassPolicy.PASSING, null, ++sequence, 0);
      demand.count(1);
      start(waiter);
      return waiter.permit;
    } finally {
      grantAndUnlock();
    }
  }

  /** As {@link #force}, without the lock, for a demand that has no tenant and earns no share. */
  public LocalPermit count(Demand demand) {
    demand.count(1);
    return LocalPermit.holding(demand);
  }

  /**
   * Counts a holder that is about to give its charge back for a while (1), or that has come back or
   * gone for good (-1). While any is detached, checkouts leave one unit of the limit free.
   */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  public void countDetached(Limit limit, int change) {
    lock.lock();
    limit.detached = limit.detached + change;
    grantAndUnlock();
  }

  /** Ends a wait. Returns false if it has ended already; a granted permit must be released. */
  public boolean withdraw(LocalPermit permit) {
    lock.lock();
    try {
      return permit.waiter != null && leave(permit.waiter);
    } finally {
      grantAndUnlock();
    }
  }

  /** Gives back what a permit holds, if anything. */
  public void release(LocalPermit permit) {
    Demand held = permit.letGo();
    if (held != null && (held.refund(held.limits.length) || permit.waiter != null)) {
      ended(held, permit.waiter);
    }
  }

  private void ended(Demand held, @Nullable Waiter waiter) {
    lock.lock();
    try {
      long now = clock.getAsLong();
      for (Limit limit : held.limits) {
        // One that passed a limit frees no place in it, so its end does not end a stall.
        if (waiter == null || waiter.bypass.needs(limit)) {
          limit.stalledSince = now;
        }
      }
      if (waiter != null) {
        waiter.settleAccounts(now);
      }
    } finally {
      grantAndUnlock();
    }
  }

  /** Changes what a running permit is charged, whatever the limits. Does nothing after release. */
  public void recharge(LocalPermit permit, Demand from, Demand to) {
    lock.lock();
    try {
      to.count(1);
      (permit.swap(from, to) ? from : to).count(-1);
    } finally {
      grantAndUnlock();
    }
  }

  /**
   * Moves the physical charges of a held permit to a new permit, which can outlive it; null if it
   * has none. Only the permit's owner may call this, before anyone else can release or recharge it.
   */
  public @Nullable LocalPermit splitPhysical(LocalPermit permit) {
    Demand held = requireNonNull(permit.held());
    Demand moved = held.physical();
    if (moved.limits.length == 0) {
      return null;
    }
    permit.hold(held.lessPhysical());
    Waiter origin = permit.waiter;
    if (origin == null) {
      return LocalPermit.holding(moved);
    }
    lock.lock();
    try {
      Waiter part = new Waiter(moved, BypassPolicy.ORDINARY, null, 0, 0);
      hold(part);
      if (origin.spending && !requireNonNull(permit.held()).isShared()) {
        origin.spending = false;
        held.group.addSpenders(-1, clock.getAsLong());
      }
      return part.permit;
    } finally {
      lock.unlock();
    }
  }

  /** Changes what a waiting permit asks for. It keeps its age. */
  public void amend(LocalPermit permit, Demand demand, BypassPolicy bypass) {
    lock.lock();
    try {
      Waiter waiter = requireNonNull(permit.waiter);
      boolean inRooms = waiter.inRooms;
      if (waiter.bypassedLimit == null && waiter.waiterGroup != null) {
        Tenant tenant = demand.group.retain(demand.tenant); // First, or it might forget its turn.
        leave(waiter);
        waiter.demand = demand;
        waiter.bypass = bypass;
        waiter.tenant = tenant;
        waiter.countInRooms(inRooms);
        lines.add(waiter);
      }
    } finally {
      grantAndUnlock();
    }
  }

  /** Puts a waiter that lacks only limits which queues share before those of every queue. */
  public void markOverdue(LocalPermit permit) {
    lock.lock();
    try {
      Waiter waiter = requireNonNull(permit.waiter);
      Limit blockedOn = waiter.blockedOn();
      if (blockedOn != null && blockedOn.reach() != Limit.Reach.QUEUE && lines.remove(waiter)) {
        waiter.overdue = true;
        lines.add(waiter);
      }
    } finally {
      grantAndUnlock();
    }
  }

  /**
   * Lets one rescuable waiter past each limit of which no holder has ended for {@code stallTimeout}
   * nanoseconds. The stall timeout doubles for each rescued statement that still runs.
   *
   * @param only the one permit that may pass, or null for any
   * @return the nanoseconds after which it is worth calling again
   */
  public long bypassStalled(@Nullable LocalPermit only, long stallTimeout) {
    lock.lock();
    try {
      return lines.bypassStalled(only, stallTimeout);
    } finally {
      grantAndUnlock();
    }
  }

  /** Changes a capacity. Waiters that now fit start; nothing that runs is touched. */
  public void resize(Limit limit, long capacity) {
    lock.lock();
    limit.resize(capacity, limit.parts());
    grantAndUnlock();
  }

  /** Keeps to one of so many parts of a limit's capacity, whatever that is resized to. */
  public void divide(Limit limit, int parts) {
    if (limit.parts() != parts) {
      lock.lock();
      limit.resize(limit.configuredCapacity(), parts);
      grantAndUnlock();
    }
  }

  /** The same for the limit of each of a queue's tenants. */
  public void divide(QueueState group, int parts) {
    if (group.tenantParts != parts) {
      lock.lock();
      try {
        group.resizeTenants(group.tenantCapacity, parts);
      } finally {
        grantAndUnlock();
      }
    }
  }

  /** The limit of a demand's tenant. If the tenant has no permit, it is one that nobody holds. */
  public Limit tenantLimit(Demand demand) {
    lock.lock();
    try {
      Tenant tenant = demand.group.retain(demand.tenant);
      demand.group.drop(tenant);
      return tenant.limit;
    } finally {
      lock.unlock();
    }
  }

  /** Sets a queue's weight in shared limits, and how many statements each tenant may run. */
  public void configure(QueueState group, double weight, long tenantCapacity) {
    lock.lock();
    try {
      group.reweigh(weight, clock.getAsLong());
      group.resizeTenants(tenantCapacity, group.tenantParts);
    } finally {
      grantAndUnlock();
    }
  }

  /** The limit that a permit waits for, or null if it does not wait. */
  public @Nullable Limit blockedOn(LocalPermit permit) {
    lock.lock();
    try {
      Waiter waiter = permit.waiter;
      return waiter == null || waiter.waiterGroup == null ? null : waiter.blockedOn();
    } finally {
      lock.unlock();
    }
  }

  /** Whether some waiter would start if only this limit, the last of its demand, had room. */
  public boolean isAnyoneBlockedOnlyOn(Limit limit) {
    lock.lock();
    try {
      return lines.isAnyoneBlockedOnlyOn(limit);
    } finally {
      lock.unlock();
    }
  }

  private boolean leave(Waiter waiter) {
    if (!lines.remove(waiter)) {
      return false;
    }
    waiter.countInRooms(false);
    waiter.settleAccounts(clock.getAsLong());
    return true;
  }

  private void grantAndUnlock() {
    List<Waiter> granted;
    try {
      granted = grant();
    } finally {
      lock.unlock();
    }
    wake(granted);
  }

  private static void wake(@Nullable List<Waiter> granted) {
    if (granted != null) {
      for (Waiter waiter : granted) {
        requireNonNull(waiter.onGrant).run();
      }
    }
  }

  private @Nullable List<Waiter> grant() {
    List<Waiter> granted = null;
    for (Waiter next = lines.next(); next != null; next = lines.next()) {
      if (next.take()) {
        lines.remove(next);
        next.countInRooms(false);
        start(next);
        granted = granted == null ? new ArrayList<>(2) : granted;
        granted.add(next);
      }
    }
    return granted;
  }

  private void start(Waiter waiter) {
    waiter.countedAsTenant = waiter.demand.countsTenant();
    waiter.tenant.tookTurn(++sequence, waiter.countedAsTenant ? 1 : 0);
    hold(waiter);
  }

  private void hold(Waiter waiter) {
    waiter.spending = waiter.demand.isShared();
    if (waiter.spending) {
      waiter.demand.group.addSpenders(1, clock.getAsLong());
    }
    waiter.permit.hold(waiter.demand);
  }
}
