package io.sluice.internal.engine;

import io.sluice.internal.dialect.Dialect;
import io.sluice.internal.routing.DemandCalculator;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.Kind;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.SqlCache;
import io.sluice.internal.sql.Trait;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/** What Sluice knows of one connection. */
public final class Session extends ActiveStatements {
  private static final AtomicIntegerFieldUpdater<Session> REGISTERED =
      AtomicIntegerFieldUpdater.newUpdater(Session.class, "registered");

  final ConnectionSource source;
  public final ConnectionHolder holder;

  /** Null unless the connection came by a URL. */
  private final @Nullable OuterPool outerPool;

  public final InternalSqlGate questions = new InternalSqlGate(this);
  final Transaction transaction;
  final int seat = SessionRegistry.ofCurrentThread();

  private volatile boolean closed;
  private SessionSettings initial;
  private SessionSettings sessionSettings;
  private @Nullable Thread thread;
  private volatile int registered;
  private boolean passThrough;
  private boolean readSettings;
  private boolean changedSettings;
  private volatile @Nullable WeakReference<Object> wrapper;

  Session(
      ConnectionSource source,
      BorrowedConnection borrowed,
      SessionSettings sessionSettings,
      @Nullable OuterPool outerPool) {
    this.source = source;
    this.holder = new ConnectionHolder(this, borrowed);
    this.outerPool = outerPool;
    this.initial = sessionSettings;
    this.sessionSettings = sessionSettings;
    this.transaction = new Transaction(autoCommitOf(borrowed.connection()));
  }

  private static boolean autoCommitOf(Connection real) {
    try {
      return real.getAutoCommit();
    } catch (SQLException | RuntimeException | LinkageError broken) {
      return true; // The application's own first call will meet the failure.
    }
  }

  /**
   * Ties the session to its wrapper, to notice when the application drops that. Some drivers then
   * close their connection, and could not if the session kept it reachable.
   */
  public void ownedBy(Object owner) {
    wrapper = new WeakReference<>(owner);
    register();
  }

  public Engine engine() {
    return source.engine;
  }

  public Database database() {
    return source.database;
  }

  public Dialect dialect() {
    return source.database.dialect;
  }

  public SqlCache<ShapeStats> shapes() {
    return source.database.shapes;
  }

  /** Whether its connection is borrowed from a pool below Sluice, and did not come by a URL. */
  public boolean isPooled() {
    return outerPool == null;
  }

  public SessionSettings sessionSettings() {
    return sessionSettings;
  }

  /** The role to trust with privileges. A pool's is otherwise known from its first connection. */
  public String verifiedRole() throws SQLException {
    return isPooled()
        ? dialect().authenticatedUser(holder.connection()).toLowerCase(Locale.ROOT)
        : sessionSettings.role();
  }

  public void sessionSettings(SessionSettings changed) {
    sessionSettings = changed;
  }

  /** Takes the result of {@code SET key}, unless it could reach a pool's next borrower. */
  public void set(String key, SessionSettings changed) throws SQLException {
    if (outerPool != null && outerPool.acceptSet(key)) {
      initial = changed;
    }
    sessionSettings = changed;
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
    resetSessionSettings();
    questions.returnedToPool();
  }

  void watchForReturn() {
    if (outerPool != null) {
      outerPool.watchForReturn();
    }
  }

  /**
   * Whether the current statement is the validation or init SQL of a pool above.
   *
   * @param onlyIfExpected whether to spare the walk of the stack once a borrower has been seen
   */
  boolean runsPoolsOwnSql(boolean onlyIfExpected) {
    return outerPool != null
        && (onlyIfExpected ? outerPool.runsExpectedSql() : outerPool.runsOwnSql());
  }

  /** Forgets what {@code SET} changed. */
  public void resetSessionSettings() {
    sessionSettings = initial.withApplication(sessionSettings.application());
  }

  /** Whether a {@code SluiceDataSource} above this connection manages its statements now. */
  public boolean passesThrough() {
    return passThrough;
  }

  void passThrough(boolean on) {
    passThrough = on;
    if (!on && outerPool != null) {
      outerPool.expectOwnSql();
    }
  }

  public boolean isClosed() {
    return closed;
  }

  /** Whether a statement has run since the last commit or rollback, outside auto-commit. */
  public boolean inTransaction() {
    return transaction.isOpen();
  }

  /** Whether its connection may ever be given back, so that calls on it must be recorded. */
  public boolean mayGiveBack() {
    return source.mayTakeBack() && !passThrough;
  }

  /**
   * Whether the pool, the thread and the transaction all let the connection be given back now. What
   * the application has done with it is the caller's to judge.
   */
  public boolean canGiveBack(Connection real) throws SQLException {
    return !closed
        && !transaction.isOpen()
        && source.takesBack(real)
        && !ThreadSessions.holdOtherThan(this)
        && !dialect().reportsTransaction(real)
        && (!readSettings || source.changes.mayLeave(this));
  }

