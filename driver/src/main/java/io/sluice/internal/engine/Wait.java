package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Refusal.Reason;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.admission.Standing;
import io.sluice.internal.admission.Ticket;
import io.sluice.internal.config.Mode;
import io.sluice.internal.routing.Pace;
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

  private Placement placement;
  private volatile @Nullable Claim claim;
  private @Nullable Scope scope;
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

  Wait(Execution execution, Placement placement) {
    this.since = System.nanoTime();
    this.execution = execution;
    int seconds = execution.work().timeoutSeconds();
    this.queryTimeout = seconds > 0 ? TimeUnit.SECONDS.toNanos(seconds) : NEVER;
    this.placement = placement;
    this.source = execution.session.source;
    this.scheduler = source.engine.scheduler;
    this.deadlocks = new DeadlockAvoidance(execution);
    this.holdsLocks = deadlocks.holdsLocks();
    this.priority = placement.route().priority();
    this.connections =
        source.poolLimit == null ? 1 : Math.max(1, ThreadSessions.connectionsFrom(source));
  }

  /** Returns a held ticket. If it throws, the statement holds nothing. */
  Ticket await() throws SQLException {
    Ticket early = stepAside();
    if (early != null) {
      return early;
    }
    Ticket mine = open().advance();
    if (mine != null) {
      return mine;
    }
    long began = System.nanoTime();
    Flight.Span span = null;
    boolean started = false;
    try {
      span = Flight.waiting(execution, placement, this);
      giveBackConnection();
      execution.wait = this;
      if (!asksForConnection) {
        source.crowd.join(this);
      }
      source.relieveCrowd();
      nextShareCheck = placement.queue().queueTimeout() / 2;
      while ((mine = claim().advance()) == null) {
        woken = false;
        long sleep = attend(System.nanoTime() - since);
        if (!placement.isEnforced()) {
          claim().abandon();
          started = true;
          return Trial.admit(execution, placement);
        }
        LockSupport.parkNanos(this, woken ? 0 : Math.min(sleep, claim().untilDue()));
      }
      checkNotAbandoned();
      started = true;
    } catch (Throwable e) {
      claim().abandon();
      throw e;
    } finally {
      source.crowd.leave(this);
      ended();
      source.engine.monitor().waited(placement.queue().name(), System.nanoTime() - began);
      if (span != null) {
        span.finish(started);
      }
    }
    if (claim().wasRescued()) {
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

  /** Asks for what the placement needs, of this JVM or of the cluster. */
  private Claim open() throws SQLException {
    Standing standing = deadlocks.standing();
    scope = scope();
    Claim opened =
        scope == null
            ? LocalClaim.of(scheduler, demand(), standing, this)
            : new SharedClaim(execution, scope, demand(), standing, since);
    claim = opened;
    Limit room = opened.refusedBy();
    if (room != null) {
      throw refusal(Reason.FULL, "it is full", opened.refusedFor(), room);
    }
    return opened;
  }

  private @Nullable Scope scope() {
    return Scope.of(placement, source.database);
  }

  private Claim claim() {
    return requireNonNull(claim);
  }

  /** A quick statement above a pool, or any short one under autopilot, yields before it waits. */
  private @Nullable Ticket stepAside() {
    boolean quick =
        placement.tariff().router().settings().autopilot()
            ? placement.pace() == Pace.SHORT
            : source.poolLimit != null
                && execution.sql.shape().history(execution.batch).isAlwaysInstant();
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
  static @Nullable Ticket yieldUntilAdmitted(Scheduler scheduler, Demand demand) {
    long start = System.nanoTime();
    Ticket granted = null;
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
  @Nullable Limit lacking() {
    Claim mine = claim;
    return mine == null ? null : mine.lacking();
  }

  /** Does what is due after this long a wait, and returns how long to sleep. */
  long attend(long waited) throws SQLException {
    checkNotAbandoned();
    if (placement.isOutdated(execution)) {
      reroute();
    } else if (asksForConnection != isDetached()) {
      amend(); // Another thread of the same connection has borrowed again.
    }
    if (!placement.isEnforced()) {
      return 0;
    }
    if (evicted != null) {
      throw refusal(Reason.FULL, evicted, lacking(), null);
    }
    long due = Math.min(attendPool(waited), attendAge(waited));
    long queueTimeout = placement.queue().queueTimeout();
    long queryTimeLeft = queryTimeout() - lessTimeForPool(waited);
    if (queryTimeLeft <= 0) {
      throw refusal(Reason.STATEMENT_TIMEOUT, "the query timeout ran out", lacking(), null);
    }
    if (waited >= queueTimeout) {
      throw refusal(Reason.QUEUE_TIMEOUT, "queue_timeout ran out", lacking(), null);
    }
    if (waited >= nextShareCheck) {
      claim().markOverdue();
      nextShareCheck = waited + queueTimeout / 16;
    }
    due = Math.min(due, Math.min(queueTimeout, nextShareCheck));
    long deadlockTimeout = placement.tariff().router().settings().deadlockTimeout();
    due =
        Math.min(
            due, deadlocks.attend(claim(), this::amend, waited, deadlockTimeout, queueTimeout));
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
    throw refusal(Reason.CANCELLED, why, lacking(), null);
  }

  private void reroute() throws SQLException {
    Placement moved = placement.renewed(execution);
    if (moved.queue().mode() == Mode.ENFORCE) {
      Errors.throwIfAny(Placement.objection(moved.route()));
      Errors.throwIfAny(moved.overCost());
    }
    boolean sameQueue = moved.queue().name().equals(placement.queue().name());
    placement = moved;
    execution.placement = moved;
    nextShareCheck = moved.queue().queueTimeout() / 2;
    if (!moved.isEnforced()) {
      return;
    }
    if (Objects.equals(scope, scope()) && (scope == null || sameQueue)) {
      amend();
    } else {
      claim().abandon();
      open();
    }
  }

  /**
   * Gives up once the statement has lacked only a connection for the pool's own timeout. Returns
   * when to look again.
   */
  private long attendPool(long waited) throws SQLException {
    PoolTimeout timeout = poolTimeout;
    if (timeout == null) {
      return NEVER;
    }
    timeout.check(waited, lacking() == source.poolLimit, claim(), placement.queue().name(), NEVER);
    return waited + Math.min(timeout.untilNextCheck(), PoolTimeout.interval(queryTimeout()));
  }

  /** Keeps the low priority of its kind from starving it. Returns when to look again. */
  private long attendAge(long waited) {
    if (aged || Router.agedPriority(placement.route()) == placement.route().priority()) {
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
    claim().amend(demand(), deadlocks.standing());
  }

  private Demand demand() {
    Demand demand = placement.demand();
    demand = aged ? demand.withPriority(Router.agedPriority(placement.route())) : demand;
    return asksForConnection ? demand.plus(requireNonNull(source.poolLimit), 1) : demand;
  }

  private SQLException refusal(
      Reason reason, @Nullable String why, @Nullable Limit lacking, @Nullable Limit room) {
    return Errors.leftQueue(
        reason,
        placement.route().queue(),
        requireNonNull(why),
        lacking,
        room,
        System.nanoTime() - since);
  }
}
