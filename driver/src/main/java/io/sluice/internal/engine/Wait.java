package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Refusal.Reason;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.admission.Standing;
import io.sluice.internal.admission.Ticket;
import io.sluice.internal.config.Mode;
import io.sluice.internal.dialect.Blocking;
import io.sluice.internal.routing.Pace;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A statement's time in the queue, spent on its own thread. That thread keeps its own deadlines and
 * asks its own connections about locks, so waiters cost the timer nothing.
 */
final class Wait implements Runnable {
  private static final long NEVER = Long.MAX_VALUE;
  private static final int YIELDS = 16;
  private static final long YIELD_NANOS = 10_000_000;

  final AtomicBoolean inCrowd = new AtomicBoolean();
  final boolean holdsLocks;
  final int priority;

  /** When the statement first waited. */
  final long since;

  private final Execution execution;
  private final ConnectionSource source;
  private final Scheduler scheduler;
  private final Holdings holdings;

  /** Null if nobody can be waiting for what the statement holds. */
  private final @Nullable Deadlock deadlock;

  private final boolean forCost;
  private Placement placement;
  private volatile @Nullable Claim claim;
  private @Nullable Scope scope;
  private volatile @Nullable String evicted;

  /** Any lock that the thread blocks on can swallow an unpark, so a wake-up is also noted here. */
  private volatile boolean woken;

  // Times since the wait began.
  private long nextShareCheck;
  private long nextPoolCheck;
  private long lacksConnectionSince = NEVER;

  Wait(Execution execution, Placement placement) {
    this(execution, placement, false);
  }

