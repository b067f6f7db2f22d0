package io.sluice.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admin.RoleWatch;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.execution.Execution;
import io.sluice.internal.execution.Session;
import io.sluice.internal.execution.StatementHandle;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The life of a statement: how it is opened, taken through the queue, cancelled and closed.
 *
 * <p>Every call goes to the driver's statement at once. Those that set something are also put in a
 * {@link CallLog}, while there is a use for one. If the statement gives its connection back in
 * order to wait, it is made again from that log.
 */
public abstract class QueuedStatement extends Delegating implements Statement, StatementHandle {
  /** One of the driver's execute methods. */
  interface Call<T> {
    T run() throws SQLException;
  }

  /** What a {@link Call} returns. */
  enum Returns {
    ROWS,
    WHETHER_ROWS,
    COUNT,
    COUNTS
  }

  final SluiceConnection connection;
  final Session session;
  final DriverResults driverResults = new DriverResults(this);

  /** The driver's statement, or a {@link DetachedStatement}. */
  @SuppressWarnings("NullAway.Init") // Set by open or adopt before the statement is handed out.
  private Statement delegate;

  /** Null while its connection is given back, and until it has been made again. */
  private @Nullable Statement real;

  /** Makes the driver's statement. Null once a replay would not give an equal one. */
  private @Nullable SqlFunction<Connection, Statement> opener;

  private @Nullable CallLog log;

  /** Whether the log is read for its parameters too, and not only for a replay. */
  private boolean keepsParameters;

  private @Nullable Shape executing;
  private int timeoutSeconds;
  private boolean closeOnCompletion;
  private boolean reachedDriver;
  private volatile boolean closed;

  QueuedStatement(SluiceConnection connection) {
    this.connection = connection;
    this.session = connection.session;
  }

  @Override
  Statement delegate() throws SQLException {
    session.timer().used();
    return delegate;
  }

  @Override
  final Pinning pinning() {
    return connection.pinning();
  }

  /** The JDBC interface of this kind of statement. */
  Class<? extends Statement> type() {
    return Statement.class;
  }

  /** Sends further calls to {@code target}. */
  void delegateTo(Statement target) {
    delegate = target;
  }

  final Statement open(SqlFunction<Connection, Statement> maker) throws SQLException {
    adopt(maker.apply(connection.delegate()));
    if (!pinning().isPinned()) {
      opener = maker;
    }
    return this;
  }

  final void adopt(Statement opened) {
    real = opened;
    delegateTo(opened);
    pinning().opened();
  }

  /** The log, which from now on is kept for as long as the statement is. */
  final CallLog keepParameters() {
    keepsParameters = true;
    return log();
  }

  private CallLog log() {
    if (log == null) {
      log = new CallLog(pinning());
    }
    return log;
  }

  final boolean records() {
    return opener != null || keepsParameters;
  }

  /** Called after each setter that the driver has accepted. */
  final void changed(String signature, @Nullable Object... arguments) {
    if (records()) {
      log().add(signature, arguments);
    }
  }

  final void addedToBatch(String signature, @Nullable Object... arguments) {
    if (records()) {
      log().addToBatch(signature, arguments);
      if (log().isFull()) {
        stayOnConnection();
      }
    }
  }

  /** Called when the batch has run or has been cleared. */
  void batchEnded() {
    if (log != null) {
      log.forgetBatch();
    }
  }

  /** Gives up on making the statement again, so that it pins its connection while it is open. */
  final void stayOnConnection() {
    opener = null;
    log = keepsParameters ? log : null;
  }

  @Override
  public final boolean isPinned() {
    return pinning().isPinned() || session.inTransaction();
  }

  @Override
  public final void giveBackConnection() {
    if (opener != null
        && !requireNonNull(executing).sessionUse().readsPrevious()
        && log().isRepeatable(session.dialect().copiesParameters())) {
      pinning().giveBack(this);
    }
  }

  /** Closes the driver's statement, since its connection is about to be given back. */
  final void detach(Connection leaving) {
    Statement old = requireNonNull(real);
    real = null;
    delegateTo(DetachedStatement.replacing(old, leaving, this, log()));
  }

  /** The driver's statement, made again if need be. It gets all of the recorded calls, or fails. */
  final Statement reopen() throws SQLException {
    Statement current = real;
    if (current != null) {
      return current;
    }
    checkOpen();
    Statement fresh = requireNonNull(opener).apply(connection.delegate());
    try {
      log().replayOn(fresh, session.dialect().copiesParameters());
    } catch (Throwable e) {
      try (fresh) {
        throw e;
      }
    }
    real = fresh;
    delegateTo(fresh);
    if (closed) {
      fresh.close(); // Whoever closed this statement may have found none to close.
    }
    return fresh;
  }

  final void checkOpen() throws SQLException {
    if (closed || session.isClosed()) {
      throw new SQLException("The statement is closed", "55000");
    }
  }

