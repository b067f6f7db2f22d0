package io.sluice.internal.admission;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.PendingPermit.QueueFull;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Everyone who waits, and the choice of who is next. It is not thread-safe: the scheduler's lock
 * guards it, and the waiters too.
 *
 * <p>Waiters of one queue that need the same limits form a {@link WaiterGroup}. Only the first of a
 * group can be next, so a choice takes time that is logarithmic in the waiters and tenants, and
 * linear in the groups. Each group's first waiter <em>reserves</em> the limits that it is blocked
 * on: no waiter that goes after it may take them, so light charges cannot starve a heavy one.
 *
 * <p>Within a queue the order is {@link Waiter#compareTo}, and between queues {@link
 * Waiter#outranks}.
 */
final class WaitQueues {
  /** One demand that went through the scheduler's lock, from its arrival to its release. */
  static final class Waiter implements Comparable<Waiter> {
    private final Consumer<Demand> onTaken;
    private final Runnable onGrant;
    private Demand demand;
    private BypassPolicy bypass;
    private long sequence;
    private long since;

    @SuppressWarnings("NullAway.Init") // Set on arrival, before any other use.
    private Tenant tenant;

    /** Null unless it waits. */
    private @Nullable WaiterGroup group;

    private @Nullable QueueFull refusal;
    private @Nullable Limit bypassedLimit;
    private boolean overdue;
    private boolean waitedForOwnQueue;
    private boolean countedAsQueued;
    private boolean countedAsTenant;
    private boolean earnsVirtualTime;

    /**
     * Makes one that has yet to arrive.
     *
     * @param onTaken told under the lock that the charges have been taken
     * @param onGrant run after the lock is released, if the waiter was admitted by a grant
     */
    Waiter(Demand demand, BypassPolicy bypass, Consumer<Demand> onTaken, Runnable onGrant) {
      this.demand = demand;
      this.bypass = bypass;
      this.onTaken = onTaken;
      this.onGrant = onGrant;
    }

    // These three no longer change once the waiter has been granted or refused.

    @Nullable QueueFull refusal() {
      return refusal;
    }

    boolean bypassedStall() {
      return bypassedLimit != null;
    }

    @Nullable Limit countedTenantLimit() {
      return countedAsTenant ? tenant.limit : null;
    }

    /** The limits in which its charges must fit, while it waits. */
    private List<Limit> needed() {
      return requireNonNull(group).key.limits;
    }

    /**
     * Checkouts go last. Else the queue with less virtual time goes first, unless one is urgent.
     */
    private boolean outranks(Waiter other) {
      QueueState mine = demand.queue();
      QueueState theirs = other.demand.queue();
      if (mine.isOfCheckouts() != theirs.isOfCheckouts()) {
        return theirs.isOfCheckouts();
      }
      boolean byVirtualTime =
          mine.virtualTime() != theirs.virtualTime()
              && !overdue
              && !other.overdue
              && bypass.ahead() == other.bypass.ahead();
      return byVirtualTime ? mine.virtualTime() < theirs.virtualTime() : compareTo(other) < 0;
    }

    /**
     * Lock holders, then the overdue by age, then by priority, by virtual start time, by the
     * tenant's turn and by age.
     */
    @Override
    public int compareTo(Waiter other) {
      if (bypass.ahead() != other.bypass.ahead()) {
        return bypass.ahead() ? -1 : 1;
      }
      if (overdue != other.overdue) {
        return overdue ? -1 : 1;
      }
      int order = overdue ? 0 : Integer.compare(other.demand.priority(), demand.priority());
      if (order == 0 && !overdue) {
        order = Long.compare(demand.virtualTime(), other.demand.virtualTime());
      }
      if (order == 0 && !overdue) {
        order = Long.compare(turn(), other.turn());
      }
      return order != 0 ? order : Long.compare(sequence, other.sequence);
    }

    private long turn() {
      return Math.max(sequence, tenant.lastTurn);
    }
  }

  private record GroupKey(QueueState queue, List<Limit> limits, boolean passesTenant) {}

  /** The waiters of one queue that need the same limits. */
  private static final class WaiterGroup {
    final GroupKey key;
    final boolean competesWithOtherQueues;

    /** The first waiter of each tenant whose own limit has room. */
    final TreeSet<Waiter> candidates = new TreeSet<>();

    /** Those that may be let past a stalled limit. */
    final TreeSet<Waiter> mayBypassStall = new TreeSet<>(BYPASS_ORDER);

    int size;

    WaiterGroup(GroupKey key) {
      this.key = key;
      this.competesWithOtherQueues = key.limits.stream().anyMatch(key.queue::competesFor);
    }

    @Nullable Waiter first() {
      return candidates.isEmpty() ? null : candidates.first();
    }
  }

  /** Statements with no tenant share one that has no name and no limit. */
  private record TenantKey(QueueState queue, @Nullable String name) {
    long capacity() {
      return name == null ? Limit.NONE : queue.localTenantCapacity();
    }
  }

  /**
   * One tenant of one queue, for as long as it has a statement that waits or is counted. It offers
   * each group only its first waiter, and none while its own limit is full, so tenants that cannot
   * run cost nothing.
   */
  private static final class Tenant {
    final TenantKey key;
    final Limit limit;
    final Map<WaiterGroup, TreeSet<Waiter>> waiters = new HashMap<>(2);
    int references;

    /** Its waiters that count against {@code tenant_max_queued}, here or for Redis. */
    int queued;

    long lastTurn;

    Tenant(TenantKey key) {
      this.key = key;
      this.limit = key.queue.newTenantLimit(key.capacity());
    }

    /** Makes a change that could move its waiters in the order, which a sorted set must not see. */
    void reorder(Runnable change) {
      waiters.forEach((group, own) -> group.candidates.remove(own.first()));
      change.run();
      waiters.values().removeIf(TreeSet::isEmpty);
      waiters.forEach(
          (group, own) -> {
            if (group.key.passesTenant || !limit.isFull()) {
              group.candidates.add(own.first());
            }
          });
    }
  }

  /** The waiters for whom a limit is held back. They are chosen anew at each decision. */
  private static final class Reservation {
    /** The best waiter that does not fit. No later one may take any of the limit. */
    @Nullable Waiter blocked;

    /** The best waiter that fits, but waits for a worker. Later ones must leave room for it. */
    @Nullable Waiter keptFor;

    boolean isEmpty() {
      return blocked == null && keptFor == null;
    }
  }

  /** Lock holders first, then the oldest. */
  private static final Comparator<Waiter> BYPASS_ORDER =
      Comparator.comparing((Waiter waiter) -> !waiter.bypass.ahead())
          .thenComparingLong(waiter -> waiter.sequence);

  private final LongSupplier clock;
  private final Map<GroupKey, WaiterGroup> groups = new LinkedHashMap<>();
  private final Map<TenantKey, Tenant> tenants = new HashMap<>();

  /** Has just the limits that are marked as having waiters. */
  private final Map<Limit, Reservation> reservations = new LinkedHashMap<>();

  private final List<Runnable> granted = new ArrayList<>();
  private long sequence;

  /** The least virtual time of a queue that competed lately. No queue is credited with less. */
  private double floor;

  WaitQueues(LongSupplier clock) {
    this.clock = clock;
  }

  /** Has a waiter start, wait or be refused. */
  void admit(Waiter waiter) {
    arrive(waiter);
    waiter.since = clock.getAsLong();
    enqueue(waiter);
    grantWhileAnyFits();
    Limit blockedOn = blockedOn(waiter);
    if (blockedOn != null && blockedOn.reach() != Limit.Reach.AUTOPILOT) {
      Limit full = enterQueue(waiter.demand, waiter.bypass);
      waiter.countedAsQueued = full == null;
      if (full != null) {
        waiter.refusal = new QueueFull(full, blockedOn);
        leave(waiter);
      }
    }
  }

  /** Starts a waiter if its tenant has room and it passes nobody, and else forgets it. */
  void tryStart(Waiter waiter) {
    arrive(waiter);
    int taken = waiter.tenant.limit.isFull() ? 0 : waiter.demand.takeUncontended();
    if (taken == Demand.ALL) {
      start(waiter);
    } else {
      waiter.demand.refund(taken);
      releaseTenant(waiter.tenant);
    }
  }

  void force(Waiter waiter) {
    arrive(waiter);
    waiter.demand.takeAll();
    start(waiter);
  }

  /** Lets {@code part} hold charges that {@code whole} has taken, which keeps only {@code rest}. */
  void split(Waiter whole, Demand rest, Waiter part) {
    arrive(part);
    hold(part);
    if (whole.earnsVirtualTime && !rest.competesWithOtherQueues()) {
      whole.earnsVirtualTime = false;
      rest.queue().countHolders(-1, clock.getAsLong());
    }
  }

  /** Notes a release. {@code waiter} is null if the permit was admitted without the lock. */
  void ended(Demand held, @Nullable Waiter waiter) {
    long now = clock.getAsLong();
    for (Limit limit : held.limits()) {
      // One that passed a limit frees no place in it, so its end does not end a stall.
      if (waiter == null || waiter.bypass.needs(limit)) {
        limit.madeProgress(now);
      }
    }
    if (waiter != null) {
      forget(waiter, now);
    }
  }

  /** Ends a wait with no grant, and tells whether the waiter was still waiting. */
  boolean leave(Waiter waiter) {
    if (!dequeue(waiter)) {
      return false;
    }
    stopCountingAsQueued(waiter);
    forget(waiter, clock.getAsLong());
    return true;
  }

  void amend(Waiter waiter, Demand demand, BypassPolicy bypass) {
    if (waiter.bypassedLimit != null || waiter.group == null) {
      return;
    }
    boolean counted = waiter.countedAsQueued;
    Tenant tenant = retainTenant(demand); // First, or the tenant might forget its last turn.
    leave(waiter);
    waiter.demand = demand;
    waiter.bypass = bypass;
    waiter.tenant = tenant;
    waiter.countedAsQueued = counted;
    countQueued(demand, counted ? 1 : 0);
    enqueue(waiter);
  }

  void markOverdue(Waiter waiter) {
    Limit blockedOn = blockedOn(waiter);
    if (blockedOn != null && waiter.demand.queue().competesFor(blockedOn)) {
      dequeue(waiter);
      waiter.overdue = true;
      enqueue(waiter);
    }
  }

  /**
   * See {@link PendingPermit#bypassStalled}. Every such waiter calls this, so it looks only at the
   * caller and at the first of each group.
   */
  long bypassStalled(Waiter caller, boolean onlyCaller, long stallTimeout) {
    long now = clock.getAsLong();
    long soonest = stallTimeout;
    TreeSet<Waiter> candidates = new TreeSet<>(BYPASS_ORDER);
    if (caller.bypass.mayBypassStall()) {
      candidates.add(caller);
    }
    for (WaiterGroup group : onlyCaller ? List.<WaiterGroup>of() : groups.values()) {
      if (!group.mayBypassStall.isEmpty()) {
        candidates.add(group.mayBypassStall.first());
      }
    }
    for (Waiter waiter : candidates) {
      Limit limit = blockedOn(waiter);
      if (limit == null
          || limit.reach() == Limit.Reach.PHYSICAL
          || limit.reach() == Limit.Reach.PAUSE) {
        continue;
      }
      long left = limit.untilStalled(stallTimeout, waiter.since, now);
      if (left > 0) {
        soonest = Math.min(soonest, left);
      } else {
        limit.madeProgress(now);
        limit.countBypassing(1);
        dequeue(waiter);
        waiter.bypassedLimit = limit;
        waiter.bypass = BypassPolicy.PASSING;
        enqueue(waiter);
      }
    }
    return soonest;
  }

  void setWeight(QueueState queue, double weight) {
    queue.setWeight(weight, clock.getAsLong());
  }

  void resizeTenants(QueueState queue, long capacity, int jvms) {
    long before = queue.localTenantCapacity();
    queue.resizeTenants(capacity, jvms);
    if (queue.localTenantCapacity() != before) {
      for (Tenant tenant : tenants.values()) {
        tenant.reorder(() -> tenant.limit.resize(tenant.key.capacity(), 1));
      }
    }
  }

  Limit tenantLimit(Demand demand) {
    Tenant tenant = retainTenant(demand);
    releaseTenant(tenant);
    return tenant.limit;
  }

  int tenants() {
    return tenants.size();
  }

  /** Counts a demand against its queue's lengths and its tenant's, or returns one that is full. */
  @Nullable Limit enterQueue(Demand demand, BypassPolicy bypass) {
    Limit full = bypass.ahead() ? null : fullLength(demand);
    countQueued(demand, full == null ? 1 : 0);
    return full;
  }

  private @Nullable Limit fullLength(Demand demand) {
    Tenant tenant = tenants.get(new TenantKey(demand.tenantQueue(), demand.tenant()));
    int queued = tenant == null ? 0 : tenant.queued;
    long most = Math.min(demand.queue().tenantMaxQueued(), demand.tenantQueue().tenantMaxQueued());
    if (demand.isQueuedAsTenant() && queued >= most) {
      return new Limit("tenant_max_queued", Limit.Reach.QUEUE, most).withCounts(queued, most);
    }
    return demand.queueLengths().stream().filter(Limit::isFull).findFirst().orElse(null);
  }

  void countQueued(Demand demand, int change) {
    demand.queueLengths().forEach(length -> length.add(change));
    if (demand.isQueuedAsTenant()) {
      Tenant tenant = retainTenant(demand);
      tenant.queued += change;
      releaseTenant(tenant);
    }
  }

  /** The first limit that is full or reserved for another, or null if the waiter does not wait. */
  @Nullable Limit blockedOn(Waiter waiter) {
    if (waiter.group == null) {
      return null;
    } else if (!waiter.group.key.passesTenant && waiter.tenant.limit.isFull()) {
      return waiter.tenant.limit;
    }
    for (Limit limit : waiter.needed()) {
      if (!waiter.demand.fits(limit) || isReservedAgainst(waiter, limit)) {
        return limit;
      }
    }
    Waiter first = waiter.group.first();
    return first == null || first == waiter ? null : blockedOn(first);
  }

  boolean isAnyoneBlockedOnlyOn(Limit limit) {
    for (WaiterGroup group : groups.values()) {
      Waiter first = group.first();
      if (first != null && blockedOn(first) == limit) {
        return true;
      }
    }
    return false;
  }

  /** Starts every waiter that fits, and returns the callbacks of all since the last call. */
  List<Runnable> grantAll() {
    grantWhileAnyFits();
    List<Runnable> callbacks = List.copyOf(granted);
    granted.clear();
    return callbacks;
  }

  private void grantWhileAnyFits() {
    for (Waiter next = chooseNext(); next != null; next = chooseNext()) {
      // This fails only if a newcomer took the room without the lock since the choice.
      if (next.demand.tryTake(next.bypass)) {
        dequeue(next);
        stopCountingAsQueued(next);
        start(next);
        granted.add(next.onGrant);
      }
    }
  }

  /** The best waiter that can start. If there is none, just the reserved limits stay marked. */
  private @Nullable Waiter chooseNext() {
    reserveAnew();
    Waiter best = null;
    double least = Double.POSITIVE_INFINITY;
    for (WaiterGroup group : groups.values()) {
      Waiter first = group.first();
      if (first == null) {
        continue;
      }
      Limit blockedOn = blockedOn(first);
      if (blockedOn == null && (best == null || first.outranks(best))) {
        best = first;
      }
      if (blockedOn != null && reservation(blockedOn).isEmpty()) {
        return chooseNext(); // A newcomer filled it just now. It is marked, so none can again.
      }
      if (blockedOn == null
          ? group.competesWithOtherQueues
          : group.key.queue.competesFor(blockedOn)) {
        least = Math.min(least, group.key.queue.virtualTime());
      }
    }
    if (best == null) {
      reservations.forEach((limit, reservation) -> limit.hasWaiters(!reservation.isEmpty()));
      reservations.values().removeIf(Reservation::isEmpty);
    } else if (requireNonNull(best.group).competesWithOtherQueues) {
      floor = least;
    }
    return best;
  }

  private void reserveAnew() {
    for (Reservation reservation : reservations.values()) {
      reservation.blocked = null;
      reservation.keptFor = null;
    }
    long now = 0;
    for (WaiterGroup group : groups.values()) {
      Waiter first = group.first();
      if (first != null) {
        if (group.competesWithOtherQueues) {
          now = now == 0 ? clock.getAsLong() : now;
          group.key.queue.advance(now, floor);
        }
        reserveFor(first);
      }
    }
  }

  private void reserveFor(Waiter waiter) {
    Limit.Reach narrowest = null;
    for (Limit limit : waiter.needed()) {
      if (!waiter.demand.fits(limit)) {
        Reservation reservation = reservation(limit);
        // Look again: a release that came before the limit was marked did not see the mark.
        if (!waiter.demand.fits(limit)) {
          narrowest = narrowest == null ? limit.reach() : narrowest;
          reservation.blocked = better(reservation.blocked, waiter);
        }
      }
    }
    waiter.waitedForOwnQueue |= narrowest == Limit.Reach.QUEUE;
    // Prevents starvation. A waiter needs a slot and a worker at the same moment, so once it has
    // waited for the slot, the slot stays reserved until a worker is free. Not so while it waits
    // for a connection, which the waiters behind it may hold.
    if (waiter.waitedForOwnQueue && narrowest == Limit.Reach.DATABASE) {
      for (Limit limit : waiter.needed()) {
        if (limit.reach() == Limit.Reach.QUEUE) {
          Reservation reservation = reservation(limit);
          reservation.keptFor = better(reservation.keptFor, waiter);
        }
      }
    }
  }

  private static Waiter better(@Nullable Waiter present, Waiter other) {
    return present != null && present.outranks(other) ? present : other;
  }

  /** Marks the limit as having waiters, so that newcomers and releases take the lock. */
  private Reservation reservation(Limit limit) {
    if (!limit.hasWaiters()) {
      limit.hasWaiters(true);
    }
    return reservations.computeIfAbsent(limit, marked -> new Reservation());
  }

  private boolean isReservedAgainst(Waiter waiter, Limit limit) {
    Reservation reservation = reservations.get(limit);
    if (reservation == null) {
      return false;
    }
    Waiter keptFor = reservation.keptFor;
    return (reservation.blocked != null && reservation.blocked.outranks(waiter))
        || (keptFor != null
            && keptFor.outranks(waiter)
            && waiter.demand.charge(limit) + keptFor.demand.charge(limit)
                > limit.localCapacity() - limit.used());
  }

  private void arrive(Waiter waiter) {
    waiter.sequence = ++sequence;
    waiter.tenant = retainTenant(waiter.demand);
  }

  private void enqueue(Waiter waiter) {
    Tenant tenant = waiter.tenant;
    List<Limit> needed = waiter.demand.only(waiter.bypass::needs).limits();
    GroupKey key = new GroupKey(waiter.demand.queue(), needed, !waiter.bypass.needs(tenant.limit));
    WaiterGroup group = groups.computeIfAbsent(key, WaiterGroup::new);
    waiter.group = group;
    group.size++;
    tenant.reorder(
        () -> tenant.waiters.computeIfAbsent(group, same -> new TreeSet<>()).add(waiter));
    key.queue.countWaiting(1);
    if (waiter.bypass.mayBypassStall()) {
      group.mayBypassStall.add(waiter);
    }
  }

  /** Takes a waiter out of its group, and tells whether it was in one. */
  private boolean dequeue(Waiter waiter) {
    WaiterGroup group = waiter.group;
    if (group == null) {
      return false;
    }
    waiter.group = null;
    waiter.tenant.reorder(() -> requireNonNull(waiter.tenant.waiters.get(group)).remove(waiter));
    if (--group.size == 0) {
      groups.remove(group.key);
    }
    group.key.queue.countWaiting(-1);
    group.mayBypassStall.remove(waiter);
    return true;
  }

  private void stopCountingAsQueued(Waiter waiter) {
    countQueued(waiter.demand, waiter.countedAsQueued ? -1 : 0);
    waiter.countedAsQueued = false;
  }

  /** The tenant's other waiters go behind those that other tenants have now. */
  private void start(Waiter waiter) {
    Tenant tenant = waiter.tenant;
    waiter.countedAsTenant = waiter.demand.countsTenant();
    tenant.reorder(
        () -> {
          tenant.lastTurn = ++sequence;
          tenant.limit.add(waiter.countedAsTenant ? 1 : 0);
        });
    hold(waiter);
  }

  private void hold(Waiter waiter) {
    waiter.earnsVirtualTime = waiter.demand.competesWithOtherQueues();
    if (waiter.earnsVirtualTime) {
      waiter.demand.queue().countHolders(1, clock.getAsLong());
    }
    waiter.onTaken.accept(waiter.demand);
  }

  /** Called once, when a waiter neither waits nor holds any more. */
  private void forget(Waiter waiter, long now) {
    Tenant tenant = waiter.tenant;
    if (waiter.earnsVirtualTime) {
      waiter.demand.queue().countHolders(-1, now);
    }
    if (waiter.countedAsTenant) {
      if (waiter.bypass.needs(tenant.limit)) {
        tenant.limit.madeProgress(now);
      }
      tenant.reorder(() -> tenant.limit.add(-1));
    }
    if (waiter.bypassedLimit != null) {
      waiter.bypassedLimit.countBypassing(-1);
    }
    releaseTenant(tenant);
  }

  private Tenant retainTenant(Demand demand) {
    Tenant tenant =
        tenants.computeIfAbsent(new TenantKey(demand.tenantQueue(), demand.tenant()), Tenant::new);
    tenant.references++;
    return tenant;
  }

  private void releaseTenant(Tenant tenant) {
    if (--tenant.references == 0 && tenant.queued == 0) {
      tenants.remove(tenant.key);
    }
  }
}