  /** Notes that the application has read the schema or a variable: see {@link SessionChanges}. */
  public void settingsRead() {
    readSettings = true;
  }

  /** Notes that the application may have changed one of them. */
  public void settingsChanged() {
    changedSettings = true;
    source.changes.noteChange();
  }

  /** Whether its schema, role or variables may differ from those of a new connection. */
  boolean mayHaveOwnSettings() {
    return changedSettings || transaction.ranCommands() || questions.hasRunRoutine();
  }

  /** Called once it has a connection again, or needs none. */
  void detachmentEnded() {
    if (readSettings) {
      source.changes.returned(this);
    }
  }

  /** What this connection's statements are charged now. */
  public DemandCalculator calculator() {
    return source.calculator();
  }

  /** The cost of a statement that will not run; NaN if there is no estimate. */
  public double estimate(
      ParsedSql<ShapeStats> sql, Route route, StatementHandle work, StatementHandle.Part part)
      throws SQLException {
    return new CostEstimator(new Execution(this, sql, work, false), route).ask(part);
  }

  /** Whether some queue asks for costs, and so needs the values of parameters. */
  public boolean asksCosts() {
    return source.engine.router().asksCosts() && !passThrough;
  }

  /** Starts a statement's way through. The caller must end it: see {@link Execution}. */
  public Execution execution(ParsedSql<ShapeStats> sql, StatementHandle work, boolean batch) {
    register();
    takeThread();
    Execution execution = new Execution(this, sql, work, batch);
    add(execution);
    return execution;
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
  }

  /** Called after {@code commit} or {@code rollback}, which drivers refuse under auto-commit. */
  public void transactionEndedByCall() {
    if (!transaction.autoCommit()) {
      transactionEnded();
      followAutoCommit();
    }
  }

  private void transactionEnded() {
    transaction.end();
    endStreams();
  }

  /** Ends all waits, and closes the connection or returns it to its pool. */
  public void close() throws SQLException {
    close(changedSettings && source.changes.hasDetachedReaders());
  }

  private void close(boolean evict) throws SQLException {
    closing();
    try {
      holder.close(evict);
    } finally {
      closed();
    }
  }

  /** As {@link #close()}, but no borrower gets the connection again. */
  public void evict() throws SQLException {
    if (closed) {
      throw Errors.connectionClosed(); // The real one may be another borrower's by now.
    }
    close(true);
  }

  /** Called once the driver has been told to abort. A pool may still expect a {@link #close}. */
  public void aborted() {
    closing();
    holder.writeOff();
    closed();
  }

  private void closing() {
    closed = true;
    wakeAll();
  }

  private void closed() {
    changedSettings = false; // A second close must not evict.
    detachmentEnded();
    transactionEnded();
    if (registered != 0) {
      source.sessions.remove(this);
      thread = null;
      REGISTERED.lazySet(this, 0); // One that was only taken for lost registers again.
    }
  }

  /** As {@link #register}, for a session that no other thread can see yet. */
  void registerNew() {
    REGISTERED.lazySet(this, 1);
    source.register(this);
  }

  void register() {
    if (registered == 0 && REGISTERED.compareAndSet(this, 0, 1)) {
      source.register(this);
      if (closed) {
        source.sessions.remove(this);
      }
    }
  }

  /** Makes this session, with its slots and locks, the current thread's. */
  void takeThread() {
    Thread now = Thread.currentThread();
    if (thread != now) {
      if (SessionRegistry.here() != this) {
        ThreadSessions.add(this);
      }
      thread = now;
    }
  }

  boolean belongsToCurrentThread() {
    return thread == Thread.currentThread() && !closed;
  }

  /** Notes a statement that reached the database. */
  void ran(Shape shape, boolean succeeded) {
    questions.ran(shape);
    if (transaction.ran(shape, succeeded)) {
      endStreams();
      followAutoCommit();
    } else if (succeeded && (shape.kind() == Kind.OTHER || shape.has(Trait.MULTI))) {
      followAutoCommit();
      if (shape.has(Trait.RESETS)) {
        resetSessionSettings();
      }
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

  /** Lets go of a connection that the application has dropped, or that its pool has taken back. */
  void forgetIfAbandoned() {
    WeakReference<Object> owner = wrapper;
    boolean dropped = owner != null && owner.refersTo(null);
    if (dropped && holder.attached() == null) {
      aborted(); // No pool can reclaim what is kept for it.
    } else if (!hasCurrent() && (holder.isLost() || (dropped && !isPooled()))) {
      closed();
    }
  }
}
