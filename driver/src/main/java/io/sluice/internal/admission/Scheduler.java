package io.sluice.internal.admission;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.sluice.internal.admission.WaitQueues.Waiter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each statement may start: it gets all that it demands, or nothing.
 *
 * <p>A {@link LocalPermit} goes through these states:
 *
 * <pre>
 * tryAdmit, force, count ------------------+
 *                                          v
 * admit --+--> waiting ----- a grant ---> held --- release ---> released
 *         |       +-------- withdraw -------------------------> withdrawn
 *         +--> refused, by a full queue
 * </pre>
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>A wait ends in one way only, decided under the lock: by a grant or by {@code withdraw}.
 *   <li>Each call that could make room ends in {@link #decide}, which starts every waiter that
 *       fits. So after any call, nobody waits who could run.
 *   <li>While no waiter is blocked on a limit, taking and releasing it is one atomic step each,
 *       with no lock. {@link Limit} has the handshake that makes this safe.
 *   <li>A permit's charges are refunded once, by whichever thread takes them out of it.
 * </ul>
 *
 * <p>Any thread may call any method. None blocks beyond the one lock, and a grant's callback runs
 * after that is released, on the thread that made room.
 */
public final class Scheduler {
  private static final AtomicReferenceFieldUpdater<LocalPermit, @Nullable Demand> HELD =
      AtomicReferenceFieldUpdater.newUpdater(LocalPermit.class, Demand.class, "held");

  private final ReentrantLock lock = new ReentrantLock();

  @GuardedBy("lock")
  private final WaitQueues waitQueues;

  /** The clock counts nanoseconds. */
  public Scheduler(LongSupplier clock) {
    this.waitQueues = new WaitQueues(clock);
  }

  /** Admits the demand if that is quick and passes nobody. Otherwise call {@link #admit}. */
  public @Nullable LocalPermit tryAdmit(Demand demand) {
    if (!demand.countsTenant()) {
      int taken = demand.takeUncontended();
      if (taken == Demand.ALL) {
        return new LocalPermit(demand);
      } else if (demand.refund(taken)) {
        grantAgain(); // A waiter came while some charges were taken.
      }
      return null;
    }
    // Tenants come and go, so their counts are kept under the lock.
    LocalPermit permit = new LocalPermit(demand, BypassPolicy.ORDINARY, () -> {});
    decide(queues -> queues.tryStart(permit.waiter()));
    return permit.held == null ? null : permit;
  }

  /**
   * Returns a permit that is held, refused or waiting. {@code onGrant} runs on the thread that ends
   * the wait, which may be this one, and must not block.
   */
  public LocalPermit admit(Demand demand, BypassPolicy bypass, Runnable onGrant) {
    LocalPermit permit = new LocalPermit(demand, bypass, onGrant);
    decide(queues -> queues.admit(permit.waiter()));
    return permit;
  }

  /** Counts a demand at once, whatever the limits. */
  public LocalPermit force(Demand demand) {
    LocalPermit permit = new LocalPermit(demand, BypassPolicy.PASSING, () -> {});
    decide(queues -> queues.force(permit.waiter()));
    return permit;
  }

  /** As {@link #force}, with no lock, for a demand that has no tenant and earns no virtual time. */
  public LocalPermit count(Demand demand) {
    demand.takeAll();
    return new LocalPermit(demand);
  }

  /**
   * Counts a demand that waits elsewhere against its queue's lengths.
   *
   * @return the length limit that refuses it; if null, call {@link #leaveQueue} when the wait ends
   */
  public @Nullable Limit enterQueue(Demand demand, BypassPolicy bypass) {
    return locked(queues -> queues.enterQueue(demand, bypass));
  }

  public void leaveQueue(Demand demand) {
    decide(queues -> queues.countQueued(demand, -1));
  }

  /**
   * Counts a holder that is about to give its charge back for a while (1), or that has come back or
   * gone for good (-1). While any is detached, checkouts leave one unit of the limit free. Of a
   * part of the pool, so does each of them but the last to come back.
   */
  public void countDetached(Limit limit, int change) {
    decide(queues -> limit.countDetached(change));
  }

  /** Changes a capacity. Waiters that now fit start; nothing that runs is touched. */
  public void resize(Limit limit, long capacity) {
    if (limit.configuredCapacity() != capacity) {
      decide(queues -> limit.resize(capacity, limit.jvms()));
    }
  }

  /** Keeps to one JVM's part of a limit's capacity, whatever that is resized to. */
  public void divide(Limit limit, int jvms) {
    if (limit.jvms() != jvms) {
      decide(queues -> limit.resize(limit.configuredCapacity(), jvms));
    }
  }

  /** The same for the limit of each of a queue's tenants. */
  public void divide(QueueState queue, int jvms) {
    if (queue.jvms() != jvms) {
      decide(queues -> queues.resizeTenants(queue, queue.tenantCapacity(), jvms));
    }
  }

  /**
   * Sets a queue's weight, how much each of its tenants may hold, and how many may wait for one.
   */
  public void configure(
      QueueState queue, double weight, long tenantCapacity, long tenantMaxQueued) {
    decide(
        queues -> {
          queues.setWeight(queue, weight);
          queues.resizeTenants(queue, tenantCapacity, queue.jvms());
          queue.tenantMaxQueued(tenantMaxQueued);
        });
  }

  /** The limit of a demand's tenant. If the tenant has no permit, it is one that nobody holds. */
  public Limit tenantLimit(Demand demand) {
    return locked(queues -> queues.tenantLimit(demand));
  }

  /** Whether some waiter would start if only this limit, the last of its demand, had room. */
  public boolean isAnyoneBlockedOnlyOn(Limit limit) {
    return locked(queues -> queues.isAnyoneBlockedOnlyOn(limit));
  }

  /** How many tenants have a statement that waits or is counted. */
  int tenants() {
    return locked(WaitQueues::tenants);
  }

  private <T extends @Nullable Object> T locked(Function<WaitQueues, T> query) {
    lock.lock();
    try {
      return query.apply(waitQueues);
    } finally {
      lock.unlock();
    }
  }

  public void grantAgain() {
    decide(unchanged -> {});
  }

  private void decide(Consumer<WaitQueues> change) {
    List<Runnable> granted;
    lock.lock();
    try {
      change.accept(waitQueues);
      granted = waitQueues.grantAll();
    } finally {
      lock.unlock();
    }
    granted.forEach(Runnable::run);
  }

  /** A permit of this scheduler's. It is pending until it is held. */
  public final class LocalPermit implements Permit, PendingPermit {
    /** Null for a permit that was admitted without the lock. */
    private final @Nullable Waiter waiter;

    volatile @Nullable Demand held;

    private LocalPermit(Demand taken) {
      this.waiter = null;
      HELD.lazySet(this, taken);
    }

    private LocalPermit(Demand demand, BypassPolicy bypass, Runnable onGrant) {
      this.waiter = new Waiter(demand, bypass, taken -> held = taken, onGrant);
    }

    private Waiter waiter() {
      return requireNonNull(waiter);
    }

    @Override
    public @Nullable Demand held() {
      return held;
    }

    @Override
    public List<Limit> limits() {
      Demand demand = held;
      List<Limit> limits = new ArrayList<>(demand == null ? List.of() : demand.limits());
      Limit ofTenant = demand == null || waiter == null ? null : waiter.countedTenantLimit();
      if (ofTenant != null) {
        limits.add(ofTenant);
      }
      return limits;
    }

    @Override
    public void recharge(Demand from, Demand to) {
      decide(
          queues -> {
            to.takeAll();
            (HELD.compareAndSet(this, from, to) ? from : to).refund();
          });
    }

    @Override
    public void release() {
      Demand taken = HELD.getAndSet(this, null);
      if (taken != null && (taken.refund() || waiter != null)) {
        decide(queues -> queues.ended(taken, waiter));
      }
    }

    @Override
    public LocalPermit resume(Demand demand) {
      return force(demand);
    }

    @Override
    public @Nullable LocalPermit splitOff(Limit ofPool) {
      Demand whole = requireNonNull(held);
      Demand rest = whole.only(limit -> limit != ofPool);
      if (rest == whole) {
        return null;
      }
      Demand moved = whole.only(limit -> limit == ofPool).forTenant(null);
      held = rest;
      if (waiter == null) {
        return new LocalPermit(moved);
      }
      LocalPermit connection = new LocalPermit(moved, BypassPolicy.ORDINARY, () -> {});
      decide(queues -> queues.split(waiter, rest, connection.waiter()));
      return connection;
    }

    @Override
    public @Nullable LocalPermit poll() {
      return held == null ? null : this;
    }

    @Override
    public long untilDue() {
      return held == null ? Long.MAX_VALUE : 0;
    }

    @Override
    public @Nullable Limit blockedOn() {
      return waiter == null ? null : locked(queues -> queues.blockedOn(waiter));
    }

    @Override
    public @Nullable QueueFull refusal() {
      return waiter == null ? null : waiter.refusal();
    }

    @Override
    public void amend(Demand demand, BypassPolicy bypass) {
      decide(queues -> queues.amend(waiter(), demand, bypass));
    }

    @Override
    public void markOverdue() {
      decide(queues -> queues.markOverdue(waiter()));
    }

    @Override
    public long bypassStalled(long stallTimeout, boolean onlyThis) {
      long due = locked(queues -> queues.bypassStalled(waiter(), onlyThis, stallTimeout));
      grantAgain();
      return due;
    }

    @Override
    public boolean bypassedStall() {
      return waiter != null && waiter.bypassedStall();
    }

    /** Ends the wait. Returns false if it has ended already; a held permit must be released. */
    public boolean withdraw() {
      boolean left = waiter != null && locked(queues -> queues.leave(waiter));
      grantAgain();
      return left;
    }

    @Override
    public void abandon() {
      if (!withdraw()) {
        release();
      }
    }
  }
}
