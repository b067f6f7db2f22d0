package io.sluice.internal.admission;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A capacity against which weighted charges are counted: statements, bytes, cost, workers or
 * connections. A limit that nobody uses, unless it is a pause, admits any charge, so an oversized
 * one runs alone instead of waiting for ever.
 *
 * <p>Any thread changes {@link #used}, atomically. All else is written under the scheduler's lock,
 * or by the cluster's heartbeat.
 *
 * <p>{@code used} and {@link #hasWaiters} make a handshake that needs no lock. A release lowers the
 * first and then reads the second; the scheduler raises the second and then reads the first. One of
 * them always sees the other, so no wake-up is lost.
 */
public final class Limit {
  /** The capacity of a limit that only counts. */
  public static final long NONE = Long.MAX_VALUE;

  /** Who competes for a limit. */
  public enum Reach {
    /** The statements of one queue, and of its children. */
    QUEUE,
    /**
     * The same, in this JVM alone, for the time of a {@link TokenBucket}. Any charge fits until it
     * is overdrawn.
     */
    BUDGET,
    /** The same, in this JVM alone, for a pause. Its capacity is 0 or none. */
    PAUSE,
    /** All queues of one database, which divide its time by their weights. */
    DATABASE,
    /** All queues above one pool, for a part of its connections. */
    POOL,
    /** All queues of one database, under autopilot. A wait for it is no cause for a refusal. */
    AUTOPILOT,
    /** All queues, and nobody can be let past it: it counts connections that exist. */
    PHYSICAL;

    public boolean isOfQueue() {
      return this == QUEUE || isPacing();
    }

    /**
     * Whether time, or the state of the database, makes room in it rather than its holders' ends.
     */
    public boolean isPacing() {
      return this == BUDGET || this == PAUSE;
    }
  }

  private static final AtomicLongFieldUpdater<Limit> USED =
      AtomicLongFieldUpdater.newUpdater(Limit.class, "used");

  private final String name;
  private final Reach reach;
  private final boolean pacing;
  private final @Nullable String queue;
  private volatile long used;
  private volatile long configuredCapacity;
  private volatile long localCapacity;
  private volatile int jvms = 1;
  private volatile long usedElsewhere;

  /** Whether a waiter is blocked on this limit. Newcomers then go through the scheduler's lock. */
  private volatile boolean hasWaiters;

  /** See {@link Scheduler#countDetached}. */
  private volatile int detached;

  /** When a holder last ended, or a waiter was last let past. */
  private long stalledSince = Long.MIN_VALUE;

  /** How many run that were let past it because it had stalled. */
  private int bypassing;

  public Limit(String name, Reach reach, long capacity) {
    this(name, reach, capacity, null);
  }

  public Limit(String name, Reach reach, long capacity, @Nullable String queue) {
    this.queue = queue;
    this.name = name;
    this.reach = reach;
    this.pacing = reach.isPacing();
    this.configuredCapacity = capacity;
    this.localCapacity = capacity;
  }

  /** One for all queues of a database, with no capacity yet. */
  public static Limit ofDatabase(String name) {
    return new Limit(name, Reach.DATABASE, NONE);
  }

  /** A copy with other counts, to be shown. */
  public Limit withCounts(long otherUsed, long otherCapacity) {
    Limit copy = new Limit(name, reach, otherCapacity, queue);
    copy.add(otherUsed);
    return copy;
  }

  public String name() {
    return name;
  }

  /** The queue whose settings give it, if any. */
  public @Nullable String queue() {
    return queue;
  }

  /** Its name for a waiter of this queue, which says so if it is the parent's. */
  public String nameFor(String waitersQueue) {
    return queue == null || queue.equals(waitersQueue) ? name : name + " of " + queue;
  }

  public Reach reach() {
    return reach;
  }

  public long used() {
    return used;
  }

  /** What the settings give. In a cluster, that is for all JVMs together. */
  public long configuredCapacity() {
    return configuredCapacity;
  }

  /** This JVM's equal part of the configured capacity, which binds while Redis cannot decide. */
  public long localCapacity() {
    return localCapacity;
  }

  /** Notes what is known of the other JVMs of a cluster. It decides no admission. */
  public void noteElsewhere(long inUse) {
    usedElsewhere = inUse;
  }

  public long usedEverywhere() {
    return used + usedElsewhere;
  }

  /** Whether a holder is detached, and the unit that was kept for it has been taken. */
  public boolean isKeptUnitTaken() {
    return detached > 0 && used >= localCapacity;
  }

  static long localPart(long capacity, int jvms) {
    return capacity == NONE || capacity == 0 ? capacity : Math.max(1, capacity / jvms);
  }

  int jvms() {
    return jvms;
  }

  void resize(long capacity, int newJvms) {
    configuredCapacity = capacity;
    jvms = newJvms;
    localCapacity = localPart(capacity, newJvms);
  }

  public boolean hasWaiters() {
    return hasWaiters;
  }

  void hasWaiters(boolean any) {
    hasWaiters = any;
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the scheduler's lock.
  void countDetached(int change) {
    detached = detached + change;
  }

  boolean isFull() {
    return used >= localCapacity;
  }

  /**
   * {@code newcomer} is false for a statement, which asks for a pool's limits only while it is
   * detached.
   */
  boolean fits(long amount, boolean newcomer) {
    return fits(used, amount, newcomer);
  }

  private boolean fits(long inUse, long amount, boolean newcomer) {
    long free = localCapacity - inUse;
    if (pacing) {
      return free > 0;
    } else if (detached == 0) {
      return inUse == 0 || amount <= free;
    } else if (reach == Reach.PHYSICAL) {
      return newcomer ? amount < free : amount <= free;
    }
    return inUse == 0 || ((newcomer || detached > 1) ? amount < free : amount <= free);
  }

  boolean tryTake(long amount, boolean newcomer) {
    for (long inUse = used; fits(inUse, amount, newcomer); inUse = used) {
      if (USED.compareAndSet(this, inUse, inUse + amount)) {
        return true;
      }
    }
    return false;
  }

  void add(long amount) {
    USED.getAndAdd(this, amount);
  }

  void madeProgress(long now) {
    stalledSince = now;
  }

  void countBypassing(int change) {
    bypassing += change;
  }

  /** The nanoseconds until a waiter may be let past. The timeout doubles for each that has been. */
  long untilStalled(long stallTimeout, long waitingSince, long now) {
    double timeout = Math.scalb((double) stallTimeout, Math.min(bypassing, 16));
    return (long) (timeout - (now - Math.max(stalledSince, waitingSince)));
  }

  @Override
  public String toString() {
    return name;
  }
}
