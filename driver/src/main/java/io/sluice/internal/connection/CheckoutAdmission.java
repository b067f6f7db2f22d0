package io.sluice.internal.connection;

import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.autopilot.PoolReserve;
import io.sluice.internal.autopilot.Run;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.monitor.Activity;
import io.sluice.internal.monitor.Work;
import io.sluice.internal.queueing.AdmissionPlan;
import io.sluice.internal.queueing.AdmissionRequest;
import io.sluice.internal.queueing.Deadline;
import io.sluice.internal.queueing.HeldResources;
import io.sluice.internal.queueing.Planner;
import io.sluice.internal.queueing.QueueSet;
import io.sluice.internal.queueing.Wait;
import io.sluice.internal.runtime.DefaultTags;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Admits the callers of one pool's {@code getConnection}: first against their queue's limits on
 * connections, for which they wait holding nothing, and then in the {@link PoolLine}.
 */
public final class CheckoutAdmission {
  /** What the calling thread has. It is asked only if a limit is full. */
  public interface Caller {
    /** Whether it holds a connection of any pool, and so passes all limits but a pool's size. */
    boolean holdsConnection();

    /** Whether it, or a thread that gave it its task, holds one of this pool. */
    boolean dependsOnThisPool();

    /** As {@link HeldResources#submitterHolds}. */
    @Nullable BooleanSupplier submitterHolds();
  }

  /** A pool that lends more often than this is not being starved by its holders. */
  private static final int CAPTURES_PER_SECOND = 10_000;

  private final QueueSet queues;
  private final PooledSource pool;
  private final Caller caller;
  private final ConnectionPermits permits;
  private final Set<WaitingCheckout> waiting = ConcurrentHashMap.newKeySet();

  /** How many of those wait because of their call site. */
  private final AtomicInteger waitingByCallSite = new AtomicInteger();

  /** A token bucket for call sites. Threads race on it, and only its rough level matters. */
  private int capturesLeft = CAPTURES_PER_SECOND;

  private long lastTick;

  /** The plan of a caller whose workload says nothing. Replaced, by any thread, when outdated. */
  private @Nullable AdmissionPlan usual;

  public CheckoutAdmission(QueueSet queues, Planner planner, PooledSource pool, Caller caller) {
    this.queues = queues;
    this.pool = pool;
    this.caller = caller;
    this.lastTick = queues.clock().nanoTime();
    this.permits = new ConnectionPermits(queues, planner, pool, pool, pool.sessionSettings());
  }

  /** Borrows a connection on the caller's thread, in the caller's turn. */
  public ConnectionHolder checkOut() throws SQLException {
    Workload workload = Workload.current();
    try {
      checkDeadline(workload, null);
      Checkout resumed = pool.enlisted().resume();
      Checkout checkout = resumed != null ? resumed : admit(workload);
      try {
        return hold(pool.checkOut(checkout, workload, caller::dependsOnThisPool), checkout);
      } catch (Throwable e) {
        checkout.end();
        if (!(e instanceof Refusal)) {
          checkDeadline(workload, e);
        }
        throw e;
      }
    } catch (SQLException e) {
      if (e instanceof Refusal refusal) {
        queues
            .monitor()
            .refused(refusal.queue(), Cause.of(refusal.reason()), Activity.CHECKOUT, workload);
      }
      throw e;
    }
  }

  /** {@code failure} is that of a pool which was given no more time than was left. */
  private void checkDeadline(Workload workload, @Nullable Throwable failure) throws SQLException {
    QueueSettings queue = Deadline.left(workload) > 0 ? null : plan(workload).queue();
    if (queue != null && queue.mode() == Mode.ENFORCE) {
      SQLException refusal = Deadline.refusal(queue);
      refusal.initCause(failure);
      throw refusal;
    }
  }

  /**
   * Takes over a connection that was borrowed before the pool was known. If its queue limits
   * connections, it goes back, and the caller takes its turn.
   */
  public ConnectionHolder adopt(Connection lent) throws SQLException {
    Workload workload = Workload.current();
    AdmissionPlan plan = plan(workload);
    if (!plan.demand().isEmpty()) {
      lent.close();
      return checkOut();
    }
    return hold(pool.adopt(lent), new Checkout(permits, plan, workload, null, origin(workload)));
  }

  /** The callers that wait for a queue's limits now. */
  public List<Work> waiting() {
    return List.copyOf(waiting);
  }

  /** The housekeeper's visit. */
  public void tick(long now) {
    double earned = (now - lastTick) / 1e9 * CAPTURES_PER_SECOND;
    capturesLeft = (int) Math.min(CAPTURES_PER_SECOND, capturesLeft + earned);
    lastTick = now;
    waiting.forEach(WaitingCheckout::tick);
  }

