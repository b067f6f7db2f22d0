package io.sluice.internal.admission;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one statement or checkout needs in order to start: a charge to each of some
 * limits. It is immutable, and so can be used for many runs.
 */
public final class Demand {
  static final int ALL = -1;

  private final QueueState queue;

  /** The queue in which it counts as its tenant's: its own, or the parent. */
  private final QueueState tenantQueue;

  private final int priority;

  /** Its virtual start time under autopilot, which orders waiters of one priority; else 0. */
  private final long virtualTime;

  private final @Nullable String tenant;
  private final Limit[] limits;
  private final long[] amounts;

  /** The {@code max_queued} limits, each charged 1 while the statement waits. */
  private final List<Limit> queueLengths;

  private Demand(
      QueueState queue,
      QueueState tenantQueue,
      int priority,
      long virtualTime,
      @Nullable String tenant,
      Limit[] limits,
      long[] amounts,
      List<Limit> queueLengths) {
    this.queue = queue;
    this.tenantQueue = tenantQueue;
    this.priority = priority;
    this.virtualTime = virtualTime;
    this.tenant = tenant;
    this.limits = limits;
    this.amounts = amounts;
    this.queueLengths = queueLengths;
  }

  /** A demand for nothing yet. */
  public static Demand of(QueueState queue, int priority) {
    return new Demand(queue, queue, priority, 0, null, new Limit[0], new long[0], List.of());
  }

  /** Adds a charge. Messages name the first that does not fit, so add narrow limits first. */
  public Demand plus(Limit limit, long amount) {
    if (amount == 0) {
      return this;
    }
    Limit[] moreLimits = Arrays.copyOf(limits, limits.length + 1);
    long[] moreAmounts = Arrays.copyOf(amounts, limits.length + 1);
    moreLimits[limits.length] = limit;
    moreAmounts[limits.length] = amount;
    return new Demand(
        queue, tenantQueue, priority, virtualTime, tenant, moreLimits, moreAmounts, queueLengths);
  }

  /** Adds a charge before all others. */
  public Demand after(Limit limit, long amount) {
    Limit[] moreLimits = new Limit[limits.length + 1];
    long[] moreAmounts = new long[limits.length + 1];
    System.arraycopy(limits, 0, moreLimits, 1, limits.length);
    System.arraycopy(amounts, 0, moreAmounts, 1, limits.length);
    moreLimits[0] = limit;
    moreAmounts[0] = amount;
    return new Demand(
        queue, tenantQueue, priority, virtualTime, tenant, moreLimits, moreAmounts, queueLengths);
  }

  /** The same demand, counted against these limits while it waits and refused if one is full. */
  public Demand waitingIn(Limit... lengths) {
    return new Demand(
        queue, tenantQueue, priority, virtualTime, tenant, limits, amounts, List.of(lengths));
  }

  /** As {@link #waitingIn}, with one more limit. */
  public Demand alsoWaitingIn(Limit length) {
    Limit[] lengths = queueLengths.toArray(new Limit[queueLengths.size() + 1]);
    lengths[queueLengths.size()] = length;
    return waitingIn(lengths);
  }

  /** Makes the statement take turns as this tenant, and count against the queue's tenant limit. */
  public Demand forTenant(@Nullable String name) {
    return Objects.equals(name, tenant)
        ? this
        : new Demand(
            queue, tenantQueue, priority, virtualTime, name, limits, amounts, queueLengths);
  }

  /** Has its tenant take turns in another queue, and count against that one's tenant limit. */
  public Demand withTenantsOf(QueueState other) {
    return new Demand(queue, other, priority, virtualTime, tenant, limits, amounts, queueLengths);
  }

  public QueueState tenantQueue() {
    return tenantQueue;
  }

  /** The same charges, at another place in the order of waiters. */
  public Demand withPriority(int value) {
    return value == priority
        ? this
        : new Demand(queue, tenantQueue, value, virtualTime, tenant, limits, amounts, queueLengths);
  }

  public Demand withVirtualTime(long time) {
    return new Demand(queue, tenantQueue, priority, time, tenant, limits, amounts, queueLengths);
  }

