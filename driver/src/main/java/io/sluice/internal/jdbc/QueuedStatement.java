package io.sluice.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.engine.Execution;
import io.sluice.internal.engine.Session;
import io.sluice.internal.engine.SqlFunction;
import io.sluice.internal.engine.Stream;
import io.sluice.internal.engine.Work;
import io.sluice.internal.routing.Profile;
import io.sluice.internal.sql.Read;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * The life of a statement: how it is opened, taken through the queue, cancelled and closed, and
 * what becomes of its results.
 *
 * <p>On a lazy connection that has borrowed nothing, calls go to a {@link DeferredStatement} until
 * the statement is admitted or a call needs the driver.
 */
public abstract class QueuedStatement extends Delegating implements Statement, Work {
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

  @SuppressWarnings("NullAway.Init") // Set by open or adopt before the statement is handed out.
  private Statement delegate;

  private @Nullable Statement real;
  private @Nullable DeferredStatement deferred;

  /** The wrapper of the current result. */
  private @Nullable SluiceResultSet rows;

  /** Whether Sluice took the current result from the driver, and the application has not yet. */
  private boolean rowsUnclaimed;

  private @Nullable Cursors cursors;
  private @Nullable String warning;
  private int timeoutSeconds;
  private boolean reachedDriver;
  private volatile boolean closed;

  QueuedStatement(SluiceConnection connection) {
    this.connection = connection;
    this.session = connection.session;
  }

  @Override
  Statement delegate() {
    return delegate;
  }

  /** The JDBC interface of this kind of statement. */
  Class<? extends Statement> type() {
    return Statement.class;
  }

  /** Sends further calls to {@code target}. */
  void delegateTo(Statement target) {
    delegate = target;
  }

  final Statement open(SqlFunction<Connection, Statement> opener) throws SQLException {
    Connection borrowed = connection.borrowed();
    if (borrowed != null) {
      adopt(opener.apply(borrowed));
    } else {
      connection.checkOpen();
      deferred = ((LazyConnection) connection).defer(this, opener);
      delegateTo(deferred);
    }
    return this;
  }

  final void adopt(Statement opened) throws SQLException {
    real = opened;
    deferred = null;
    delegateTo(opened);
    connection.countStatements(1);
  }

  final void checkOpen() throws SQLException {
    if (closed || session.isClosed()) {
      throw new SQLException("The statement is closed", "55000");
    }
  }

  final boolean isDeferred() {
    return deferred != null;
  }

  final ResultSet query(Read<Profile> sql, Call<ResultSet> call) throws SQLException {
    ResultSet result = run(sql, Returns.ROWS, call);
    return rows == null ? result : rows;
  }

  final boolean execute(Read<Profile> sql, Call<Boolean> call) throws SQLException {
    return run(sql, Returns.WHETHER_ROWS, call);
  }

  final <T> T update(Read<Profile> sql, Call<T> call) throws SQLException {
    return run(sql, Returns.COUNT, call);
  }

  final <T> T run(Read<Profile> sql, Returns returns, Call<T> call) throws SQLException {
    forgetResults();
    cursors = null;
    warning = null;
    reachedDriver = false;
    if (closed || session.isClosed() || session.passesThrough()) {
      reachedDriver = true;
      T result = call.run();
      takeRows(rowsOf(result, returns), returns, null);
      return result;
    }
    Execution execution = session.execution(sql, this, returns == Returns.COUNTS);
    try {
      execution.admit();
      if (deferred != null) {
        deferred.open();
      }
      execution.start();
      reachedDriver = true;
      T result = call.run();
      ResultSet produced = rowsOf(result, returns);
      takeRows(produced, returns, execution.succeeded(produced));
      return result;
    } catch (Throwable failure) {
      SQLException instead = execution.failed(failure);
      if (instead != null) {
        throw instead;
      }
      throw failure;
    }
  }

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

