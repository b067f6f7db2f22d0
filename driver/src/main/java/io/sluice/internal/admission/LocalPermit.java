package io.sluice.internal.admission;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** One statement's claim: it waits, then holds what it demanded, and is released once. */
public final class LocalPermit {
  private static final AtomicReferenceFieldUpdater<LocalPermit, @Nullable Demand> HELD =
      AtomicReferenceFieldUpdater.newUpdater(LocalPermit.class, Demand.class, "held");

  private volatile @Nullable Demand held;

  /** Null for a permit that was admitted without the lock. Set before the permit is handed out. */
  @Nullable Waiter waiter;

  /** Set before the permit is handed out. */
  @Nullable Limit refusedBy;

  static LocalPermit refused(Limit fullRoom) {
    LocalPermit permit = new LocalPermit();
    permit.refusedBy = fullRoom;
    return permit;
  }

  static LocalPermit holding(Demand demand) {
    LocalPermit permit = new LocalPermit();
    permit.hold(demand);
    return permit;
  }

  /** What the permit holds, or null while it waits and after its release. */
  public @Nullable Demand held() {
    return held;
  }

  /** The limits that the permit is counted against now. */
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

  /** Whether {@link Scheduler#bypassStalled} let the permit past a limit. */
  public boolean bypassedStall() {
    return waiter != null && waiter.bypassedLimit != null;
  }

  /** The limit that a refused permit would have waited for. */
  public @Nullable Limit refusedFor() {
    return waiter == null ? null : waiter.refusedFor;
  }

  /** The full waiting room for which the permit was refused, if it was. */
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
