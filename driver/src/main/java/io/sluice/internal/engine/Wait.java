package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Refusal.Reason;
import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.LocalPermit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.Mode;
import io.sluice.internal.routing.LatencyClass;
import io.sluice.internal.routing.Router;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A statement's time in the queue, spent on its own thread. That thread keeps its own deadlines and
 * asks its own connections about locks, so the timer does not wake it.
 *
 * <p>A statement joins the queue holding its connection. If it does have to wait, it gives the
 * connection back where that is safe, and from then on asks for one with the rest of its demand.
 */
final class Wait implements Runnable {
  private static final long NEVER = Long.MAX_VALUE;
  private static final int YIELDS = 16;
  private static final long YIELD_NANOS = 10_000_000;

  /** After this long, a statement no longer ranks low because of its kind alone. */
  private static final long AGING_NANOS = 2_000_000_000;

  final AtomicBoolean inCrowd = new AtomicBoolean();
  final boolean holdsLocks;
  final int priority;

  /** The connections of its source that it keeps from others, unless it gives its own back. */
  final int connections;

  /** When the statement first waited. */
  final long since;

  private final Execution execution;
  private final ConnectionSource source;
  private final Scheduler scheduler;
  private final DeadlockAvoidance deadlocks;
  private final long queryTimeout;

  private AdmissionPlan plan;
  private volatile @Nullable Acquisition acquisition;
  private @Nullable ClusterScope scope;
  private volatile @Nullable String evicted;

  /** Any lock that the thread blocks on can swallow an unpark, so a wake-up is also noted here. */
  private volatile boolean woken;

  /** Null unless it has given its connection back. */
  private @Nullable PoolTimeout poolTimeout;

  private boolean asksForConnection;
  private boolean aged;
  private volatile long queued;

  /** A time since the wait began. */
  private long nextShareCheck;

  Wait(Execution execution, AdmissionPlan plan) {
    this.since = System.nanoTime();
    this.execution = execution;
    int seconds = execution.work().timeoutSeconds();
    this.queryTimeout = seconds > 0 ? TimeUnit.SECONDS.toNanos(seconds) : NEVER;
    this.plan = plan;
    this.source = execution.session.source;
    this.scheduler = source.engine.scheduler;
    this.deadlocks = new DeadlockAvoidance(execution);
    this.holdsLocks = deadlocks.holdsLocks();
    this.priority = plan.route().priority();
    this.connections =
        source.poolLimit == null ? 1 : Math.max(1, ThreadSessions.connectionsFrom(source));
  }

  /** Returns a held permit. If it throws, the statement holds nothing. */
  LocalPermit await() throws SQLException {
    LocalPermit early = spinBeforeParking();
    if (early != null) {
      return early;
    }
    LocalPermit mine = open().advance();
    if (mine != null) {
      return mine;
    }
    long began = System.nanoTime();
    JfrEvents.Span span = null;
    boolean started = false;
    try {
      span = JfrEvents.waiting(execution, plan, this);
      giveBackConnection();
      execution.wait = this;
      if (!asksForConnection) {
        source.crowd.join(this);
      }
      source.limitHeldConnections();
      nextShareCheck = plan.queue().queueTimeout() / 2;
      while ((mine = acquisition().advance()) == null) {
        woken = false;
        long sleep = checkDeadlines(System.nanoTime() - since);
        if (!plan.isEnforced()) {
          acquisition().abandon();
          started = true;
          return DryRun.admit(execution, plan);
        }
        LockSupport.parkNanos(this, woken ? 0 : Math.min(sleep, acquisition().untilDue()));
      }
      checkNotAbandoned();
      started = true;
    } catch (Throwable e) {
      acquisition().abandon();
      throw e;
    } finally {
      source.crowd.leave(this);
      ended();
      source.engine.monitor().waited(plan.queue().name(), System.nanoTime() - began);
      if (span != null) {
        span.finish(started);
      }
    }
    if (acquisition().bypassedStall()) {
      deadlocks.passed();
    }
    return mine;
  }

