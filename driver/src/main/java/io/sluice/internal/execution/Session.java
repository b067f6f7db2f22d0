package io.sluice.internal.execution;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Workload;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.autopilot.Flows;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.connection.BorrowedConnection;
import io.sluice.internal.connection.ConnectionHolder;
import io.sluice.internal.dialect.Dialect;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.execution.InternalSqlGate.OtherUse;
import io.sluice.internal.queueing.AdmissionPlan;
import io.sluice.internal.queueing.AdmissionRequest;
import io.sluice.internal.routing.Router;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.runtime.SmallConcurrentList;
import io.sluice.internal.runtime.ThreadContext;
import io.sluice.internal.sql.Kind;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.SqlCache;
import io.sluice.internal.sql.Trait;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * What Sluice knows of one of the application's connections: its settings, its transaction and its
 * statements that wait, run or stream.
 *
 * <p>One thread uses a connection at a time, and the plain fields are that thread's. Any thread may
 * cancel or close, and the housekeeper looks at the executions. Closing marks the holder closed and
 * then reads the executions; an execution joins them and then reads that mark. So no statement goes
 * on waiting or streaming for a closed session.
 */
public final class Session
    implements SessionRegistry.Member, InternalSqlGate.Owner, BorrowedConnection.InnerSluice {
  /** The most results of one connection that hold a slot. */
  private static final int MAX_STREAMS = 8;

  private static final Set<Lexicon> DDL_COMMITS = Set.of(Lexicon.MYSQL, Lexicon.ORACLE, Lexicon.H2);

  /** An idle connection does not keep a bulk statement in memory. */
  private static final int LONGEST_KEPT_SHAPE = 64 * 1024;

  private final SessionContext context;
  private final SessionRegistry<Session>.OfSource siblings;
  private final ConnectionHolder holder;
  private final Transaction transaction;
  private final TransactionTimer timer = new TransactionTimer();
  private final InternalSqlGate gate = new InternalSqlGate(this);

  /** Null unless the connection came by a URL. */
  private final @Nullable OuterPool outerPool;

  /** Its place in the registry. */
  private int registryIndex;

  /**
   * Whether it has left the registry. One that was only taken for lost joins again when it is used.
   */
  private boolean forgotten;

  private final SmallConcurrentList<Execution> executions = new SmallConcurrentList<>();

  /** The application's connection, once it matters whether that has been dropped. */
  private volatile @Nullable WeakReference<Object> wrapper;

  private SessionSettings initial;
  private SessionSettings settings;

  /** The thread that last ran a statement or read a stream, or that borrowed the connection. */
  private @Nullable Thread thread;

  private boolean passThrough;

  // These two are only shown.
  private @Nullable Shape lastShape;
  private @Nullable PinReason pinReason;

  /** Call on the thread that has just opened or borrowed the connection. */
  public Session(
      SessionContext context,
      SessionRegistry<Session>.OfSource siblings,
      ConnectionHolder holder,
      SessionSettings settings) {
    this.context = context;
    this.siblings = siblings;
    this.holder = holder;
    this.outerPool = holder.isPooled() ? null : new OuterPool();
    this.initial = settings;
    this.settings = settings;
    this.transaction = new Transaction(autoCommitOf(requireNonNull(holder.attached())));

    registryIndex = siblings.add(this);
    if (holder.isPooled()) {
      takeThread();
    }
    if (holder.mayBeLentAgain()) {
      shareWithOtherHandles();
    }
  }

  private static boolean autoCommitOf(Connection real) {
    try {
      return real.getAutoCommit();
    } catch (SQLException | RuntimeException | LinkageError broken) {
      return true; // The application's own first call will meet the failure.
    }
  }

  /** A JTA transaction gets the same real connection from each {@code getConnection}. */
  private void shareWithOtherHandles() {
    List<Session> handles = registry().of(ThreadContext.current());
    handles.removeIf(handle -> handle.source() != source());
    if (handles.size() > 1) {
      handles.forEach(Session::unwrapped);
    }
  }

  @Override
  public SessionContext context() {
    return context;
  }

  @Override
  public ConnectionHolder holder() {
    return holder;
  }

  @Override
  public Transaction transaction() {
    return transaction;
  }

  public TransactionTimer timer() {
    return timer;
  }

  public InternalSqlGate gate() {
    return gate;
  }

  public Dialect dialect() {
    return context.database().dialect();
  }

  public SqlCache<ShapeStats> shapes() {
    return context.database().shapes();
  }

  public Router router() {
    return context.queues().router();
  }

  // Its real connection.

  /** The real connection, which is borrowed again if need be. */
  public Connection connection() throws SQLException {
    Connection real = holder.attached();
    return real != null ? real : attach(null, 0);
  }

  /** See {@link ConnectionHolder#attach}. Another thread's waiter then needs no connection. */
  Connection attach(@Nullable Permit permit, long waited) throws SQLException {
    Connection real = holder.attach(permit, waited);
    wakeAll();
    return real;
  }

  /** Whether its connection may ever be given back, so that calls on it must be recorded. */
  public boolean mayGiveBack() {
    return holder.mayEverGiveBack() && !passThrough;
  }

  /**
   * Whether the pool, the thread and the transaction all let the connection be given back now. What
   * the application has done with it is the caller's to judge.
   */
  public boolean canGiveBack(Connection real) throws SQLException {
    return !transaction.isOpen()
        && !ThreadResources.holdsOtherThan(this)
        && holder.prepareGiveBack(real, dialect());
  }

  /** Notes what has pinned the connection until it is closed. */
  public void pinnedBy(PinReason reason) {
    if (pinReason == null) {
      pinReason = reason;
    }
  }

  @Nullable PinReason pinReason() {
    if (!holder.isPooled()) {
      return PinReason.URL;
    }
    return pinReason != null || holder.mayEverGiveBack() ? pinReason : PinReason.NOT_RECORDED;
  }

  /** Called before the application gets an object through which Sluice sees no calls. */
  public void unwrapped() {
    if (!passThrough) {
      gate.unwrapped();
    }
  }

  /** Whether a {@code SluiceDataSource} above this connection manages its statements now. */
  public boolean passesThrough() {
    return passThrough;
  }

  @Override
  public void passThrough(boolean on) {
    passThrough = on;
    timer.stop(); // The Sluice above has a timer of its own.
    if (!on && outerPool != null) {
      outerPool.expectOwnSql();
    }
  }

  // Its settings, which under a pool last until the connection is returned.

  public SessionSettings settings() {
    return settings;
  }

  /** The role to trust with privileges. A pool's is otherwise known from its first connection. */
  public String verifiedRole() throws SQLException {
    return holder.isPooled()
        ? dialect().authenticatedUser(connection()).toLowerCase(Locale.ROOT)
        : settings.role();
  }

  public void settings(SessionSettings changed) {
    settings = changed;
  }

  /** Takes the result of {@code SET key}, unless it could reach a pool's next borrower. */
  public void set(String key, SessionSettings changed) throws SQLException {
    if (outerPool != null && outerPool.acceptSet(key)) {
      initial = changed;
    }
    settings = changed;
  }

  /** Forgets what {@code SET} changed. */
  public void resetSettings() {
    settings = initial.withApplication(settings.application());
  }

  public void beginRequest() {
    if (outerPool != null) {
      outerPool.beginRequest();
    }
  }

  public void endRequest() {
    if (outerPool != null) {
      outerPool.endRequest();
      returnedToPool();
    }
  }

  /** Called by {@code clearWarnings}, which some pools above call at each return. */
  public void clearingWarnings() {
    if (outerPool != null && outerPool.isWatchedReturn()) {
      returnedToPool();
    }
  }

  private void returnedToPool() {
    resetSettings();
    gate.returnedToPool();
  }

  @Override
  public void watchForReturn() {
    if (outerPool != null) {
      outerPool.watchForReturn();
    }
  }

  /** Whether the current statement is the validation or init SQL of a pool above. It is slow. */
  boolean runsPoolSql() {
    return outerPool != null && outerPool.runsOwnSql();
  }

  /** The same, but false at no cost once a borrower has been seen. */
  boolean runsExpectedPoolSql() {
    return outerPool != null && outerPool.runsExpectedSql();
  }

  // Its statements.

  /** Starts a statement's way through. The caller must end it: see {@link Execution}. */
  public Execution execution(ParsedSql<ShapeStats> sql, StatementHandle statement, boolean batch) {
    if (forgotten) {
      forgotten = false;
      registryIndex = siblings.add(this);
    }
    takeThread();
    var request =
        new AdmissionRequest(sql, batch, Workload.current(), settings, transaction.isUnderWay());
    Execution execution = new Execution(this, request, statement);
    executions.add(execution);
    return execution;
  }

  void remove(Execution execution) {
    executions.remove(execution);
  }

  /** Those that wait, run or stream, oldest first. */
  public List<Execution> executions() {
    return executions.all();
  }

  /** The cost of a statement that will not run; NaN if there is no estimate. */
  public double estimate(Shape shape, StatementHandle.Part part, QueueSettings queue)
      throws SQLException {
    return new CostEstimator(this, gate, part, () -> false).estimate(shape, List.of(part), queue);
  }

  /** Whether some queue asks for costs, and so needs the values of parameters. */
  public boolean asksCosts() {
    return router().asksCosts() && !passThrough;
  }

  /** Whether autopilot may look at the values of a statement of this shape. */
  public boolean needsValuesOf(ParsedSql<ShapeStats> sql) {
    if (!router().settings().autopilot() || passThrough) {
      return false;
    }
    Flows alone = sql.stats().runs(false).flows();
    boolean onlyBatched = !alone.hasRun() && sql.stats().runs(true).flows().hasRun();
    return alone.needsValues() && !onlyBatched;
  }

  /**
   * Does {@code Statement.cancel}: asks a waiter to leave, or else tells the driver.
   *
   * @param real the driver's statement; null while its connection is given back
   */
  public void cancel(StatementHandle statement, @Nullable Statement real) throws SQLException {
    Execution cancelled = null;
    for (Execution execution : executions.all()) {
      if (execution.isOf(statement)) {
        execution.cancelledByApplication();
        cancelled = execution;
      }
    }
    ReentrantLock lock = holder.lock();
    lock.lock();
    try {
      Statement target = cancelled == null ? real : cancelled.runningStatement();
      if (target != null) {
        target.cancel();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Has each waiter look again at whether it was closed, and at what it waits for. */
  public void wakeAll() {
    executions.forEach(Execution::wake);
  }

  /** Frees the slots of the connection's streams. */
  public void endStreams() {
    executions.forEach(Execution::endStream);
  }

  /**
   * Past {@link #MAX_STREAMS} a new stream takes the place of the latest, since an application that
   * never closes its results reads only the outer loops and the newest.
   */
  void makeRoomForStream() {
    if (executions.size() > MAX_STREAMS) {
      List<Execution> streams =
          executions().stream().filter(other -> other.state().isStream()).toList();
      if (streams.size() >= MAX_STREAMS) {
        streams.get(streams.size() - 1).endStream();
      }
    }
  }

  @Override
  public OtherUse useOtherThan(@Nullable Object sender) {
    OtherUse use = OtherUse.NONE;
    for (Execution other : executions.all()) {
      boolean streams = other.state().isStream();
      if (!streams && !other.isOfCurrentThread()) {
        return OtherUse.CONCURRENT;
      } else if (streams ? !other.isOfCurrentThread() || other.isFetching() : other != sender) {
        use = OtherUse.BUSY;
      }
    }
    return use;
  }

  /** The shape of the last statement that reached the database. */
  @Nullable Shape lastShape() {
    return lastShape;
  }

  // Its thread.

  /** Makes this session, with its slots and locks, the current thread's. */
  void takeThread() {
    if (thread != Thread.currentThread()) {
      registry().moveToCurrentThread(this);
      thread = Thread.currentThread();
    }
  }

  @Override
  public boolean belongsTo(Thread other) {
    return thread == other && !holder.isClosed();
  }

  /** Null before its first statement by URL, and once it is closed. */
  @Nullable Thread thread() {
    return thread;
  }

  @Override
  public Object source() {
    return context;
  }

  SessionRegistry<Session> registry() {
    return siblings.registry();
  }

  // Its transaction.

  /** Whether a statement has run since the last commit or rollback, outside auto-commit. */
  public boolean inTransaction() {
    return transaction.isOpen();
  }

  /** Called after the driver has changed the mode, which commits. */
  public void autoCommitSet(boolean on) {
    if (on != transaction.autoCommit()) {
      transaction.autoCommit(on);
      transactionEnded();
    }
  }

  /** Called for a call that begins a transaction with no statement, as a savepoint does. */
  public void transactionBegun() {
    transaction.begin();
    if (!passThrough) {
      timer.run(context.queues().clock()::nanoTime, Workload.current(), null);
    }
  }

  /** Called before the driver is told to change the mode. */
  public void beforeAutoCommit(boolean on) throws SQLException {
    if (on && !transaction.autoCommit()) {
      timer.beforeEnd();
    }
  }

  /** Notes a statement that is about to reach the database, unless its transaction has expired. */
  void sending(AdmissionRequest request, @Nullable AdmissionPlan plan, long startedAt)
      throws SQLException {
    Shape shape = request.shape();
    boolean inTransaction = transaction.isOpen() || transaction.isBegunBy(shape);
    if (inTransaction && mayCommit(shape)) {
      timer.stop();
    } else if (inTransaction && plan != null) {
      timer.run(() -> startedAt, request.workload(), plan.isInDefaultQueue() ? null : plan.route());
      transaction.admittedIn(plan.route().queue().limits());
    } else if (inTransaction && !isPoolSql(shape)) {
      timer.run(context.queues().clock()::nanoTime, request.workload(), null);
    }
    timer.used();
  }

  /** One that begins a transaction inside another may be COMMIT AND CHAIN. */
  private boolean mayCommit(Shape shape) {
    return shape.has(Trait.ENDS)
        || (transaction.isOpen() && shape.has(Trait.BEGINS))
        || (shape.has(Trait.DDL) && DDL_COMMITS.contains(dialect().lexicon()));
  }

  /** A pool above that has auto-commit off may leave its init or test SQL uncommitted. */
  private boolean isPoolSql(Shape shape) {
    boolean mayBeTest =
        shape.kind() == Kind.SELECT && !shape.has(Trait.MANAGED) && !timer.isRunning();
    return mayBeTest ? runsPoolSql() : runsExpectedPoolSql();
  }

  /**
   * Called after {@code commit} or {@code rollback}, which most drivers refuse under auto-commit.
   */
  public void transactionEndedByCall(boolean succeeded) {
    if (succeeded || !transaction.autoCommit()) {
      transactionEnded();
      followAutoCommit();
    }
  }

  private void transactionEnded() {
    timer.stop();
    transaction.end();
    endStreams();
  }

  /** Notes a statement that reached the database. */
  void ran(Shape shape, boolean succeeded) {
    remember(shape);
    timer.active();
    if (transaction.ran(shape, succeeded)) {
      endStreams();
      followAutoCommit();
    } else if (!succeeded && !transaction.isOpen()) {
      timer.stop(); // It would have begun one.
    } else if (succeeded && (shape.kind() == Kind.OTHER || shape.has(Trait.MULTI))) {
      followAutoCommit();
      if (shape.has(Trait.RESETS)) {
        resetSettings();
      }
    }
  }

  @SuppressWarnings("ReferenceEquality") // It only saves a write, and the collector's barrier.
  private void remember(Shape shape) {
    if (shape != lastShape) {
      lastShape = shape.text().length() <= LONGEST_KEPT_SHAPE ? shape : null;
    }
  }

  /** MySQL, MariaDB and H2 can change the mode by SQL, and H2's BEGIN does until the commit. */
  private void followAutoCommit() {
    Connection real = holder.attached();
    try {
      if (real != null) {
        autoCommitSet(real.getAutoCommit());
      }
    } catch (SQLException e) {
      transactionEnded(); // The statement closed its own connection, as H2's SHUTDOWN does.
    }
  }

  // Its end.

  public boolean isClosed() {
    return holder.isClosed();
  }

  /** Ends all waits, and closes the connection or returns it to its pool. */
  public void close() throws SQLException {
    close(false);
  }

  /** As {@link #close()}, but no borrower gets the connection again. */
  public void evict() throws SQLException {
    if (isClosed()) {
      throw Errors.connectionClosed(); // The real one may be another borrower's by now.
    }
    close(true);
  }

  private void close(boolean evict) throws SQLException {
    holder.markClosed();
    wakeAll();
    try {
      if (timer.stop()) {
        holder.close(evict);
      } else {
        holder.terminate();
      }
    } finally {
      forget();
    }
  }

  /** Called once the driver has been told to abort. A pool may still expect a {@link #close}. */
  public void aborted() {
    timer.stop();
    holder.markClosed();
    wakeAll();
    holder.releaseAfterAbort();
    forget();
  }

  /**
   * Ties the session to the application's connection, to notice when the application drops that.
   * Some drivers then close their connection, and could not if the registry kept it reachable.
   */
  public void ownedBy(Object owner) {
    wrapper = new WeakReference<>(owner);
  }

  /** Lets go of a connection that the application has dropped, or that its pool has taken back. */
  public void forgetIfAbandoned() {
    WeakReference<Object> owner = wrapper;
    boolean dropped = owner != null && owner.refersTo(null);
    if (dropped && holder.attached() == null) {
      aborted(); // No pool can reclaim the connection that is kept for it.
    } else if ((holder.isLost() || (dropped && !holder.isPooled()))
        && useOtherThan(null) != OtherUse.CONCURRENT) {
      forget();
    }
  }

  private void forget() {
    transactionEnded();
    siblings.remove(this, registryIndex);
    forgotten = true;
    thread = null;
  }
}
