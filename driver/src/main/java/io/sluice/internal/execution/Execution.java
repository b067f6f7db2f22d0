package io.sluice.internal.execution;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Refusal;
import io.sluice.api.Refusal.Reason;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.autopilot.Autopilot;
import io.sluice.internal.autopilot.Hold;
import io.sluice.internal.autopilot.Run;
import io.sluice.internal.connection.Checkout;
import io.sluice.internal.dialect.SessionOverrides;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.monitor.Activity;
import io.sluice.internal.monitor.Work;
import io.sluice.internal.policy.ResourceEstimate;
import io.sluice.internal.queueing.AdmissionPlan;
import io.sluice.internal.queueing.AdmissionRequest;
import io.sluice.internal.queueing.BudgetMeter;
import io.sluice.internal.queueing.Deadline;
import io.sluice.internal.queueing.DryRun;
import io.sluice.internal.queueing.HeldResources;
import io.sluice.internal.queueing.Pacing;
import io.sluice.internal.queueing.Planner;
import io.sluice.internal.queueing.PoolView;
import io.sluice.internal.queueing.Quarantine;
import io.sluice.internal.queueing.QueueSet;
import io.sluice.internal.queueing.Replanner;
import io.sluice.internal.queueing.Wait;
import io.sluice.internal.queueing.WaitingConnections;
import io.sluice.internal.routing.Route;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.runtime.Threads;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a statement: plan, admit, run, release.
 *
 * <pre>
 * NEW --> QUEUED --> RUNNING --> STREAMING &lt;--> STREAM_IDLE
 *  |  \_____|________/^ |            |               |
 *  +--------+-----------+--> DONE &lt;--+---------------+
 *
 * To           By                      When
 * QUEUED       its thread              it has to wait for its permit: see {@link Wait}
 * RUNNING      its thread              {@link #start}, just before the driver's execute
 * STREAMING    its thread              {@link #succeeded}, if the database is still producing rows
 *              the reader              an idle stream is read again; it is counted without waiting
 * STREAM_IDLE  the housekeeper         nobody has read a row for 30 s; its permit is released
 * DONE         its thread              {@link #succeeded} or {@link #failed}
 *              any thread              a stream's rows, statement, transaction or connection end
 * </pre>
 *
 * <p>Its thread calls {@link #admit}, {@link #start}, the driver and {@link #succeeded}. If any of
 * them throws, it calls {@link #failed}.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>The permit is finished once, by the thread that changes the state to DONE.
 *   <li>Only its own thread writes the plain fields, and each write of {@link #state} publishes
 *       them. A stream is the exception. The housekeeper writes {@link #suspended}, and the reader
 *       {@link #permit}, each before it changes the state by compare-and-set. Nothing leaves DONE,
 *       so a reader whose change fails releases its new permit.
 *   <li>A cancel writes {@link #cancel} and then reads the state; {@link #start} does the reverse.
 *       So a cancelled statement either never reaches the driver, or the driver is told.
 *   <li>The driver is told under the {@linkplain ConnectionHolder#lock connection's lock}, for
 *       which a statement waits before it starts and after it ends. So a cancel that Sluice sends
 *       or repeats never hits the next statement.
 * </ul>
 */
public final class Execution implements Planner.Subject, Work {
  /** How far a statement has come. */
  public enum State {
    NEW,
    QUEUED,
    RUNNING,
    STREAMING,
    STREAM_IDLE,
    DONE;

    public boolean isStream() {
      return this == STREAMING || this == STREAM_IDLE;
    }
  }

  private static final long NEVER = Long.MAX_VALUE;
  private static final String CANCELLED = "the statement was cancelled";
  private static final AtomicReferenceFieldUpdater<Execution, State> STATE =
      AtomicReferenceFieldUpdater.newUpdater(Execution.class, State.class, "state");
  private static final AtomicReferenceFieldUpdater<Execution, @Nullable CancelRequest> CANCEL =
      AtomicReferenceFieldUpdater.newUpdater(Execution.class, CancelRequest.class, "cancel");

  private final Session session;
  private final AdmissionRequest request;
  private final Thread thread = Thread.currentThread();

  @SuppressWarnings("NullAway.Init") // The constructor sets it through STATE.
  private volatile State state;

  /** Present once it has had to wait. */
  private volatile @Nullable Wait wait;

  private volatile @Nullable CancelRequest cancel;

  /**
   * Null once it streams. The statement leads to its connection, which could otherwise never be
   * collected and closed after the application has dropped it.
   */
  private @Nullable StatementHandle statement;

  // Both stay null for a statement that no queue takes.
  private @Nullable AdmissionPlan plan;
  private @Nullable Permit permit;

  /** The driver's statement; null unless the driver has been given this execution. */
  private @Nullable Statement running;

  private long startedAt;
  private boolean hasDeadline;
  private @Nullable BudgetMeter meter;
  private SessionOverrides overrides = SessionOverrides.NONE;
  private @Nullable OpenRows stream;

  /**
   * Raised for good by whichever thread cancels, suspends or ends it. Until then, reading a row
   * looks at no volatile field: see {@link OpenRows}.
   */
  private boolean disturbed;

  /** What the permit held before the stream went idle. */
  private @Nullable Demand suspended;

  Execution(Session session, AdmissionRequest request, StatementHandle statement) {
    this.session = session;
    this.request = request;
    this.statement = statement;
    STATE.lazySet(this, State.NEW);
  }

  // Its own thread: admitting.

  /** Returns once the statement may start and its session has a real connection. */
  public void admit() throws SQLException {
    AdmissionPlan planned = session.runsExpectedPoolSql() ? null : plan();
    if (planned == null) {
      return;
    }
    plan = planned;
    Checkout checkout = planned.isInDefaultQueue() ? null : session.holder().checkout();
    Wait forQueue = checkout == null ? null : takeConnectionAlong(checkout, planned.route());
    if (forQueue != null) {
      Replanner replanner = session.context().planner().replanner(request);
      await(
          forQueue.then(
              replanner, replanner.isOutdated(planned) ? replanner.replan(planned) : planned));
      return;
    }
    permit =
        planned.enforced()
            ? queues().admission().tryAcquire(planned)
            : DryRun.admit(queues(), request, planned, new Observed());
    if (permit == null && session.runsPoolSql()) {
      plan = null;
    } else if (permit == null) {
      SessionContext context = session.context();
      await(
          new Wait(
              queues(),
              context.planner().replanner(request),
              context.source(),
              request,
              planned,
              statement().timeoutSeconds()));
    }
  }

  /**
   * Moves the connection to the statement's queue. If it had to be given back for that, this
   * returns the wait that has ended.
   */
  private @Nullable Wait takeConnectionAlong(Checkout checkout, Route route) throws SQLException {
    boolean pinned = statement().isPinned();
    if (!checkout.tryJoin(route, request.workload())) {
      if (!ThreadResources.hasOtherCheckout(session)) {
        statement().giveBackConnection();
      }
      if (session.holder().attached() == null) {
        Wait waiting =
            checkout.leaveQueue(
                route, request, session.context().source(), statement().timeoutSeconds());
        Permit granted = waiting.await(new WaitCaller());
        checkout.joined(waiting.plan(), request.workload(), granted);
        return waiting;
      }
      pinned = true;
      checkout.forceJoin(route, request.workload());
    }
    if (pinned) {
      checkout.pinnedIn(route.queue());
    }
    return null;
  }

  private void await(Wait waiting) throws SQLException {
    Permit granted = waiting.await(new WaitCaller());
    PoolView pool = session.context().source().pool();
    Permit forConnection = pool == null ? null : granted.splitOff(pool.limit());
    Permit amongSlow = pool == null ? null : granted.splitOff(pool.slowQueues());
    plan = waiting.plan();
    permit = granted;
    try {
      session.attach(forConnection, waiting.usedOfPoolTimeout());
    } finally {
      if (amongSlow != null) {
        amongSlow.release(); // The checkout has been counted in its place.
      }
    }
  }

  /** A pool's validation and init SQL are never refused, or the pool could not work. */
  private @Nullable AdmissionPlan plan() throws SQLException {
    try {
      hasDeadline = session.context().planner().checkDeadline(request);
      return session.context().planner().plan(request, this);
    } catch (SQLException e) {
      if (Cause.of(e) != null && session.runsPoolSql()) {
        return null;
      }
      throw e;
    }
  }

  @Override
  public double cost(Route route) throws SQLException {
    List<StatementHandle.Part> parts = statement().parts(request.batch());
    return new CostEstimator(session, session.gate(), this, () -> cancel != null)
        .estimate(request.shape(), parts, route.queue().settings());
  }

  @Override
  public void warn(String message) {
    statement().warn(message);
  }

  @Override
  public List<? extends @Nullable Object> values() {
    return statement().values(request.batch());
  }

  @Override
  public boolean isPinned() {
    return statement().isPinned();
  }

  @Override
  public boolean holdsLocks() {
    return session.transaction().holdsLocks();
  }

  @Override
  public @Nullable Run checkout() {
    Checkout checkout = session.holder().checkout();
    return checkout == null ? null : checkout.run();
  }

  private HeldResources heldResources() {
    return ThreadResources.heldBy(session, this);
  }

  private final class Observed implements DryRun.Caller {
    @Override
    public HeldResources heldResources() {
      return Execution.this.heldResources();
    }

    @Override
    public WaitingConnections connections() {
      return session.context().source();
    }

    @Override
    public long queryTimeout() {
      return Wait.nanosOf(statement().timeoutSeconds());
    }

    @Override
    public long waitedForPool() {
      Checkout checkout = session.holder().checkout();
      return checkout == null ? 0 : checkout.waitedForPool();
    }
  }

  private final class WaitCaller implements Wait.Caller {
    @Override
    public void giveBackConnection() {
      statement().giveBackConnection();
    }

    @Override
    public boolean hasConnection() {
      return session.holder().attached() != null;
    }

    @Override
    public boolean isDetached() {
      return !hasConnection();
    }

    @Override
    public boolean isInSlowQueue() {
      return requireNonNull(session.holder().checkout()).isInSlowQueue();
    }

    @Override
    public void onQueued(Wait queued) {
      wait = queued;
      state = State.QUEUED;
    }

    @Override
    public @Nullable String cancelReason() {
      if (cancel != null) {
        return CANCELLED;
      }
      return statement().wasClosed() || session.isClosed()
          ? "the statement or its connection was closed"
          : null;
    }

    @Override
    public boolean holdsUpPoll(Limit pause) {
      InternalSqlGate gate = session.gate();
      Pacing pacing = session.context().planner().pacing();
      return !request.shape().sessionUse().readsPrevious()
          && !pacing.poll(pause, query -> gate.isPaused(Execution.this, query))
          && gate.mayBeInTransaction();
    }

    @Override
    public HeldResources heldResources() {
      return Execution.this.heldResources();
    }
  }

  // Its own thread: running.

  /** Called just before the driver's {@code execute}. */
  public void start(Statement real) throws SQLException {
    session.holder().awaitUnlocked();
    session.gate().beforeStatement(this, request.shape(), plan != null);
    AdmissionPlan planned = plan;
    if (planned != null) {
      meter = BudgetMeter.of(planned, request.workload());
      ResourceEstimate estimate = planned.estimate();
      if (estimate.hasOverrides() && planned.enforced()) {
        overrides = session.gate().applyOverrides(this, estimate.memory(), estimate.parallelism());
      }
    }
    startedAt = queues().clock().nanoTime();
    running = real;
    state = State.RUNNING;
    try {
      if (cancel != null) { // The driver would forget a cancel that came before the statement.
        throw Errors.refusal(Reason.CANCELLED, queueName(), CANCELLED);
      }
      session.sending(request, planned, startedAt);
    } catch (SQLException refused) {
      running = null;
      throw refused;
    }
    if (wait != null && statement().timeoutSeconds() > 0) {
      queues().wakeHousekeeper();
    } else if (hasDeadline) {
      queues().tickBy(startedAt + Deadline.left(request.workload()));
    }
  }

  /**
   * Ends the statement, unless the database is still producing {@code rows}.
   *
   * @return whether it is a stream, whose rows must be read through {@link #next}
   */
  public boolean succeeded(@Nullable ResultSet rows) throws SQLException {
    if (rows == null
        || permit == null
        || !session
            .dialect()
            .streams(requireNonNull(running), rows, session.transaction().autoCommit())) {
      end(true);
      return false;
    }
    stream = new OpenRows(rows);
    StatementHandle owner = statement();
    statement = null;
    session.makeRoomForStream();
    state = State.STREAMING;
    driverReturned(true);
    if (session.isClosed() || owner.wasClosed()) {
      endStream(); // Whoever closed it saw no stream yet.
    }
    return true;
  }

  /** Ends the statement, and returns the exception to throw in place of the driver's, if any. */
  public @Nullable SQLException failed(Throwable failure) {
    boolean started = running != null;
    try {
      end(false);
    } catch (SQLException | RuntimeException e) {
      failure.addSuppressed(e);
    }
    if (session.timer().hasExpired()) {
      return session.timer().expiry(started ? failure : null);
    }
    CancelRequest stopped = cancel;
    SQLException instead =
        started && stopped != null ? stopped.explain(failure, queueName()) : null;
    countRefusal(started ? instead : failure);
    return instead;
  }

  private void end(boolean succeeded) throws SQLException {
    if (leaveSession()) {
      try {
        driverReturned(succeeded);
      } finally {
        finish(succeeded);
      }
    }
  }

  /** Goes to DONE, and returns true just once. */
  private boolean leaveSession() {
    boolean first = STATE.getAndSet(this, State.DONE) != State.DONE;
    if (first) {
      disturbed = true;
      session.remove(this);
    }
    return first;
  }

  private void driverReturned(boolean succeeded) throws SQLException {
    session.holder().awaitUnlocked();
    SessionOverrides applied = overrides;
    try {
      if (applied != SessionOverrides.NONE) {
        overrides = SessionOverrides.NONE;
        applied.finish(succeeded);
      }
    } finally {
      if (running != null) {
        session.ran(request.shape(), succeeded);
      }
    }
  }

  /** Learns from the run, if there was one, gives back its charges, and counts it. */
  private void finish(boolean succeeded) {
    long took = running == null ? 0 : Math.max(1, queues().clock().nanoTime() - startedAt);
    AdmissionPlan planned = plan;
    Permit held = permit;
    try {
      if (meter != null) {
        meter.finish(took);
      }
      if (planned != null && took > 0) {
        Checkout checkout = session.holder().checkout();
        Hold hold = checkout == null ? null : checkout.hold();
        session
            .context()
            .planner()
            .recordRun(request, planned, hold, startedAt, took, outcome(succeeded));
      }
    } finally {
      if (held != null) {
        held.finish(took);
      }
    }
    if (took > 0) {
      String queue = planned == null ? null : planned.queue().name();
      queues().monitor().ran(request.shape(), queue, request.workload(), took);
    }
  }

  private Quarantine.Outcome outcome(boolean succeeded) {
    CancelRequest stopped = cancel;
    if (stopped != null && stopped.source() == CancelRequest.Source.TIMEOUT) {
      return Quarantine.Outcome.TIMED_OUT;
    }
    return succeeded && stopped == null ? Quarantine.Outcome.SUCCEEDED : Quarantine.Outcome.FAILED;
  }

  private void countRefusal(@Nullable Throwable failure) {
    Cause cause = Cause.of(failure);
    if (cause != null) {
      String queue = failure instanceof Refusal refusal ? refusal.queue() : queueName();
      queues().monitor().refused(queue, cause, request.shape(), request.workload());
    }
  }

  // The reader of a stream, or any thread that ends it.

  /** Does {@code ResultSet.next} for a stream. */
  public boolean next() throws SQLException {
    OpenRows open = requireNonNull(stream);
    session.takeThread();
    if (disturbed) {
      checkBeforeRow(open);
    }
    boolean more;
    try {
      more = open.next();
    } catch (Throwable failure) {
      endStream(false);
      Errors.throwIfAny(session.timer().expiry(failure));
      CancelRequest stopped = cancelInForce();
      Errors.throwIfAny(stopped == null ? null : stopped.explain(failure, queueName()));
      throw failure;
    }
    if (!more) {
      endStream();
    }
    return more;
  }

  private void checkBeforeRow(OpenRows open) throws SQLException {
    session.timer().used();
    CancelRequest stopped = cancelInForce();
    if (stopped != null && !open.isClosed()) {
      discardIfStopped();
      throw stopped.refusal(queueName());
    }
    if (state == State.STREAM_IDLE) {
      resume();
    }
  }

  /** It does not wait: the reader may hold locks, and the database has begun the work. */
  private void resume() {
    Permit resumed = requireNonNull(permit).resume(requireNonNull(suspended));
    permit = resumed;
    if (!STATE.compareAndSet(this, State.STREAM_IDLE, State.STREAMING)) {
      resumed.release();
    }
  }

  /** Frees a stream's slot for good. It does nothing unless this is an open stream. */
  public void endStream() {
    endStream(true);
  }

  private void endStream(boolean succeeded) {
    boolean ends = state.isStream() && leaveSession();
    if (ends) {
      finish(succeeded);
    }
    CancelRequest stopped = stream == null ? null : cancelInForce();
    if (stopped != null) {
      countRefusal(ends && !session.timer().hasExpired() ? stopped.refusal(queueName()) : null);
      session.holder().awaitUnlocked();
    }
  }

  /**
   * Has the server drop the rest of a stream that Sluice has stopped, since the drivers of MariaDB
   * and MySQL read it all in order to close it. Only the application's thread may call this: a
   * driver may aim the cancel at whatever the connection does.
   */
  public void discardIfStopped() {
    OpenRows rows = stream;
    if (rows == null || cancelInForce() == null) {
      return;
    }
    endStream(false);
    try {
      if (!rows.isClosed() && session.executions().isEmpty()) {
        rows.discard(requireNonNull(running));
      }
    } catch (SQLException e) {
      Log.get().debug("A stream that was stopped ended with an error", e);
    }
  }

  // Any thread: cancelling.

  /**
   * Does {@code CANCEL STATEMENT}: asks a waiter to leave, or stops the statement or its stream.
   */
  @Override
  public void cancelByOperator() throws SQLException {
    requestCancel(CancelRequest.Source.OPERATOR, CANCELLED);
    sendCancel(false);
  }

  /**
   * The first half of {@code Statement.cancel}: it asks a waiter to leave, and tells the driver
   * nothing.
   */
  void cancelledByApplication() {
    requestCancel(CancelRequest.Source.APPLICATION, CANCELLED);
  }

  /** The first request stands, unless a later one also stops a stream. */
  private void requestCancel(CancelRequest.Source source, String why) {
    CancelRequest next = new CancelRequest(source, why, queues().clock().nanoTime());
    CANCEL.updateAndGet(
        this,
        first -> first == null || (next.stopsStream() && !first.stopsStream()) ? next : first);
    disturbed = true;
    wake();
    queues().wakeHousekeeper();
  }

  /** The application's own request lapses when rows come, as it does on the bare driver. */
  private @Nullable CancelRequest cancelInForce() {
    CancelRequest latest = cancel;
    return latest == null || (stream != null && !latest.stopsStream()) ? null : latest;
  }

  /** pgjdbc sends one cancel for each execution, so a {@code repeat} goes by the connection. */
  private void sendCancel(boolean repeat) throws SQLException {
    ReentrantLock lock = session.holder().lock();
    lock.lock();
    try {
      State now = state;
      Statement target = runningStatement();
      Connection real = session.holder().attached();
      if (now == State.DONE || target == null || cancelInForce() == null) {
        return;
      } else if (now.isStream() && !isFetching()) {
        endStream();
      } else if (real != null && (now.isStream() || repeat)) {
        session.dialect().cancelStream(real, target);
      } else {
        target.cancel();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Makes a waiter look again at its settings, and at whether it was cancelled or closed. */
  @Override
  public void wake() {
    Wait waiting = wait;
    if (waiting != null && state == State.QUEUED) {
      waiting.wake();
    }
  }

  // The housekeeper.

  /** Applies the time limits, and returns the nanoseconds until the next. It never blocks. */
  long tick(long now) {
    State seen = state;
    if (seen == State.QUEUED) {
      Wait waiting = requireNonNull(wait);
      waiting.tick();
      if (session.context().planner().pacing().visit(waiting.plan(), request.workload())
          && session.holder().attached() != null) {
        waiting.wake();
      }
    }
    if (seen != State.RUNNING && !seen.isStream()) {
      return NEVER;
    }
    AdmissionPlan planned = plan;
    long ran = Math.max(0, now - startedAt);
    long next = stopIfDue(planned, ran);
    if (seen == State.STREAMING && requireNonNull(stream).isUnread(now)) {
      suspend();
    }
    if (planned != null) {
      next = Math.min(next, Math.min(rechargeIfDue(planned, ran), report(planned, seen, now)));
    }
    CancelRequest stopped = cancelInForce();
    return stopped == null ? next : Math.min(next, resendIfDue(stopped, now));
  }

  /**
   * Tells all who follow its run that it is still on. Returns the nanoseconds until they want to
   * hear again.
   */
  private long report(AdmissionPlan planned, State seen, long now) {
    session.context().planner().pacing().visit(planned, request.workload());
    if (meter != null) {
      meter.tick(now - startedAt, wasBusyAt(now));
    }
    Autopilot autopilot = planned.calculator().autopilot();
    if (autopilot != null && seen != State.STREAM_IDLE) {
      autopilot.sawRunning(request.runs().flows(), planned.run(), startedAt, now);
    }
    long timeout = queues().router().shortestQuarantiningTimeout();
    return timeout == NEVER || seen != State.RUNNING
        ? NEVER
        : queues()
            .quarantine()
            .visit(
                request,
                planned,
                startedAt,
                now,
                timeout,
                session.context().planner().tableLocks());
  }

  private long stopIfDue(@Nullable AdmissionPlan planned, long ran) {
    if (cancelInForce() != null) {
      return NEVER;
    }
    Wait waited = wait;
    TimeLimit limit =
        TimeLimit.of(
            queues().router(),
            planned != null
                ? planned.route()
                : hasDeadline ? session.context().planner().route(request) : null,
            ran,
            waited != null && state == State.RUNNING ? waited.queryTimeLeft() : NEVER,
            hasDeadline ? Deadline.left(request.workload()) : NEVER);
    if (limit.left() > 0) {
      return limit.left();
    }
    requestCancel(
        limit.source(), limit.why(waited == null ? 0 : waited.nanosAgainstQueryTimeout(), ran));
    return NEVER;
  }

  /** Charges a statement that outlasts what was expected of it as what it has turned out to be. */
  private long rechargeIfDue(AdmissionPlan planned, long ran) {
    Permit current = permit;
    Demand held = current == null ? null : current.held();
    if (current == null || held == null) {
      return NEVER;
    }
    Demand due = planned.policy().afterRunning(held, ran);
    if (due != held) {
      current.recharge(held, due);
    }
    return planned.policy().untilRecharge(ran);
  }

  private void suspend() {
    Permit current = requireNonNull(permit);
    suspended = current.held();
    disturbed = true;
    if (STATE.compareAndSet(this, State.STREAMING, State.STREAM_IDLE)) {
      current.release();
    }
  }

  private long resendIfDue(CancelRequest stopped, long now) {
    if (!stopped.isNextSendARepeat() || stopped.untilDue(now) <= 0) {
      boolean repeat = stopped.isNextSendARepeat();
      stopped.sending(now);
      if (!session.holder().lock().isLocked()) {
        Threads.runAsync(() -> sendCancelQuietly(repeat));
      }
    }
    return stopped.untilDue(now);
  }

  private void sendCancelQuietly(boolean repeat) {
    try {
      sendCancel(repeat);
    } catch (SQLException | RuntimeException e) {
      Log.get().debug("Could not cancel a statement", e);
    }
  }

  // Any thread: looking.

  public State state() {
    return state;
  }

  /** Whether someone has asked for it to be stopped. */
  public boolean isCancelled() {
    return cancelInForce() != null;
  }

  /** The limit that the statement waits for, or null if it does not wait. */
  public @Nullable Limit blockedOn() {
    Wait waiting = wait;
    return waiting == null || state != State.QUEUED ? null : waiting.blockedOn();
  }

  /** Null once it has ended. */
  @Override
  public @Nullable Activity activity() {
    Limit blockedOn = blockedOn();
    State seen = state;
    if (seen == State.DONE) {
      return null;
    }
    Wait waited = wait;
    AdmissionPlan planned = currentPlan();
    long age = planned == null ? -1 : 0;
    if (waited != null || (planned != null && seen != State.NEW)) {
      age = queues().clock().nanoTime() - (waited == null ? startedAt : waited.since());
    }
    Activity.Status status =
        switch (seen) {
          case RUNNING -> Activity.Status.RUNNING;
          case STREAMING, STREAM_IDLE -> Activity.Status.STREAMING;
          default -> blockedOn == null ? Activity.Status.STARTING : Activity.Status.WAITING;
        };
    return new Activity(
        status,
        planned == null ? null : planned.route(),
        status == Activity.Status.WAITING ? blockedOn : null,
        permit != null,
        age,
        request.workload(),
        thread,
        request.shape(),
        planned == null ? null : planned.flow());
  }

  private @Nullable AdmissionPlan currentPlan() {
    Wait waited = wait;
    return waited == null ? plan : waited.plan();
  }

  /** The limits that it is counted against, if it has started. */
  List<Limit> limits() {
    Permit held = state == State.NEW || state == State.QUEUED ? null : permit;
    return held == null ? List.of() : held.limits();
  }

  /** The driver's statement, or null if the driver has not been given this execution. */
  @Nullable Statement runningStatement() {
    return state == State.NEW || state == State.QUEUED ? null : running;
  }

  boolean isOf(StatementHandle other) {
    return statement == other;
  }

  boolean isOfCurrentThread() {
    return thread == Thread.currentThread();
  }

  /** Call after {@link #tick}. False for a stream of which no row was read since the last one. */
  boolean wasBusyAt(long now) {
    return !state.isStream() || requireNonNull(stream).wasReadAt(now);
  }

  boolean isFetching() {
    return stream != null && stream.isFetching();
  }

  private String queueName() {
    AdmissionPlan planned = currentPlan();
    return (planned == null ? session.context().planner().route(request) : planned.route())
        .queue()
        .name();
  }

  private StatementHandle statement() {
    return requireNonNull(statement);
  }

  private QueueSet queues() {
    return session.context().queues();
  }
}