  private void giveBackConnection() {
    if (source instanceof PooledSource pool) {
      execution.work().giveBackConnection();
      if (isDetached()) {
        poolTimeout = new PoolTimeout(pool, System.nanoTime() - since, false);
        amend();
      }
    }
  }

  private boolean isDetached() {
    return execution.session.holder.attached() == null;
  }

  private void ended() {
    long waited = System.nanoTime() - since;
    if (poolTimeout != null) {
      poolTimeout.granted(waited);
    }
    queued = lessTimeForPool(waited);
  }

  /** A wait for the pool does not count against {@code setQueryTimeout}. */
  private long lessTimeForPool(long waited) {
    return poolTimeout == null ? waited : waited - poolTimeout.total();
  }

  /** Once the wait has ended, the nanoseconds of it that count against the query timeout. */
  long queued() {
    return queued;
  }

  long usedOfPoolTimeout() {
    return poolTimeout == null ? 0 : poolTimeout.used();
  }

  /** Asks for what the plan needs, of this JVM or of the cluster. */
  private Acquisition open() throws SQLException {
    BypassPolicy bypass = deadlocks.bypass();
    scope = scope();
    Acquisition opened =
        scope == null
            ? LocalAcquisition.of(scheduler, demand(), bypass, this)
            : new ClusterAcquisition(execution, scope, demand(), bypass, since);
    acquisition = opened;
    Limit room = opened.refusedBy();
    if (room != null) {
      throw refusal(Reason.FULL, "it is full", opened.refusedFor(), room);
    }
    return opened;
  }

  private @Nullable ClusterScope scope() {
    return ClusterScope.of(plan, source.database);
  }

  private Acquisition acquisition() {
    return requireNonNull(acquisition);
  }

  /** A quick statement above a pool, or any short one under autopilot, yields before it waits. */
  private @Nullable LocalPermit spinBeforeParking() {
    boolean quick =
        plan.calculator().router().settings().autopilot()
            ? plan.latencyClass() == LatencyClass.SHORT
            : source.poolLimit != null
                && execution.sql.stats().latencies(execution.batch).isAlwaysInstant();
    return quick && !deadlocks.mayBlock() && scope() == null
        ? yieldUntilAdmitted(scheduler, demand())
        : null;
  }

  /**
   * Lets other threads run, and tries again, a few times. Once a line of quick work has formed,
   * each waiter parks and is woken, which can cost as much as the work does; this lets the line
   * drain. Nobody who is in the line is passed.
   */
  @SuppressWarnings("ThreadPriorityCheck") // Nothing but speed depends on the yield.
  static @Nullable LocalPermit yieldUntilAdmitted(Scheduler scheduler, Demand demand) {
    long start = System.nanoTime();
    LocalPermit granted = null;
    for (int i = 0; granted == null && i < YIELDS && System.nanoTime() - start < YIELD_NANOS; i++) {
      Thread.yield();
      granted = scheduler.tryAdmit(demand);
    }
    return granted;
  }

  /** The grant. */
  @Override
  public void run() {
    if (Thread.currentThread() != execution.thread) {
      LockSupport.unpark(execution.thread);
    }
  }

  /** Refuses the statement, to free the connection that it holds. */
  void evict(String why) {
    evicted = why;
    wake();
  }

  /** Makes the thread look again at why it waits. */
  void wake() {
    woken = true;
    LockSupport.unpark(execution.thread);
  }

  /** The value of {@code setQueryTimeout} in nanoseconds, or the greatest long for none. */
  long queryTimeout() {
    return queryTimeout;
  }

  /** The limit that the statement waits for now, if any. */
  @Nullable Limit blockedOn() {
    Acquisition mine = acquisition;
    return mine == null ? null : mine.blockedOn();
  }

