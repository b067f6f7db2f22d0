package io.sluice.internal.admission;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** One statement's claim: it waits, then holds what it demanded, and is released once. */
public final class Ticket {
  private static final AtomicReferenceFieldUpdater<Ticket, @Nullable Demand> HELD =
      AtomicReferenceFieldUpdater.newUpdater(Ticket.class, Demand.class, "held");

  private volatile @Nullable Demand held;

  /** Null for a ticket that was admitted without the lock. Set before the ticket is handed out. */
  @Nullable Waiter waiter;

  /** Set before the ticket is handed out. */
  @Nullable Limit refusedBy;

  static Ticket refused(Limit fullRoom) {
    Ticket ticket = new Ticket();
    ticket.refusedBy = fullRoom;
    return ticket;
  }

  static Ticket holding(Demand demand) {
    Ticket ticket = new Ticket();
    ticket.hold(demand);
    return ticket;
  }

  /** What the ticket holds, or null while it waits and after its release. */
  public @Nullable Demand held() {
    return held;
  }

  /** The limits that the ticket is counted against now. */
  public List<Limit> limits() {
    Demand demand = held;
    if (demand == null) {
      return List.of();
    }
    List<Limit> limits = new ArrayList<>(demand.limits());
    if (waiter != null && waiter.countedAsTenant) {
      limits.add(waiter.tenant.limit);
    }
    return limits;
  }

  /** Whether {@link Scheduler#rescue} let the ticket past a limit. */
  public boolean wasRescued() {
    return waiter != null && waiter.rescuedFrom != null;
  }

  /** The limit that a refused ticket would have waited for. */
  public @Nullable Limit refusedFor() {
    return waiter == null ? null : waiter.refusedFor;
  }

  /** The full waiting room for which the ticket was refused, if it was. */
  public @Nullable Limit refusedBy() {
    return refusedBy;
  }

  void hold(Demand demand) {
    HELD.lazySet(this, demand);
  }

  boolean swap(Demand from, Demand to) {
    return HELD.compareAndSet(this, from, to);
  }

  @Nullable Demand letGo() {
    return HELD.getAndSet(this, null);
  }
}