  long virtualTime() {
    return virtualTime;
  }

  /** The same demand with only some of its charges. It is this very one if all are kept. */
  public Demand only(Predicate<Limit> kept) {
    Demand result = this;
    for (int i = limits.length - 1; i >= 0; i--) {
      result = kept.test(limits[i]) ? result : result.without(i);
    }
    return result;
  }

  private Demand without(int index) {
    Limit[] fewerLimits = Arrays.copyOf(limits, limits.length - 1);
    long[] fewerAmounts = Arrays.copyOf(amounts, limits.length - 1);
    System.arraycopy(limits, index + 1, fewerLimits, index, fewerLimits.length - index);
    System.arraycopy(amounts, index + 1, fewerAmounts, index, fewerLimits.length - index);
    return new Demand(
        queue, tenantQueue, priority, virtualTime, tenant, fewerLimits, fewerAmounts, queueLengths);
  }

  /** The same charges, to other limits. */
  Demand mapped(UnaryOperator<QueueState> otherQueue, UnaryOperator<Limit> other) {
    Limit[] otherLimits = new Limit[limits.length];
    Arrays.setAll(otherLimits, i -> other.apply(limits[i]));
    List<Limit> otherLengths = new ArrayList<>(queueLengths);
    otherLengths.replaceAll(other);
    return new Demand(
        otherQueue.apply(queue),
        otherQueue.apply(tenantQueue),
        priority,
        virtualTime,
        tenant,
        otherLimits,
        amounts,
        otherLengths);
  }

  /** The charges to the queue's own limits alone. */
  public Demand ownQueue() {
    return only(limit -> limit.reach().isOfQueue());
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
    return List.of(limits);
  }

  public List<Limit> queueLengths() {
    return queueLengths;
  }

  public int priority() {
    return priority;
  }

  public @Nullable String tenant() {
    return tenant;
  }

  public QueueState queue() {
    return queue;
  }

  public boolean isEmpty() {
    return limits.length == 0;
  }

  boolean isQueuedAsTenant() {
    return tenant != null && !queueLengths.isEmpty();
  }

  boolean countsTenant() {
    return tenant != null && tenantQueue.tenantCapacity() != Limit.NONE;
  }

  /** Whether it charges a limit for which queues compete. */
  boolean competesWithOtherQueues() {
    for (Limit limit : limits) {
      if (queue.competesFor(limit)) {
        return true;
      }
    }
    return false;
  }

  boolean fits(Limit limit) {
    return limit.fits(charge(limit), queue.isOfNewcomers());
  }

  /** Takes every charge, whatever the capacities. */
  void takeAll() {
    for (int i = 0; i < limits.length; i++) {
      limits[i].add(amounts[i]);
    }
  }

  /**
   * Takes charges in order until one does not fit or has waiters.
   *
   * @return {@link #ALL}, or how many it took, which the caller must {@linkplain #refund(int)
   *     refund}
   */
  int takeUncontended() {
    for (int i = 0; i < limits.length; i++) {
      if (limits[i].hasWaiters() || !limits[i].tryTake(amounts[i], queue.isOfNewcomers())) {
        return i;
      }
    }
    return ALL;
  }

  /** Takes every charge or none. Those to limits that it need not wait for always fit. */
  boolean tryTake(BypassPolicy bypass) {
    for (int i = 0; i < limits.length; i++) {
      if (!bypass.needs(limits[i])) {
        limits[i].add(amounts[i]);
      } else if (!limits[i].tryTake(amounts[i], queue.isOfNewcomers())) {
        refund(i);
        return false;
      }
    }
    return true;
  }

  /** Refunds every charge, and tells whether a waiter is blocked on any of the limits. */
  boolean refund() {
    return refund(limits.length);
  }

  /** The same for the first {@code count} charges. */
  boolean refund(int count) {
    boolean anyWaiters = false;
    for (int i = 0; i < count; i++) {
      limits[i].add(-amounts[i]);
      anyWaiters |= limits[i].hasWaiters();
    }
    return anyWaiters;
  }
}
