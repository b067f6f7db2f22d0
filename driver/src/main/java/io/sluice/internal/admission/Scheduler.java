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
 * <p>A waiting ticket ends in exactly one way, decided under the lock: it is granted, or {@link
 * #withdraw} returns true. Releasing is idempotent and may come from any thread.
 */
public final class Scheduler {
  private final ReentrantLock lock = new ReentrantLock();
  private final Lines lines;
  private final LongSupplier clock;
  private long sequence;

  /** The clock counts nanoseconds. */
  public Scheduler(LongSupplier clock) {
    this.clock = clock;
    this.lines = new Lines(clock);
  }

  /** Admits the demand if that is quick and passes nobody. Otherwise call {@link #admit}. */
  public @Nullable Ticket tryAdmit(Demand demand) {
    if (demand.countsTenant()) {
      return tryAdmitAsTenant(demand);
    }
    int taken = demand.takeUnwanted();
    if (taken == demand.limits.length) {
      return Ticket.holding(demand);
    }
    if (demand.refund(taken)) {
      lock.lock();
      grantAndUnlock();
    }
    return null;
  }

  /** Tenants come and go, so their counts are kept under the lock. */
  private @Nullable Ticket tryAdmitAsTenant(Demand demand) {
    lock.lock();
    try {
      Waiter waiter = new Waiter(demand, Standing.ORDINARY, null, ++sequence, 0);
      int taken = waiter.tenant.limit.fitsOne() ? demand.takeUnwanted() : -1;
      if (taken == demand.limits.length) {
        start(waiter);
        return waiter.ticket;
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
   * Returns a ticket that is held, refused or waiting. {@code onGrant} runs on the thread that ends
   * the wait, which may be this one, and must not block.
   */
  public Ticket admit(Demand demand, Standing standing, Runnable onGrant) {
    long now = clock.getAsLong();
    List<Waiter> granted = null;
    boolean refused = false;
    lock.lock();
    try {
      Waiter waiter = new Waiter(demand, standing, onGrant, ++sequence, now);
      lines.add(waiter);
      granted = grant();
      if (waiter.lane != null && !waiter.enterRooms()) {
        leave(waiter);
      }
      refused = waiter.ticket.refusedBy != null;
      return waiter.ticket;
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
   * Takes a place in each waiting room of a demand that waits elsewhere. The ticket is held, or
   * {@linkplain Ticket#refusedBy refused}.
   */
  public Ticket enterRooms(Demand demand, Standing standing) {
    lock.lock();
    try {
      Limit full = demand.fullRoom(standing);
      return full == null ? count(demand.rooms()) : Ticket.refused(full);
    } finally {
      lock.unlock();
    }
  }

  /** Counts a demand at once, whatever the limits. */
  public Ticket force(Demand demand) {
    lock.lock();
    try {
      Waiter waiter = new Waiter(demand, Standing.PASSING, null, ++sequence, 0);
      demand.count(1);
      start(waiter);
      return waiter.ticket;
    } finally {
      grantAndUnlock();
    }
  }

  /** As {@link #force}, without the lock, for a demand that has no tenant and earns no share. */
  public Ticket count(Demand demand) {
    demand.count(1);
    return Ticket.holding(demand);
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

  /** Ends a wait. Returns false if it has ended already; a granted ticket must be released. */
  public boolean withdraw(Ticket ticket) {
    lock.lock();
    try {
      return ticket.waiter != null && leave(ticket.waiter);
    } finally {
      grantAndUnlock();
    }
  }

  /** Gives back what a ticket holds, if anything. */
  public void release(Ticket ticket) {
    Demand held = ticket.letGo();
    if (held != null && (held.refund(held.limits.length) || ticket.waiter != null)) {
      ended(held, ticket.waiter);
    }
  }

  private void ended(Demand held, @Nullable Waiter waiter) {
    lock.lock();
    try {
      long now = clock.getAsLong();
      for (Limit limit : held.limits) {
        // One that passed a limit frees no place in it, so its end does not end a stall.
        if (waiter == null || waiter.standing.needs(limit)) {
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

  /** Changes what a running ticket is charged, whatever the limits. Does nothing after release. */
  public void recharge(Ticket ticket, Demand from, Demand to) {
    lock.lock();
    try {
      to.count(1);
      (ticket.swap(from, to) ? from : to).count(-1);
    } finally {
      grantAndUnlock();
    }
  }

  /**
   * Moves the physical charges of a held ticket to a new ticket, which can outlive it; null if it
   * has none. Only the ticket's owner may call this, before anyone else can release or recharge it.
   */
  public @Nullable Ticket splitPhysical(Ticket ticket) {
    Demand held = requireNonNull(ticket.held());
    Demand moved = held.physical();
    if (moved.limits.length == 0) {
      return null;
    }
    ticket.hold(held.lessPhysical());
    Waiter origin = ticket.waiter;
    if (origin == null) {
      return Ticket.holding(moved);
    }
    lock.lock();
    try {
      Waiter part = new Waiter(moved, Standing.ORDINARY, null, 0, 0);
      hold(part);
      if (origin.spending && !requireNonNull(ticket.held()).isShared()) {
        origin.spending = false;
        held.group.addSpenders(-1, clock.getAsLong());
      }
      return part.ticket;
    } finally {
      lock.unlock();
    }
  }

  /** Changes what a waiting ticket asks for. It keeps its age. */
  public void amend(Ticket ticket, Demand demand, Standing standing) {
    lock.lock();
    try {
      Waiter waiter = requireNonNull(ticket.waiter);
      boolean inRooms = waiter.inRooms;
      if (waiter.rescuedFrom == null && waiter.lane != null) {
        Tenant tenant = demand.group.retain(demand.tenant); // First, or it might forget its turn.
        leave(waiter);
        waiter.demand = demand;
        waiter.standing = standing;
        waiter.tenant = tenant;
        waiter.countInRooms(inRooms);
        lines.add(waiter);
      }
    } finally {
      grantAndUnlock();
    }
  }

  /** Puts a waiter that lacks only limits which queues share before those of every queue. */
  public void markOverdue(Ticket ticket) {
    lock.lock();
    try {
      Waiter waiter = requireNonNull(ticket.waiter);
      Limit lacking = waiter.lacking();
      if (lacking != null && lacking.reach() != Limit.Reach.QUEUE && lines.remove(waiter)) {
        waiter.overdue = true;
        lines.add(waiter);
      }
    } finally {
      grantAndUnlock();
    }
  }

  /**
   * Lets one rescuable waiter past each limit of which no holder has ended for {@code patience}
   * nanoseconds. The patience doubles for each rescued statement that still runs.
   *
   * @param only the one ticket that may pass, or null for any
   * @return the nanoseconds after which it is worth calling again
   */
  public long rescue(@Nullable Ticket only, long patience) {
    lock.lock();
    try {
      return lines.rescue(only, patience);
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
      limit.resize(limit.capacity(), parts);
      grantAndUnlock();
    }
  }

  /** The same for the limit of each of a queue's tenants. */
  public void divide(Group group, int parts) {
    if (group.tenantParts != parts) {
      lock.lock();
      try {
        group.resizeTenants(group.tenantCapacity, parts);
      } finally {
        grantAndUnlock();
      }
    }
  }

  /** The limit of a demand's tenant. If the tenant has no ticket, it is one that nobody holds. */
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
  public void configure(Group group, double weight, long tenantCapacity) {
    lock.lock();
    try {
      group.reweigh(weight, clock.getAsLong());
      group.resizeTenants(tenantCapacity, group.tenantParts);
    } finally {
      grantAndUnlock();
    }
  }

  /** The limit that a ticket waits for, or null if it does not wait. */
  public @Nullable Limit lacking(Ticket ticket) {
    lock.lock();
    try {
      Waiter waiter = ticket.waiter;
      return waiter == null || waiter.lane == null ? null : waiter.lacking();
    } finally {
      lock.unlock();
    }
  }

  /** Whether some waiter would start if only this limit, the last of its demand, had room. */
  public boolean anyoneLacksOnly(Limit limit) {
    lock.lock();
    try {
      return lines.anyoneLacksOnly(limit);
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
    waiter.ticket.hold(waiter.demand);
  }
}