  final ResultSet query(ParsedSql<ShapeStats> sql, Call<ResultSet> call) throws SQLException {
    ResultSet result = run(sql, Returns.ROWS, call);
    ResultSet wrapper = driverResults.rows();
    return wrapper == null ? result : wrapper;
  }

  /**
   * Takes one execution through the queue. It is one long method so that HotSpot compiles it by
   * itself. Inlined into a caller, it uses up that caller's inlining budget, and costs a tenth
   * more.
   */
  final <T> T run(ParsedSql<ShapeStats> sql, Returns returns, Call<T> call) throws SQLException {
    Shape shape = sql.stats().shape();
    boolean batch = returns == Returns.COUNTS;
    driverResults.reset();
    executing = shape;
    reachedDriver = false;
    session.timer().used();
    if (RoleWatch.mayConcern(shape) && connection.roleWatch == null) {
      connection.roleWatch =
          RoleWatch.begin(
              connection.engine(), session, roleTexts(batch), !batch && !shape.has(Trait.MULTI));
    }
    Execution execution = null;
    boolean succeeded = false;
    try {
      pinning().used();
      reopen();
      if (!closed && !session.isClosed() && !session.passesThrough()) {
        execution = session.execution(sql, this, batch);
        driverResults.executing(execution);
        execution.admit();
        execution.start(reopen());
      }
      reachedDriver = true;
      pinning().runs(shape);
      if (closeOnCompletion || pinning().isPinned()) {
        stayOnConnection(); // With closeOnCompletion, the driver may close it at any time.
      }
      T result = call.run();
      ResultSet produced = rowsOf(result, returns);
      boolean streams = execution != null && execution.succeeded(produced);
      if (produced != null) {
        driverResults.take(produced, returns == Returns.WHETHER_ROWS, streams);
      }
      succeeded = true;
      return result;
    } catch (Throwable failure) {
      Errors.throwIfAny(execution == null ? null : execution.failed(failure));
      throw failure;
    } finally {
      connection.settleRoles(succeeded);
    }
  }

  /** The texts of the execution, of which those that cannot concern a role may be left out. */
  abstract List<String> roleTexts(boolean batch);

  /** Whether the last execution got as far as the driver. */
  final boolean reachedDriver() {
    return reachedDriver;
  }

  private @Nullable ResultSet rowsOf(Object result, Returns returns) throws SQLException {
    if (returns == Returns.ROWS) {
      return (ResultSet) result;
    }
    return returns == Returns.WHETHER_ROWS && (Boolean) result ? delegate.getResultSet() : null;
  }

  @Override
  final @Nullable Object outward(@Nullable Object value) {
    pinning().handedOut(value);
    return value instanceof ResultSet cursor ? driverResults.cursors().wrap(cursor, null) : value;
  }

  @Override
  public @Nullable Connection getConnection() throws SQLException {
    // A closed statement throws with some drivers, and has no connection with others.
    return delegate().getConnection() == null ? null : connection;
  }

  @Override
  public void setQueryTimeout(int seconds) throws SQLException {
    Statement target = delegate();
    boolean ofConnection = session.dialect().sharesQueryTimeout();
    if (ofConnection) {
      pinning().used();
      pinning().changing(ConnectionSetting.QUERY_TIMEOUT);
    }
    target.setQueryTimeout(seconds);
    timeoutSeconds = seconds;
    changed("setQueryTimeout(int)", seconds);
    if (ofConnection) {
      pinning().changed(ConnectionSetting.QUERY_TIMEOUT, seconds);
    }
  }

  @Override
  public void closeOnCompletion() throws SQLException {
    delegate().closeOnCompletion();
    closeOnCompletion = true;
    changed("closeOnCompletion()");
    if (reachedDriver) {
      stayOnConnection();
    }
  }

  final boolean closesOnCompletion() {
    return closeOnCompletion;
  }

  @Override
  public void cancel() throws SQLException {
    session.cancel(this, real);
  }

  @Override
  public void close() throws SQLException {
    boolean wasOpen = !closed;
    closed = true;
    session.wakeAll();
    pinning().used();
    Statement opened = real;
    try {
      driverResults.discardStoppedStream();
      if (opened != null) {
        opened.close();
      }
    } finally {
      driverResults.endStream();
    }
    if (wasOpen) {
      pinning().closed();
    }
  }

  @Override
  public boolean isClosed() throws SQLException {
    Statement opened = real;
    // Another thread may be giving the connection back, and closes the driver's statement for that.
    boolean closedByDriver = opened != null && opened.isClosed();
    return (opened != null && opened == real) ? closedByDriver : (closed || session.isClosed());
  }

  @Override
  public final int timeoutSeconds() {
    return timeoutSeconds;
  }

  @Override
  public final boolean wasClosed() {
    return closed;
  }

  @Override
  public final void warn(String message) {
    driverResults.warn(message);
  }

  /** The driver's text, which applications log to see the SQL. */
  @Override
  public String toString() {
    Statement opened = real;
    return opened == null ? String.valueOf(executing) : opened.toString();
  }
}
