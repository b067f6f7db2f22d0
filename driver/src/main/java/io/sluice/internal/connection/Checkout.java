package io.sluice.internal.connection;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Workload;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.autopilot.Autopilot;
import io.sluice.internal.autopilot.Hold;
import io.sluice.internal.autopilot.PoolReserve;
import io.sluice.internal.autopilot.Run;
import io.sluice.internal.monitor.Activity;
import io.sluice.internal.monitor.HeldConnection;
import io.sluice.internal.queueing.AdmissionPlan;
import io.sluice.internal.queueing.AdmissionRequest;
import io.sluice.internal.queueing.Wait;
import io.sluice.internal.queueing.WaitingConnections;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.routing.Route;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.usage.Usage;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * One borrowing from a pool, and the queue in which its connection is counted meanwhile.
 *
 * <pre>
 *                 givenBack
 * attached ------------------> detached --- leaveQueue, and after the wait joined --> detached
 *  |  ^ |  &lt;------------------    |
 *  |  +-+     borrowedAgain       |
 *  |  tryJoin, forceJoin, recount |
 *  +------------> ended &lt;---------+
 * </pre>
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>All of the state is one immutable {@link Place}, or null once it has ended. Whichever
 *       thread takes a place out of {@link #place} releases its permit, so that happens once.
 *   <li>A new permit is taken before the old is released, except by {@link #leaveQueue}. So a
 *       checkout never waits for one queue while it is counted in another.
 *   <li>While it is detached it stays counted in its queue, unless it waits for another. Otherwise
 *       the checkouts that took its place might wait for a Java lock that its thread holds.
 * </ul>
 *
 * <p>The checkout's thread makes the transitions. Any thread may also {@link #recount}, {@link
 * #end} or look.
 */
public final class Checkout {
  /** {@code permit} is null if the queue has no limit on connections, or it has left that queue. */
  private record Place(
      AdmissionPlan plan, Workload workload, @Nullable Permit permit, boolean attached) {
    void release() {
      finish(0);
    }

    void finish(long heldNanos) {
      if (permit != null) {
        permit.finish(heldNanos);
      }
    }
  }

  private static final AtomicReferenceFieldUpdater<Checkout, @Nullable Place> PLACE =
      AtomicReferenceFieldUpdater.newUpdater(Checkout.class, Place.class, "place");

  private final ConnectionPermits permits;
  private final @Nullable Origin origin;
  private final Thread thread = Thread.currentThread();

  /** Null unless autopilot was on when it began. */
  private final @Nullable Hold hold;

  private volatile @Nullable Place place;

  /** When it got its first connection. */
  private long since;

  private long waitedForPool;

  /** Whether {@link Origins} has yet to hear what became of it. */
  private boolean undecided;

  private boolean bypassedStall;

  Checkout(
      ConnectionPermits permits,
      AdmissionPlan plan,
      Workload workload,
      @Nullable Permit permit,
      @Nullable Origin origin) {
    this.permits = permits;
    this.origin = origin;
    PoolReserve reserve = plan.calculator().reserve();
    this.hold = reserve == null ? null : new Hold(reserve);
    PLACE.lazySet(this, new Place(plan, workload, permit, true));
  }

  /** Called when the pool has lent it a connection. */
  void began() {
    if (since == 0) { // A JTA transaction may come back for the same one.
      since = permits.queues.clock().nanoTime();
    }
  }

  /** Counts its wait for a connection of a full pool, whether or not one came. */
  void waitedForPool(long nanos) {
    waitedForPool = nanos;
    Place present = place;
    if (present != null) {
      usage().waited(null, present.plan.queue().name(), present.workload, nanos);
    }
  }

  /** Has {@link Origins} hear whether it ends up pinned in a queue. */
  void learnFromOutcome() {
    undecided = origin != null;
  }

  /** Notes that it was let past a limit that had stalled. */
  void bypassedStall() {
    bypassedStall = true;
  }

  // A statement that is routed to a queue other than the default takes its connection along.

  /** Returns false, and stays where it is, if one of the queue's limits on connections is full. */
  public boolean tryJoin(Route route, Workload workload) {
    Place present = place;
    if (present == null
        || (present.plan.route().queue().limits() == route.queue().limits()
            && present.workload.isManaged())) {
      return true;
    }
    AdmissionPlan plan = permits.attached.plan(route, workload.tenant());
    Permit permit = plan.demand().isEmpty() ? null : permits.tryAcquire(plan, workload);
    boolean joins = permit != null || plan.demand().isEmpty();
    if (joins) {
      replace(new Place(plan, workload, permit, true));
    }
    return joins;
  }

  /** For a connection that is pinned. */
  public void forceJoin(Route route, Workload workload) {
    replace(counted(permits.attached.plan(route, workload.tenant()), workload, true));
  }

  /**
   * For a connection that has been given back, and is to wait. If it is refused, it will be counted
   * where it was.
   *
   * @return the wait, whose permit is for {@link #joined}
   */
  public Wait leaveQueue(
      Route route, AdmissionRequest request, WaitingConnections source, int timeoutSeconds) {
    Place present = place;
    if (present != null) {
      replace(new Place(present.plan, present.workload, null, false));
    }
    AdmissionPlan plan = permits.detached.plan(route, request.workload().tenant());
    return new Wait(permits.queues, permits.detached, source, request, plan, timeoutSeconds);
  }

  public void joined(AdmissionPlan plan, Workload workload, Permit permit) {
    replace(new Place(plan, workload, permit, false));
  }

  /**
   * Notes that such a statement found the connection pinned, so that it could not have waited
   * without it.
   */
  public void pinnedIn(ResourceQueue queue) {
    Place present = place;
    if (undecided && present != null && present.permit != null) {
      undecided = false;
      permits.origins.pinned(
          requireNonNull(origin), queue.name(), permits.queues.clock().nanoTime());
    }
  }

  // Its connection.

  void givenBack() {
    Place present = place;
    if (present != null) {
      replace(counted(permits.detached.replan(present.plan), present.workload, false));
    }
  }

  /** Whether, with a connection, it counts among slow queues and is held to their limit. */
  public boolean isInSlowQueue() {
    Place present = place;
    if (present == null || !present.workload.isManaged()) {
      return false;
    }
    AdmissionPlan plan = permits.attached.replan(present.plan);
    return plan.enforced() && plan.demand().charge(permits.pool.slowQueues()) > 0;
  }

  void borrowedAgain() {
    Place present = place;
    if (present != null) {
      replace(counted(permits.attached.replan(present.plan), present.workload, true));
    }
  }

  /**
   * Counts it as the settings now say, so that a new limit knows of the connections that are held.
   */
  public void recount() {
    Place present = place;
    if (present != null && present.attached && permits.attached.isOutdated(present.plan)) {
      Place next = counted(permits.attached.replan(present.plan), present.workload, true);
      (PLACE.compareAndSet(this, present, next) ? present : next).release();
    }
  }

  /** The housekeeper's visit. */
  public void tick(long now) {
    recount();
    Place present = place;
    if (present != null && present.plan.run() != null) {
      present.plan.autopilot().sawRunning(null, present.plan.run(), since, now);
    }
  }

  /** May be called again. */
  void end() {
    Place last = PLACE.getAndSet(this, null);
    if (last == null) {
      return;
    }
    long held = since == 0 ? 0 : permits.queues.clock().nanoTime() - since;
    last.finish(held);
    if (held > 0) {
      usage().heldConnection(last.plan.queue().name(), last.workload, held);
    }
    if (undecided) {
      permits.origins.notPinned(requireNonNull(origin));
    }
    Autopilot autopilot = last.plan.calculator().autopilot();
    if (autopilot != null && hold != null && since != 0) {
      autopilot.ended(hold, origin == null ? null : origin::hash, permits.queues.clock(), since);
    }
    if (bypassedStall) {
      permits.request(last.workload).runs().latencies().record(held);
    }
  }

  private Usage usage() {
    return permits.queues.monitor().usage();
  }

  private Place counted(AdmissionPlan plan, Workload workload, boolean attached) {
    return new Place(plan, workload, workload.isManaged() ? permits.force(plan) : null, attached);
  }

  private void replace(Place next) {
    Place before = PLACE.getAndUpdate(this, present -> present == null ? null : next);
    (before == null ? next : before).release();
  }

  // Looking.

  boolean isCounted() {
    Place present = place;
    return present != null && present.permit != null;
  }

  /** Null once it has ended. */
  public @Nullable Route route() {
    Place present = place;
    return present == null ? null : present.plan.route();
  }

  /** Null unless autopilot admitted it as a run, for its origin. */
  public @Nullable Run run() {
    Place present = place;
    return present == null ? null : present.plan.run();
  }

  public @Nullable Hold hold() {
    return hold;
  }

  /** The nanoseconds for which it waited for a full pool. */
  public long waitedForPool() {
    return waitedForPool;
  }

  /** Its row while it waits for the pool, or null once it has ended. */
  @Nullable Activity waiting(long age) {
    Place present = place;
    return present == null
        ? null
        : new Activity(
            Activity.Status.WAITING,
            present.plan.route(),
            permits.pool.limit(),
            false,
            age,
            present.workload,
            thread,
            Activity.CHECKOUT,
            null);
  }

  /** The thread that made it. */
  Thread thread() {
    return thread;
  }

  /** The row for its connection, or null once it has ended. */
  public @Nullable HeldConnection held(
      long now,
      Thread user,
      HeldConnection.State state,
      long idle,
      @Nullable String pinnedBy,
      @Nullable Shape sql) {
    Place present = place;
    return present == null
        ? null
        : new HeldConnection(
            this,
            present.plan.route().queue(),
            present.workload,
            () -> origin == null ? present.workload.tag() : origin.shown(),
            user,
            state,
            Math.max(0, now - since),
            idle,
            pinnedBy,
            sql);
  }
}