  /** Does what is due after this long a wait, and returns how long to sleep. */
  long checkDeadlines(long waited) throws SQLException {
    checkNotAbandoned();
    if (plan.isOutdated(execution)) {
      reroute();
    } else if (asksForConnection != isDetached()) {
      amend(); // Another thread of the same connection has borrowed again.
    }
    if (!plan.isEnforced()) {
      return 0;
    }
    if (evicted != null) {
      throw refusal(Reason.FULL, evicted, blockedOn(), null);
    }
    long due = Math.min(checkPoolTimeout(waited), checkAge(waited));
    long queueTimeout = plan.queue().queueTimeout();
    long queryTimeLeft = queryTimeout() - lessTimeForPool(waited);
    if (queryTimeLeft <= 0) {
      throw refusal(Reason.STATEMENT_TIMEOUT, "the query timeout ran out", blockedOn(), null);
    }
    if (waited >= queueTimeout) {
      throw refusal(Reason.QUEUE_TIMEOUT, "queue_timeout ran out", blockedOn(), null);
    }
    if (waited >= nextShareCheck) {
      acquisition().markOverdue();
      nextShareCheck = waited + queueTimeout / 16;
    }
    due = Math.min(due, Math.min(queueTimeout, nextShareCheck));
    long deadlockTimeout = plan.calculator().router().settings().deadlockTimeout();
    due =
        Math.min(
            due,
            deadlocks.checkDeadlines(
                acquisition(), this::amend, waited, deadlockTimeout, queueTimeout));
    return Math.min(due - waited, queryTimeLeft);
  }

  private void checkNotAbandoned() throws SQLException {
    String why;
    if (execution.watch() != null) {
      why = "the statement was cancelled";
    } else if (execution.work().wasClosed() || execution.session.isClosed()) {
      why = "the statement or its connection was closed";
    } else if (execution.thread.isInterrupted()) {
      why = "the thread was interrupted";
    } else {
      return;
    }
    throw refusal(Reason.CANCELLED, why, blockedOn(), null);
  }

  private void reroute() throws SQLException {
    AdmissionPlan moved = plan.renewed(execution);
    if (moved.queue().mode() == Mode.ENFORCE) {
      Errors.throwIfAny(AdmissionPlan.objection(moved.route()));
      Errors.throwIfAny(moved.overCost());
    }
    boolean sameQueue = moved.queue().name().equals(plan.queue().name());
    plan = moved;
    execution.plan = moved;
    nextShareCheck = moved.queue().queueTimeout() / 2;
    if (!moved.isEnforced()) {
      return;
    }
    if (Objects.equals(scope, scope()) && (scope == null || sameQueue)) {
      amend();
    } else {
      acquisition().abandon();
      open();
    }
  }

  /**
   * Gives up once the statement has lacked only a connection for the pool's own timeout. Returns
   * when to look again.
   */
  private long checkPoolTimeout(long waited) throws SQLException {
    PoolTimeout timeout = poolTimeout;
    if (timeout == null) {
      return NEVER;
    }
    timeout.check(
        waited, blockedOn() == source.poolLimit, acquisition(), plan.queue().name(), NEVER);
    return waited + Math.min(timeout.untilNextCheck(), PoolTimeout.interval(queryTimeout()));
  }

  /** Keeps the low priority of its kind from starving it. Returns when to look again. */
  private long checkAge(long waited) {
    if (aged || Router.agedPriority(plan.route()) == plan.route().priority()) {
      return NEVER;
    } else if (waited < AGING_NANOS) {
      return AGING_NANOS;
    }
    aged = true;
    amend();
    return NEVER;
  }

  private void amend() {
    asksForConnection = isDetached();
    acquisition().amend(demand(), deadlocks.bypass());
  }

  private Demand demand() {
    Demand demand = plan.demand();
    demand = aged ? demand.withPriority(Router.agedPriority(plan.route())) : demand;
    return asksForConnection ? demand.plus(requireNonNull(source.poolLimit), 1) : demand;
  }

  private SQLException refusal(
      Reason reason, @Nullable String why, @Nullable Limit blockedOn, @Nullable Limit room) {
    return Errors.leftQueue(
        reason,
        plan.route().queue(),
        requireNonNull(why),
        blockedOn,
        room,
        System.nanoTime() - since);
  }
}