  private void takeRows(@Nullable ResultSet produced, Returns returns, @Nullable Stream stream) {
    if (produced != null) {
      rows =
          stream == null
              ? SluiceResultSet.create(connection, this, produced)
              : StreamingResultSet.create(connection, this, produced, stream);
      rowsUnclaimed = returns == Returns.WHETHER_ROWS;
    }
  }

  /** Ends the last execution's results, as the driver would if it saw the next one. */
  final void closeResults() throws SQLException {
    if (rows != null) {
      rows.close();
    }
    forgetResults();
    warning = null;
  }

  final void forgetResults() {
    if (rows != null) {
      session.endStreams(this);
      rows = null;
      rowsUnclaimed = false;
    }
  }

  @Override
  public @Nullable ResultSet getResultSet() throws SQLException {
    // Some drivers give out a result only once.
    if (rowsUnclaimed && !isClosed()) {
      rowsUnclaimed = false;
      return rows;
    }
    ResultSet current = delegate.getResultSet();
    if (current != null && (rows == null || rows.delegate() != current)) {
      rows = SluiceResultSet.create(connection, this, current);
    }
    return current == null ? null : rows;
  }

  @Override
  public boolean getMoreResults() throws SQLException {
    try {
      return delegate.getMoreResults();
    } finally {
      forgetResults();
    }
  }

  @Override
  public boolean getMoreResults(int current) throws SQLException {
    try {
      return delegate.getMoreResults(current);
    } finally {
      forgetResults();
    }
  }

  @Override
  public @Nullable ResultSet getGeneratedKeys() throws SQLException {
    ResultSet keys = delegate.getGeneratedKeys();
    return keys == null ? null : cursors().wrap(keys, this);
  }

  @Override
  final @Nullable Object outward(@Nullable Object value) {
    return value instanceof ResultSet cursor ? cursors().wrap(cursor, null) : value;
  }

  private Cursors cursors() {
    if (cursors == null) {
      cursors = new Cursors(connection);
    }
    return cursors;
  }

  @Override
  public @Nullable Connection getConnection() throws SQLException {
    // A closed statement throws with some drivers, and has no connection with others.
    return delegate.getConnection() == null && real != null ? null : connection;
  }

  @Override
  public void setQueryTimeout(int seconds) throws SQLException {
    delegate.setQueryTimeout(seconds);
    timeoutSeconds = seconds;
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    SQLWarning drivers = delegate.getWarnings();
    if (warning == null) {
      return drivers;
    }
    SQLWarning own = new SQLWarning(warning, "01000");
    if (drivers != null) {
      own.setNextWarning(drivers);
    }
    return own;
  }

  @Override
  public void clearWarnings() throws SQLException {
    delegate.clearWarnings();
    warning = null;
  }

  @Override
  public void cancel() throws SQLException {
    session.cancel(this, real);
  }

  @Override
  public void close() throws SQLException {
    boolean wasOpen = !closed;
    closed = true;
    session.closing(this);
    DeferredStatement unopened = deferred;
    Statement opened = real;
    try {
      if (opened != null) {
        opened.close();
      } else if (unopened != null) {
        unopened.discard();
      }
    } finally {
      session.endStreams(this);
    }
    if (wasOpen && opened != null) {
      connection.countStatements(-1);
    }
  }

  @Override
  public boolean isClosed() throws SQLException {
    return real == null ? closed || connection.isClosed() : real.isClosed();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    openToAskFor(type);
    return super.unwrap(type);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    openToAskFor(type);
    return super.isWrapperFor(type);
  }

  private void openToAskFor(@Nullable Class<?> type) throws SQLException {
    if (deferred != null && !(type != null && type.isInstance(this))) {
      deferred.open();
    }
  }

  @Override
  public final Statement running() {
    return requireNonNull(real);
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
    warning = message;
  }

  /** The driver's text, which applications log to see the SQL. */
  @Override
  public String toString() {
    return real == null ? "a statement that the driver has not seen yet" : real.toString();
  }
}