  private ConnectionHolder hold(BorrowedConnection borrowed, Checkout checkout) {
    checkout.began();
    return new ConnectionHolder(pool, borrowed, checkout);
  }

  private Checkout admit(Workload workload) throws SQLException {
    Origin origin = origin(workload);
    AdmissionPlan declared = plan(workload);
    if (origin == null
        || !declared.isInDefaultQueue()
        || workload.queue() != null
        || !workload.isManaged()) {
      return admit(declared, workload, origin, false);
    }
    String likely = permits.origins.likelyQueue(origin, queues.clock());
    Checkout checkout =
        likely == null
            ? admit(declared, workload, origin, false)
            : admit(plan(workload.withQueue(likely)), workload, origin, true);
    checkout.learnFromOutcome();
    return checkout;
  }

  private Checkout admit(
      AdmissionPlan ofQueue, Workload workload, @Nullable Origin origin, boolean queueIsLearnt)
      throws SQLException {
    AdmissionPlan plan = ofQueue.with(run(ofQueue, workload, origin));
    boolean byCallSite = (queueIsLearnt || plan.run() != null) && origin instanceof Origin.CallSite;
    if (plan.demand().isEmpty() || !workload.isManaged()) {
      return new Checkout(permits, plan, workload, null, origin);
    }
    Permit permit = tryAdmit(plan, workload);
    if (permit != null) {
      return new Checkout(permits, plan, workload, permit, origin);
    }
    waitingByCallSite.addAndGet(byCallSite ? 1 : 0);
    try {
      return await(plan, workload, origin);
    } finally {
      waitingByCallSite.addAndGet(byCallSite ? -1 : 0);
    }
  }

  /** Null unless autopilot has found that the origin keeps its connections long. */
  private @Nullable Run run(AdmissionPlan plan, Workload workload, @Nullable Origin origin) {
    PoolReserve reserve = plan.calculator().reserve();
    return reserve == null
            || origin == null
            || !workload.isManaged()
            || plan.queue().mode() == Mode.OFF
            || !pool.knowsWhenConnectionsAreFree()
        ? null
        : plan.autopilot().arrive(origin::hash, workload.tenant(), reserve, queues.clock());
  }

  /** Null if the caller may have to wait, as it may whenever Redis decides. */
  private @Nullable Permit tryAdmit(AdmissionPlan plan, Workload workload) {
    Permit permit = plan.enforced() ? queues.admission().tryAcquire(plan) : null;
    if (permit != null) {
      return permit;
    } else if (caller.holdsConnection() || pool.enlisted().isInTransaction()) {
      return permits.force(plan);
    }
    return plan.enforced() ? null : permits.tryAcquire(plan, workload);
  }

  private Checkout await(AdmissionPlan plan, Workload workload, @Nullable Origin origin)
      throws SQLException {
    pool.enlisted().releaseEnded();
    AdmissionRequest request = permits.request(workload);
    Wait wait = new Wait(queues, permits.attached, pool, request, plan, 0);
    var waiter =
        new WaitingCheckout(
            wait, request, HeldResources.none(caller.submitterHolds()), queues.clock());
    waiting.add(waiter);
    try {
      Permit permit = wait.await(waiter);
      Checkout checkout = new Checkout(permits, wait.plan(), workload, permit, origin);
      if (wait.bypassedStall()) {
        checkout.bypassedStall();
      }
      return checkout;
    } finally {
      waiting.remove(waiter);
    }
  }

  /**
   * A call site takes microseconds to capture, so that is done only while over half of the pool is
   * in use. It goes on while any caller waits because of its call site: that wait empties the pool,
   * and callers from the same site would then pass unrecognised.
   */
  private @Nullable Origin origin(Workload workload) {
    String tag = workload.tag();
    if (tag != null && !DefaultTags.contains(tag)) {
      return new Origin.Tag(tag);
    }
    Limit size = pool.limit();
    boolean busy = size.used() > size.configuredCapacity() / 2 && capturesLeft > 0;
    if (busy) {
      capturesLeft--;
    }
    // Made on one line only, since this frame is part of the stack that tells origins apart.
    return busy || waitingByCallSite.get() > 0 ? new Origin.CallSite() : null;
  }

  private AdmissionPlan plan(Workload workload) {
    boolean routed =
        workload.isManaged() && !queues.router().treatsAlike(workload, Workload.unmanaged());
    if (routed) {
      return permits.attached.plan(
          queues.router().routeCheckout(pool.sessionSettings(), workload), workload.tenant());
    }
    AdmissionPlan known = usual;
    if (known == null || permits.attached.isOutdated(known)) {
      known =
          permits.attached.plan(
              queues.router().routeCheckout(pool.sessionSettings(), Workload.unmanaged()), null);
      usual = known;
    }
    return known.forTenant(workload.tenant());
  }
}
