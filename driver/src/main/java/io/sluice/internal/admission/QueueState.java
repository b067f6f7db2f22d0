package io.sluice.internal.admission;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A resource queue as the scheduler sees it: its weight, its limit for each tenant and its virtual
 * time.
 *
 * <p>Queues divide the limits that they share by virtual-time fair queueing. A queue's virtual time
 * grows by 1 / weight for each nanosecond in which one of its statements holds such a limit, and
 * the queue with the least goes next. The scheduler's lock guards every change but {@link
 * #countWaiting}.
 */
public final class QueueState {
  /** What the demands are for. */
  public enum Purpose {
    STATEMENTS,
    /** A place among the connections that the queue holds. */
    CONNECTIONS,
    /**
     * A pool's next connection. These go after all others, and leave alone the connection that is
     * {@linkplain Scheduler#countDetached kept}.
     */
    CHECKOUTS
  }

  private final Purpose purpose;
  private final @Nullable String name;
  private final AtomicInteger waiting = new AtomicInteger();
  private volatile long tenantCapacity = Limit.NONE;
  private volatile long tenantMaxQueued = Limit.NONE;
  private volatile int jvms = 1;
  private volatile boolean sharesQueueLimits;
  private double weight = 1;
  private double virtualTime;
  private int holders;
  private long updatedAt;

  public QueueState(Purpose purpose) {
    this(purpose, null);
  }

  public QueueState(Purpose purpose, @Nullable String name) {
    this.purpose = purpose;
    this.name = name;
  }

  /** Null for one that stands for no resource queue. */
  public @Nullable String name() {
    return name;
  }

  /**
   * Says whether it is a parent or has one, and so competes with others for a queue's limits too.
   */
  public void sharesQueueLimits(boolean shares) {
    sharesQueueLimits = shares;
  }

  public boolean competesFor(Limit limit) {
    return sharesQueueLimits || !limit.reach().isOfQueue();
  }

  public Purpose purpose() {
    return purpose;
  }

  /** How many of its demands wait, for whatever limit. */
  public int waiting() {
    return waiting.get();
  }

  /** The scheduler counts those that wait in it; a caller adds those that wait for Redis. */
  public void countWaiting(int change) {
    waiting.addAndGet(change);
  }

  public long tenantCapacity() {
    return tenantCapacity;
  }

  boolean isOfNewcomers() {
    return purpose != Purpose.STATEMENTS;
  }

  boolean isOfCheckouts() {
    return purpose == Purpose.CHECKOUTS;
  }

  /** A limit for one of its tenants, which nobody holds yet. */
  public Limit newTenantLimit(long capacity) {
    return new Limit(
        purpose == Purpose.STATEMENTS ? "tenant_active_statements" : "tenant_max_connections",
        Limit.Reach.QUEUE,
        capacity,
        name);
  }

  long tenantMaxQueued() {
    return tenantMaxQueued;
  }

  void tenantMaxQueued(long most) {
    tenantMaxQueued = most;
  }

  int jvms() {
    return jvms;
  }

  long localTenantCapacity() {
    return Limit.localPart(tenantCapacity, jvms);
  }

  void resizeTenants(long capacity, int newJvms) {
    tenantCapacity = capacity;
    jvms = newJvms;
  }

  double virtualTime() {
    return virtualTime;
  }

  /** Brings the virtual time up to date. A queue that was not competing is lifted to the floor. */
  void advance(long now, double floor) {
    virtualTime = Math.max(floor, virtualTime + holders * (double) (now - updatedAt) / weight);
    updatedAt = now;
  }

  void countHolders(int change, long now) {
    advance(now, 0);
    holders += change;
  }

  void setWeight(double newWeight, long now) {
    advance(now, 0);
    weight = newWeight;
  }
}