  /** With {@code forCost}, it waits only for a connection on which to ask the cost. */
  Wait(Execution execution, Placement placement, boolean forCost) {
    Wait earlier = execution.wait;
    this.since = earlier == null ? System.nanoTime() : earlier.since;
    this.execution = execution;
    this.placement = placement;
    this.forCost = forCost;
    this.source = execution.session.source;
    this.scheduler = source.engine.scheduler;
    this.holdings = new Holdings(execution);
    this.deadlock = holdings.mayBlock() && !forCost ? new Deadlock(source.engine, holdings) : null;
    this.holdsLocks = holdings.includeLocks();
    this.priority = placement.route().priority();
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
    execution.wait = this;
    long began = System.nanoTime();
    Flight.Span span = null;
    boolean started = false;
    try {
      span = Flight.waiting(execution, placement, this);
      if (keepsAConnection()) {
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
          return forCost ? scheduler.force(demand()) : Trial.admit(execution, placement);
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
      source.engine.monitor().waited(placement.queue().name(), System.nanoTime() - began);
      if (span != null) {
        span.finish(started);
      }
    }
    if (claim().wasRescued()) {
      source.engine.lastRescue = System.nanoTime();
    }
    return mine;
  }

  /** Asks for what the placement needs, of this JVM or of the cluster. */
  private Claim open() throws SQLException {
    Standing standing = standing();
    scope = scope();
    Claim opened =
        scope == null
            ? LocalClaim.of(scheduler, demand(), standing, this)
            : new SharedClaim(execution, scope, demand(), standing, since);
    claim = opened;
    throwIfFull(opened);
    return opened;
  }

  private void throwIfFull(Claim mine) throws SQLException {
    Limit room = mine.refusedBy();
    if (room != null) {
      throw refusal(Reason.FULL, "it is full", mine.refusedFor(), room);
    }
  }

  private @Nullable Scope scope() {
    return forCost ? null : Scope.of(placement, source.database);
  }

  private Claim claim() {
    return requireNonNull(claim);
  }

  /** One that holds a connection and lacks only a second would wait just so without Sluice. */
  private boolean keepsAConnection() {
    return execution.session.link.borrowed() != null
        || (holdings.includeLentConnection() && lacking() != source.poolLimit);
  }

  /**
   * A quick statement that needs a pooled connection, or any short one under autopilot, lets other
   * threads run before it joins the line. Once a line of such statements has formed, each one parks
   * and is woken, which can cost as much as it does to run; this lets the line drain. Nobody who is
   * in the line is passed.
   */
  @SuppressWarnings("ThreadPriorityCheck") // Nothing but speed depends on the yield.
  private @Nullable Ticket stepAside() {
    boolean quick =
        placement.tariff().router().settings().autopilot()
            ? placement.pace() == Pace.SHORT
            : execution.session.link.borrowed() == null
                && execution.sql.shape().history(execution.batch).isAlwaysInstant();
    if (!quick || holdings.mayBlock() || scope() != null) {
      return null;
    }
    Ticket granted = null;
    for (int i = 0; granted == null && i < YIELDS && System.nanoTime() - since < YIELD_NANOS; i++) {
      Thread.yield();
      granted = scheduler.tryAdmit(demand());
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
    int seconds = execution.work.timeoutSeconds();
    return seconds > 0 ? TimeUnit.SECONDS.toNanos(seconds) : NEVER;
  }

  /** The limit that the statement waits for now, if any. */
  @Nullable Limit lacking() {
    Claim mine = claim;
    return mine == null ? null : mine.lacking();
  }

  /** Does what is due after this long a wait, and returns how long to sleep. */
  long attend(long waited) throws SQLException {
    checkNotAbandoned();
    if (placement.isOutdated(execution) || asksForASecondConnection()) {
      reroute();
    }
    if (!placement.isEnforced()) {
      return 0;
    }
    if (evicted != null) {
      throw refusal(Reason.FULL, evicted, lacking(), null);
    }
    long queueTimeout = placement.queue().queueTimeout();
    if (waited >= queryTimeout()) {
      throw refusal(Reason.STATEMENT_TIMEOUT, "the query timeout ran out", lacking(), null);
    }
    if (waited >= queueTimeout) {
      throw refusal(Reason.QUEUE_TIMEOUT, "queue_timeout ran out", lacking(), null);
    }
    if (waited >= nextShareCheck) {
      claim().markOverdue();
      nextShareCheck = waited + queueTimeout / 16;
    }
    long due = Math.min(Math.min(queryTimeout(), queueTimeout), nextShareCheck);
    if (source instanceof PooledSource pool && execution.session.link.borrowed() == null) {
      due = Math.min(due, checkPoolTimeout(pool, waited));
    }
    if (deadlock != null) {
      long patience = placement.tariff().router().settings().deadlockTimeout();
      if (deadlock.askIfDue(waited, patience)) {
        amend();
      }
      due = Math.min(due, deadlock.fallBack(claim(), waited, patience));
    }
    return due - waited;
  }

  /** Whether another thread of the same lazy connection has borrowed since the wait began. */
  private boolean asksForASecondConnection() {
    return execution.session.link.borrowed() != null
        && !placement.demand().physical().limits().isEmpty();
  }

  private void checkNotAbandoned() throws SQLException {
    String why;
    if (execution.watch() != null) {
      why = "the statement was cancelled";
    } else if (execution.work.wasClosed() || execution.session.isClosed()) {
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
    if (!forCost) {
      execution.placement = moved;
    }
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

  /** Gives up once the statement has lacked only a connection for the pool's own timeout. */
  private long checkPoolTimeout(PooledSource pool, long waited) throws SQLException {
    long timeout = pool.timeoutNanos();
    if (timeout == NEVER) {
      return NEVER;
    }
    if (waited >= nextPoolCheck) {
      Limit lacking = lacking();
      if (lacking != pool.poolLimit) {
        claim().enterRooms(); // It was not counted if it lacked only a connection when it came.
        throwIfFull(claim());
      }
      lacksConnectionSince =
          lacking == pool.poolLimit ? Math.min(lacksConnectionSince, waited) : NEVER;
      if (waited - lacksConnectionSince >= timeout) {
        throw refusal(Reason.QUEUE_TIMEOUT, "the pool's timeout ran out", lacking, null);
      }
      if (waited - lacksConnectionSince >= timeout / 2) {
        claim().markOverdue();
      }
      nextPoolCheck = waited + timeout / 4;
    }
    return nextPoolCheck;
  }

  private void amend() {
    claim().amend(demand(), standing());
  }

  private Standing standing() {
    return holdings.standing(deadlock == null ? Blocking.NO : deadlock.blocking());
  }

  private Demand demand() {
    return forCost ? placement.demand().physical() : placement.demand();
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
