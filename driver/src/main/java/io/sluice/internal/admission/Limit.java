package io.sluice.internal.admission;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A capacity against which weighted charges are counted: statements, bytes, cost, workers or
 * connections.
 *
 * <p>A limit that nobody uses admits any charge, so an oversized one runs alone instead of waiting
 * for ever.
 *
 * <p>{@link #used} and {@link #hasWaiters} make a handshake that needs no lock. A release lowers
 * the first and then reads the second; the scheduler raises the second and then reads the first.
 * One of them always sees the other, so no wake-up is lost.
 */
public final class Limit {
  /** The capacity of a limit that only counts. */
  public static final long NONE = Long.MAX_VALUE;

  /** Who competes for a limit. */
  public enum Reach {
    /** The statements of one queue. */
    QUEUE,
    /** All queues, which share its time by weight. */
    SHARED,
    /** All queues, and nobody can be let past it: it counts things that exist. */
    PHYSICAL
  }

  private static final AtomicLongFieldUpdater<Limit> USED =
      AtomicLongFieldUpdater.newUpdater(Limit.class, "used");

  private final String name;
  private final Reach reach;
  private volatile long used;

  /** What binds here: the {@link #whole}, divided by {@link #parts}. */
  volatile long capacity;

  private volatile long whole;
  private volatile int parts = 1;
  private volatile long usedElsewhere;
  private volatile boolean wantedElsewhere;

  /** Whether a waiter lacks this limit. Newcomers then go through the scheduler's lock. */
  volatile boolean hasWaiters;

  /** See {@link Scheduler#countDetached}. Written under the scheduler's lock. */
  volatile int detached;

  // Guarded by the scheduler's lock.
  @Nullable Waiter reservedBy;
  @Nullable Waiter keptFor;
  long stalledSince = Long.MIN_VALUE;
  int bypassed;

  public Limit(String name, Reach reach, long capacity) {
    this.name = name;
    this.reach = reach;
    this.capacity = capacity;
    this.whole = capacity;
  }

  /** One that all queues share, with no capacity yet. */
  public static Limit shared(String name) {
    return new Limit(name, Reach.SHARED, NONE);
  }

  public static Limit ofTenant(long capacity) {
    return new Limit("tenant_active_statements", Reach.QUEUE, capacity);
  }

  /** A copy with other counts, to be shown. */
  public Limit seenAs(long otherUsed, long otherCapacity) {
    Limit copy = new Limit(name, reach, otherCapacity);
    copy.add(otherUsed);
    return copy;
  }

  public String name() {
    return name;
  }

  public Reach reach() {
    return reach;
  }

  public long used() {
    return used;
  }

  public long configuredCapacity() {
    return whole;
  }

  /** The part of the capacity that this scheduler may fill. */
  public long localCapacity() {
    return capacity;
  }

  int parts() {
    return parts;
  }

  void resize(long newWhole, int newParts) {
    whole = newWhole;
    parts = newParts;
    capacity = share(newWhole, newParts);
  }

  static long share(long whole, int parts) {
    return whole == NONE || whole == 0 ? whole : Math.max(1, whole / parts);
  }

  /** Notes what is known of other schedulers that share the limit. It decides no admission. */
  public void noteElsewhere(long inUse, boolean lacked) {
    usedElsewhere = inUse;
    wantedElsewhere = lacked;
  }

  public long usedEverywhere() {
    return used + usedElsewhere;
  }

  /** Whether a waiter lacks this limit. */
  public boolean hasWaiters() {
    return hasWaiters || wantedElsewhere;
  }

  /** Whether a holder is detached, and what was kept for it has been taken. */
  public boolean owesKept() {
    return detached > 0 && used >= capacity;
  }

  boolean fits(long amount, QueueState taker) {
    return fits(used, amount, taker);
  }

  /** Whether one more statement fits a tenant's limit. */
  boolean fitsOne() {
    return used < capacity;
  }

  private boolean fits(long inUse, long amount, QueueState taker) {
    return (detached > 0 && taker.ofCheckouts)
        ? amount < capacity - inUse
        : (inUse == 0 || amount <= capacity - inUse);
  }

  boolean tryTake(long amount, QueueState taker) {
    for (long inUse = used; fits(inUse, amount, taker); inUse = used) {
      if (USED.compareAndSet(this, inUse, inUse + amount)) {
        return true;
      }
    }
    return false;
  }

  void add(long amount) {
    USED.getAndAdd(this, amount);
  }

  @Override
  public String toString() {
    return name;
  }
}
