package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Refusal.Reason;
import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Ticket;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.Settings;
import io.sluice.internal.dialect.Handover;
import io.sluice.internal.routing.History;
import io.sluice.internal.routing.Needs;
import io.sluice.internal.routing.Profile;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.Tariff;
import io.sluice.internal.sql.Read;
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
 * whose writes publish the other fields, and act through the {@link Watch}.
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
  final Read<Profile> sql;
  final boolean batch;
  final Workload workload = Workload.current();
  final Thread thread = Thread.currentThread();

  /** Null until the statement starts: a volatile write costs time, and null is written for free. */
  private volatile @Nullable Phase phase;

  /**
   * Null once it streams. The statement leads to its connection, which could otherwise never be
   * collected and closed after the application has dropped it.
   */
  private @Nullable Work work;

  /** The driver's statement, once it has started. */
  private @Nullable Statement running;

  /** Null for a statement that is not queued. */
  @Nullable Placement placement;

  @Nullable Ticket ticket;
  @Nullable Stream stream;
  @Nullable Trial trial;

  /** Null unless it counts across a cluster. */
  @Nullable SharedSlot slot;

  /** 0 for a run that is not timed, until the timer finds it still going. */
  long startedAt;

  private boolean timed = true;

  /** What is known of the statement's waits, if it had any. */
  volatile @Nullable Wait wait;

  /** Present once something wants the statement stopped. */
  private volatile @Nullable Watch watch;

  private Handover handover = Handover.NONE;

  Execution(Session session, Read<Profile> sql, Work work, boolean batch) {
    this.session = session;
    this.sql = sql;
    this.work = work;
    this.batch = batch;
  }

  Work work() {
    return requireNonNull(work);
  }

  boolean isExecuting(Work statement) {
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
    return current == null ? null : current.lacking();
  }

  /** Returns once the statement may start and its session has a real connection. */
  public void admit() throws SQLException {
    if (session.runsPoolsOwnSql(true)) {
      return;
    }
    Tariff tariff = session.source.tariff();
    Placement known = Shortcut.find(this, tariff);
    if (known == null) {
      routeAndAdmit(tariff);
    } else {
      placement = known;
      timed = isWorthTiming(known);
      ticket = session.source.engine.scheduler.tryAdmit(known.demand());
      if (ticket == null) {
        await(known);
      }
    }
  }

  /**
   * Two readings of the clock take as long as all else that Sluice does for a quick statement. A
   * shape that is always instant is timed now and then, unless something depends on its time.
   */
  private boolean isWorthTiming(Placement placed) {
    return !sql.shape().history(false).isAlwaysInstant()
        || placed.queue().statementTimeout() != Settings.NONE
        || session.transaction.holdsLocks()
        || Monitor.runsReported
        || ThreadLocalRandom.current().nextInt(TIMED_ONE_IN) == 0;
  }

  private void routeAndAdmit(Tariff tariff) throws SQLException {
    Route route = workload.isManaged() ? route(tariff) : null;
    Mode mode = route == null ? Mode.OFF : route.queue().settings().mode();
    if (route == null || mode == Mode.OFF) {
      return;
    }
    SQLException objection = mode == Mode.ENFORCE ? Placement.objection(route) : null;
    if (objection != null) {
      refuse(objection);
    } else if (route.queued()) {
      admit(tariff, route, mode == Mode.ENFORCE);
    } else if (mode == Mode.OBSERVE) {
      Trial.passBy(this, route);
    }
  }

  private void admit(Tariff tariff, Route route, boolean enforced) throws SQLException {
    if (sql.hints().priority() != Values.UNSET
        && enforced
        && sql.shape().shape().has(Trait.INSERT_VALUES)) {
      work().warn("INSERT ... VALUES does not take a query_priority, so the hint is ignored");
    }
    double cost = route.queue().settings().asksCost() ? new Costs(this, route).ask() : Double.NaN;
    Placement placed = Placement.of(this, tariff, route, cost);
    placement = placed;
    if (!enforced) {
      ticket = Trial.admit(this, placed);
      return;
    }
    SQLException overCost = placed.overCost();
    if (overCost != null) {
      refuse(overCost);
      return;
    }
    tariff.arrived(placed.pace());
    if (Scope.of(placed, session.source.database) == null) {
      Shortcut.keep(this, placed);
      ticket = session.source.engine.scheduler.tryAdmit(placed.demand());
    }
    if (ticket == null) {
      await(placed);
    }
  }

  /** Throws, unless the statement is a pool's own. */
  private void refuse(SQLException refusal) throws SQLException {
    if (!leavesQueueAsPoolsOwn()) {
      throw refusal;
    }
  }

  private void await(Placement placed) throws SQLException {
    if (leavesQueueAsPoolsOwn()) {
      return;
    }
    Wait waiting = new Wait(this, placed);
    Ticket granted = waiting.await();
    Ticket place = session.source.engine.scheduler.splitPhysical(granted);
    ticket = granted;
    session.holder.attach(place, waiting.usedOfPoolTimeout());
  }

  /** Takes a pool's validation or init SQL out of the queue, and tells whether this is such. */
  private boolean leavesQueueAsPoolsOwn() {
    boolean poolsOwn = session.runsPoolsOwnSql(false);
    if (poolsOwn) {
      placement = null;
    }
    return poolsOwn;
  }

  Route route(Tariff tariff) {
    return tariff.router().route(sql, session.requester(), workload);
  }

  /** Called just before the driver's {@code execute}. */
  public void start(Statement real) throws SQLException {
    running = real;
    session.awaitCancel();
    session.questions.beforeStatement(this);
    Placement placed = placement;
    if (placed != null) {
      Needs needs = placed.needs();
      if (needs.isHandedOver() && placed.isEnforced()) {
        handover = session.questions.handOver(this, needs.memory(), needs.parallelism());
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
      Timer.wake();
    }
  }

  /**
   * Ends the statement, unless the database is still producing {@code rows}.
   *
   * @return the stream that then holds the slot
   */
  public @Nullable Stream succeeded(@Nullable ResultSet rows) throws SQLException {
    boolean streams =
        rows != null
            && ticket != null
            && session.dialect().streams(running(), rows, session.transaction.autoCommit());
    if (streams) {
      stream = new Stream(this, rows);
      work = null;
      session.keep(this); // Before the phase lets another thread end it.
    }
    phase = streams ? Phase.STREAMING : Phase.ENDED;
    session.awaitCancel();
    finishHandover(true);
    session.ran(sql.shape().shape(), true);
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
      finishHandover(false);
    } catch (SQLException | RuntimeException e) {
      failure.addSuppressed(e);
    } finally {
      if (started) {
        session.ran(sql.shape().shape(), false);
      } else {
        startedAt = 0;
      }
      release(false);
    }
    Watch stopped = watch;
    SQLException instead = started && stopped != null ? stopped.explain(failure) : null;
    session.source.engine.monitor().failed(this, started ? instead : failure);
    return instead;
  }

  private void finishHandover(boolean succeeded) throws SQLException {
    Handover pending = handover;
    if (pending != Handover.NONE) {
      handover = Handover.NONE;
      pending.finish(succeeded);
    }
  }

  /** Called by the stream, once. */
  void streamEnded(boolean succeeded) {
    phase = Phase.ENDED;
    release(succeeded);
    Watch stopped = watch();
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
    Ticket held = ticket;
    if (held == null) {
      return;
    }
    Engine engine = session.source.engine;
    long took = startedAt == 0 ? 0 : System.nanoTime() - startedAt;
    // A quick failure says nothing of a shape, nor does a run that waited for a queued lock holder.
    if (took >= History.SHORT_NANOS
        ? !DeadlockAvoidance.waitedForHolder(this, took)
        : succeeded && took > 0) {
      Placement placed = requireNonNull(placement);
      placed.tariff().ran(sql.shape(), batch, placed.pace(), startedAt, took);
    }
    engine.scheduler.release(held);
    recount();
    if (Monitor.runsReported) {
      engine.monitor().ended(this, took);
    }
  }

  /** Tells the cluster, if it counts the statement, what the ticket holds now. */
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
    stop(Watch.Source.OPERATOR, "the statement was cancelled").interrupt();
  }

  /** Returns the request that stands: the first, unless this one asks for more. */
  Watch stop(Watch.Source source, String why) {
    Watch.LOCK.lock();
    try {
      Watch first = watch;
      if (first == null || (!first.stopsStream() && source != Watch.Source.APPLICATION)) {
        first = new Watch(this, source, why);
        watch = first;
      }
      return first;
    } finally {
      Watch.LOCK.unlock();
      wake();
      Timer.wake();
    }
  }

  /** The request to stop, if one stands. That of the application lapses when rows come. */
  @Nullable Watch watch() {
    Watch request = watch;
    return request == null || (stream != null && !request.stopsStream()) ? null : request;
  }

  String queueName() {
    Placement placed = placement;
    return (placed == null ? route(session.source.tariff()) : placed.route()).queue().name();
  }
}
