package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Refusal.Reason;
import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.LocalPermit;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.Settings;
import io.sluice.internal.dialect.SessionOverrides;
import io.sluice.internal.routing.DemandCalculator;
import io.sluice.internal.routing.RecentLatencies;
import io.sluice.internal.routing.ResourceEstimate;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.Trait;
import io.sluice.internal.sql.Values;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One statement's way through: route, admit, run, release.
 *
 * <p>Its thread calls {@link #admit}, {@link #start}, the driver, and {@link #succeeded}; if any of
 * them throws, it calls {@link #failed}. Other threads and the timer only read {@link #phase},
 * whose writes publish the other fields, and act through the {@link CancelRequest}.
 */
public final class Execution {
  /** How far a statement has come. */
  public enum Phase {
    ADMITTING,
    RUNNING,
    STREAMING,
    ENDED
  }

  private static final int TIMED_ONE_IN = 16;

  final Session session;
  final ParsedSql<ShapeStats> sql;
  final boolean batch;
  final Workload workload = Workload.current();
  final Thread thread = Thread.currentThread();

  /** Null until the statement starts: a volatile write costs time, and null is written for free. */
  private volatile @Nullable Phase phase;

  /**
   * Null once it streams. The statement leads to its connection, which could otherwise never be
   * collected and closed after the application has dropped it.
   */
  private @Nullable StatementHandle work;

  /** The driver's statement, once it has started. */
  private @Nullable Statement running;

  /** Null for a statement that is not queued. */
  @Nullable AdmissionPlan plan;

  @Nullable LocalPermit permit;
  @Nullable StreamingPermit stream;
  @Nullable DryRun dryRun;

  /** Null unless it counts across a cluster. */
  @Nullable ClusterPermit slot;

  /** 0 for a run that is not timed, until the timer finds it still going. */
  long startedAt;

  private boolean timed = true;

  /** What is known of the statement's waits, if it had any. */
  volatile @Nullable Wait wait;

  /** Present once something wants the statement stopped. */
  private volatile @Nullable CancelRequest watch;

  private SessionOverrides overrides = SessionOverrides.NONE;

  Execution(Session session, ParsedSql<ShapeStats> sql, StatementHandle work, boolean batch) {
    this.session = session;
    this.sql = sql;
    this.work = work;
    this.batch = batch;
  }

  StatementHandle work() {
    return requireNonNull(work);
  }

  boolean isExecuting(StatementHandle statement) {
    return work == statement;
  }

  Statement running() {
    return requireNonNull(running);
  }

  /** The driver's statement, or null if the driver has not been given this execution. */
  @Nullable Statement started() {
    return phase == null ? null : running;
  }

  public Phase phase() {
    Phase now = phase;
    return now == null ? Phase.ADMITTING : now;
  }

  /** The limit that the statement waits for, or null if it does not wait. */
  public @Nullable Limit waitingFor() {
    Wait current = wait;
    return current == null ? null : current.blockedOn();
  }

  /** Returns once the statement may start and its session has a real connection. */
  public void admit() throws SQLException {
    if (session.runsPoolsOwnSql(true)) {
      return;
    }
    DemandCalculator calculator = session.source.calculator();
    AdmissionPlan known = CachedPlan.find(this, calculator);
    if (known == null) {
      routeAndAdmit(calculator);
    } else {
      plan = known;
      timed = isWorthTiming(known);
      permit = session.source.engine.scheduler.tryAdmit(known.demand());
      if (permit == null) {
        await(known);
      }
    }
  }

  /**
   * Two readings of the clock take as long as all else that Sluice does for a quick statement. A
   * shape that is always instant is timed now and then, unless something depends on its time.
   */
  private boolean isWorthTiming(AdmissionPlan placed) {
    return !sql.stats().latencies(false).isAlwaysInstant()
        || placed.queue().statementTimeout() != Settings.NONE
        || session.transaction.holdsLocks()
        || Monitor.runsReported
        || ThreadLocalRandom.current().nextInt(TIMED_ONE_IN) == 0;
  }

  private void routeAndAdmit(DemandCalculator calculator) throws SQLException {
    Route route = workload.isManaged() ? route(calculator) : null;
    Mode mode = route == null ? Mode.OFF : route.queue().settings().mode();
    if (route == null || mode == Mode.OFF) {
      return;
    }
    SQLException objection = mode == Mode.ENFORCE ? AdmissionPlan.objection(route) : null;
    if (objection != null) {
      refuse(objection);
    } else if (route.queued()) {
      admit(calculator, route, mode == Mode.ENFORCE);
    } else if (mode == Mode.OBSERVE) {
      DryRun.passBy(this, route);
    }
  }

  private void admit(DemandCalculator calculator, Route route, boolean enforced)
      throws SQLException {
    if (sql.hints().priority() != Values.UNSET
        && enforced
        && sql.stats().shape().has(Trait.INSERT_VALUES)) {
      work().warn("INSERT ... VALUES does not take a query_priority, so the hint is ignored");
    }
    double cost =
        route.queue().settings().asksCost() ? new CostEstimator(this, route).ask() : Double.NaN;
    AdmissionPlan placed = AdmissionPlan.of(this, calculator, route, cost);
    plan = placed;
    if (!enforced) {
      permit = DryRun.admit(this, placed);
      return;
    }
    SQLException overCost = placed.overCost();
    if (overCost != null) {
      refuse(overCost);
      return;
    }
    calculator.arrived(placed.latencyClass());
    if (ClusterScope.of(placed, session.source.database) == null) {
      CachedPlan.keep(this, placed);
      permit = session.source.engine.scheduler.tryAdmit(placed.demand());
    }
    if (permit == null) {
      await(placed);
    }
  }

  /** Throws, unless the statement is a pool's own. */
  private void refuse(SQLException refusal) throws SQLException {
    if (!leavesQueueAsPoolsOwn()) {
      throw refusal;
    }
  }

  private void await(AdmissionPlan placed) throws SQLException {
    if (leavesQueueAsPoolsOwn()) {
      return;
    }
    Wait waiting = new Wait(this, placed);
    LocalPermit granted = waiting.await();
    LocalPermit place = session.source.engine.scheduler.splitPhysical(granted);
    permit = granted;
    session.holder.attach(place, waiting.usedOfPoolTimeout());
  }

  /** Takes a pool's validation or init SQL out of the queue, and tells whether this is such. */
  private boolean leavesQueueAsPoolsOwn() {
    boolean poolsOwn = session.runsPoolsOwnSql(false);
    if (poolsOwn) {
      plan = null;
    }
    return poolsOwn;
  }

  Route route(DemandCalculator calculator) {
    return calculator.router().route(sql, session.sessionSettings(), workload);
  }

  /** Called just before the driver's {@code execute}. */
  public void start(Statement real) throws SQLException {
    running = real;
    session.awaitCancel();
    session.questions.beforeStatement(this);
    AdmissionPlan placed = plan;
    if (placed != null) {
      ResourceEstimate needs = placed.needs();
      if (needs.hasOverrides() && placed.isEnforced()) {
        overrides = session.questions.applyOverrides(this, needs.memory(), needs.parallelism());
      }
      startedAt = timed || wait != null ? System.nanoTime() : 0;
    }
    phase = Phase.RUNNING;
    // A cancel that came before the line above did not go to the driver, which would forget it.
    if (watch != null) {
      phase = null;
      throw Errors.refusal(Reason.CANCELLED, queueName(), "the statement was cancelled");
    }
    if (wait != null && work().timeoutSeconds() > 0) {
      Housekeeper.wake();
    }
  }

  /**
   * Ends the statement, unless the database is still producing {@code rows}.
   *
   * @return the stream that then holds the slot
   */
  public @Nullable StreamingPermit succeeded(@Nullable ResultSet rows) throws SQLException {
    boolean streams =
        rows != null
            && permit != null
            && session.dialect().streams(running(), rows, session.transaction.autoCommit());
    if (streams) {
      stream = new StreamingPermit(this, rows);
      work = null;
      session.keep(this); // Before the phase lets another thread end it.
    }
    phase = streams ? Phase.STREAMING : Phase.ENDED;
    session.awaitCancel();
    removeOverrides(true);
    session.ran(sql.stats().shape(), true);
    if (!streams) {
      release(true);
    } else if (session.isClosed()) {
      endStream(); // Whoever closed it saw no stream yet.
    }
    return stream;
  }

  /** Ends the statement, and returns the exception to throw in place of the driver's, if any. */
  public @Nullable SQLException failed(Throwable failure) {
    boolean started = phase != null;
    phase = Phase.ENDED;
    try {
      session.awaitCancel();
      removeOverrides(false);
    } catch (SQLException | RuntimeException e) {
      failure.addSuppressed(e);
    } finally {
      if (started) {
        session.ran(sql.stats().shape(), false);
      } else {
        startedAt = 0;
      }
      release(false);
    }
    CancelRequest stopped = watch;
    SQLException instead = started && stopped != null ? stopped.explain(failure) : null;
    session.source.engine.monitor().failed(this, started ? instead : failure);
    return instead;
  }

  private void removeOverrides(boolean succeeded) throws SQLException {
    SessionOverrides pending = overrides;
    if (pending != SessionOverrides.NONE) {
      overrides = SessionOverrides.NONE;
      pending.finish(succeeded);
    }
  }

  /** Called by the stream, once. */
  void streamEnded(boolean succeeded) {
    phase = Phase.ENDED;
    release(succeeded);
    CancelRequest stopped = watch();
    if (stopped != null) {
      session.source.engine.monitor().failed(this, stopped.refusal());
    }
  }

  void endStream() {
    if (phase == Phase.STREAMING) {
      requireNonNull(stream).end();
    }
  }

  private void release(boolean succeeded) {
    session.forget(this);
    LocalPermit held = permit;
    if (held == null) {
      return;
    }
    Engine engine = session.source.engine;
    long took = startedAt == 0 ? 0 : System.nanoTime() - startedAt;
    // A quick failure says nothing of a shape, nor does a run that waited for a queued lock holder.
    if (took >= RecentLatencies.SHORT_NANOS
        ? !DeadlockAvoidance.waitedForHolder(this, took)
        : succeeded && took > 0) {
      AdmissionPlan placed = requireNonNull(plan);
      placed.calculator().ran(sql.stats(), batch, placed.latencyClass(), startedAt, took);
    }
    engine.scheduler.release(held);
    recount();
    if (Monitor.runsReported) {
      engine.monitor().ended(this, took);
    }
  }

  /** Tells the cluster, if it counts the statement, what the permit holds now. */
  void recount() {
    if (slot != null) {
      slot.follow(this);
    }
  }

  /** Makes a waiting statement look again at its settings, and at whether it was closed. */
  void wake() {
    Wait current = wait;
    if (phase == null && current != null) {
      current.wake();
    }
  }

  /** Ends the wait, or stops the statement or its stream by all means, on the calling thread. */
  public void cancel() throws SQLException {
    stop(CancelRequest.Source.OPERATOR, "the statement was cancelled").interrupt();
  }

  /** Returns the request that stands: the first, unless this one asks for more. */
  CancelRequest stop(CancelRequest.Source source, String why) {
    CancelRequest.LOCK.lock();
    try {
      CancelRequest first = watch;
      if (first == null || (!first.stopsStream() && source != CancelRequest.Source.APPLICATION)) {
        first = new CancelRequest(this, source, why);
        watch = first;
      }
      return first;
    } finally {
      CancelRequest.LOCK.unlock();
      wake();
      Housekeeper.wake();
    }
  }

  /** The request to stop, if one stands. That of the application lapses when rows come. */
  @Nullable CancelRequest watch() {
    CancelRequest request = watch;
    return request == null || (stream != null && !request.stopsStream()) ? null : request;
  }

  String queueName() {
    AdmissionPlan placed = plan;
    return (placed == null ? route(session.source.calculator()) : placed.route()).queue().name();
  }
}
