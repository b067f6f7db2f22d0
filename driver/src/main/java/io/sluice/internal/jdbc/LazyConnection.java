package io.sluice.internal.jdbc;

import static io.sluice.internal.jdbc.ConnectionProperty.AUTO_COMMIT;
import static io.sluice.internal.jdbc.ConnectionProperty.CATALOG;
import static io.sluice.internal.jdbc.ConnectionProperty.HOLDABILITY;
import static io.sluice.internal.jdbc.ConnectionProperty.ISOLATION;
import static io.sluice.internal.jdbc.ConnectionProperty.READ_ONLY;
import static io.sluice.internal.jdbc.ConnectionProperty.SCHEMA;
import static java.util.Objects.requireNonNull;

import io.sluice.internal.engine.Errors;
import io.sluice.internal.engine.Log;
import io.sluice.internal.engine.PooledLink;
import io.sluice.internal.engine.Session;
import io.sluice.internal.engine.SqlFunction;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Optional;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A connection that borrows a real one only when a statement has been admitted, or when a call
 * cannot be answered without it.
 */
public abstract class LazyConnection extends SluiceConnection implements Connection {
  private final PooledLink link;
  private final DeferredState state;
  final PoolFacts facts;
  private @Nullable DatabaseMetaData lazyMetaData;
  private int openStatements;

  /** The latest of the statements that were made since the last borrowing. */
  private @Nullable DeferredStatement deferred;

  /**
   * Whether the application may hold something, such as a LOB, that lives in the real connection.
   */
  private boolean pinned;

  LazyConnection(Session session, PooledLink link, DeferredState state, PoolFacts facts) {
    super(session);
    this.link = link;
    this.state = state;
    this.facts = facts;
  }

  static LazyConnection create(
      Session session, PooledLink link, DeferredState state, PoolFacts facts) {
    return notGenerated();
  }

  @Override
  final Connection delegate() throws SQLException {
    pinned = true;
    return real();
  }

  @Override
  final Connection real() throws SQLException {
    Connection real = link.connection();
    DeferredStatement latest = deferred;
    if (latest != null) {
      deferred = null;
      latest.prepareAllOn(real);
    }
    return real;
  }

  final DeferredStatement defer(QueuedStatement owner, SqlFunction<Connection, Statement> opener) {
    DeferredStatement made = DeferredStatement.create(this, owner, opener, deferred);
    deferred = made;
    return made;
  }

  @Override
  final @Nullable Connection borrowed() {
    return link.borrowed();
  }

  final <T extends @Nullable Object> T peek(SqlFunction<Connection, T> question)
      throws SQLException {
    return link.peek(question);
  }

  @Override
  final void countStatements(int change) throws SQLException {
    openStatements += change;
    releaseIfUnused();
  }

  private void releaseIfUnused() throws SQLException {
    if (openStatements == 0
        && !pinned
        && session.engine().router().settings().releaseBetweenTransactions()
        && session.isAtRest()
        // PostgreSQL's setSchema replaces a whole search path, which JDBC cannot put back.
        && state.schema() == null) {
      Connection real = link.borrowed();
      try {
        if (real != null) {
          state.undoOn(real, facts);
        }
      } catch (SQLException broken) {
        // The application's own call, perhaps a commit, has succeeded.
        Log.get().debug("Could not reset a connection for the pool", broken);
      }
      link.giveBackQuietly();
    }
  }

  /** The real connection if there is one. Throws if this one is closed. */
  private @Nullable Connection ifBorrowed() throws SQLException {
    if (session.isClosed()) {
      throw Errors.connectionClosed();
    }
    return link.borrowed();
  }

  @Override
  final void checkOpen() throws SQLException {
    ifBorrowed();
  }

  private @Nullable Object get(ConnectionProperty property) throws SQLException {
    if (ifBorrowed() != null) {
      return property.get(real());
    }
    Optional<Object> known = state.report(property);
    return known != null ? known.orElse(null) : state.learn(property, property.get(real()));
  }

  /** A value that is not {@code valid} goes to the driver at once, so that its error is on time. */
  private void set(ConnectionProperty property, @Nullable Object value, boolean valid)
      throws SQLException {
    state.forgetIfRefused(property);
    boolean now =
        ifBorrowed() != null
            || !valid
            || state.dependsOnOrder(property, deferred != null && deferred.anyUnclosed());
    if (now) {
      property.set(real(), value);
    }
    state.set(property, value, now);
  }

  @Override
  public boolean getAutoCommit() throws SQLException {
    return (Boolean) requireNonNull(get(AUTO_COMMIT));
  }

  @Override
  public void setAutoCommit(boolean on) throws SQLException {
    set(AUTO_COMMIT, on, true);
    session.autoCommitSet(on);
    releaseIfUnused();
  }

  @Override
  public boolean isReadOnly() throws SQLException {
    return (Boolean) requireNonNull(get(READ_ONLY));
  }

  @Override
  public void setReadOnly(boolean value) throws SQLException {
    set(READ_ONLY, value, true);
  }

  @Override
  public int getTransactionIsolation() throws SQLException {
    return (Integer) requireNonNull(get(ISOLATION));
  }

  @Override
  public void setTransactionIsolation(int value) throws SQLException {
    set(
        ISOLATION,
        value,
        value == TRANSACTION_READ_UNCOMMITTED
            || value == TRANSACTION_READ_COMMITTED
            || value == TRANSACTION_REPEATABLE_READ
            || value == TRANSACTION_SERIALIZABLE);
  }

  @Override
  public int getHoldability() throws SQLException {
    return (Integer) requireNonNull(get(HOLDABILITY));
  }

  @Override
  public void setHoldability(int value) throws SQLException {
    set(
        HOLDABILITY,
        value,
        value == ResultSet.HOLD_CURSORS_OVER_COMMIT || value == ResultSet.CLOSE_CURSORS_AT_COMMIT);
  }

  @Override
  public @Nullable String getCatalog() throws SQLException {
    return (String) get(CATALOG);
  }

  @Override
  public void setCatalog(@Nullable String value) throws SQLException {
    set(CATALOG, value, value != null);
  }

  @Override
  public @Nullable String getSchema() throws SQLException {
    return (String) get(SCHEMA);
  }

  @Override
  public void setSchema(@Nullable String value) throws SQLException {
    set(SCHEMA, value, value != null);
  }

  @Override
  public int getNetworkTimeout() throws SQLException {
    Optional<Object> usual = facts.get(PoolFacts.NETWORK_TIMEOUT);
    if (ifBorrowed() != null || usual == null) {
      return real().getNetworkTimeout();
    }
    return state.networkTimeout == null
        ? (Integer) usual.orElseThrow()
        : state.networkTimeout.millis();
  }

  @Override
  public void setNetworkTimeout(Executor executor, int millis) throws SQLException {
    if (ifBorrowed() != null || millis < 0 || facts.get(PoolFacts.NETWORK_TIMEOUT) == null) {
      real().setNetworkTimeout(executor, millis);
    }
    state.networkTimeout = new DeferredState.NetworkTimeout(executor, millis);
  }

  @Override
  public @Nullable String getClientInfo(String name) throws SQLException {
    checkOpen();
    return state.clientInfo().get(name, link);
  }

  @Override
  final void sendClientInfo(String name, @Nullable String value) throws SQLClientInfoException {
    try {
      checkOpen();
      state.clientInfo().set(name, value, link);
    } catch (SQLException e) {
      throw DeferredClientInfo.failure(e);
    }
  }

  @Override
  final void sendClientInfo(Properties properties) throws SQLClientInfoException {
    try {
      delegate().setClientInfo(properties);
    } catch (SQLException e) {
      throw DeferredClientInfo.failure(e);
    }
  }

  @Override
  public void commit() throws SQLException {
    // Under auto-commit drivers differ on whether this is an error.
    if (ifBorrowed() != null || getAutoCommit()) {
      super.commit();
      releaseIfUnused();
    }
    state.schemaUncommitted = false;
  }

  @Override
  public void rollback() throws SQLException {
    if (ifBorrowed() != null || getAutoCommit() || state.schemaUncommitted) {
      super.rollback();
      releaseIfUnused();
    }
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    Connection real = ifBorrowed();
    return real == null ? null : real.getWarnings();
  }

  @Override
  public void clearWarnings() throws SQLException {
    Connection real = ifBorrowed();
    if (real != null) {
      real.clearWarnings();
    }
  }

  @Override
  public void beginRequest() throws SQLException {
    Connection real = ifBorrowed();
    if (real != null) {
      real.beginRequest();
    }
  }

  @Override
  public void endRequest() throws SQLException {
    Connection real = ifBorrowed();
    if (real != null) {
      real.endRequest();
    }
  }

  @Override
  public DatabaseMetaData getMetaData() throws SQLException {
    checkOpen();
    if (lazyMetaData == null) {
      lazyMetaData = RecordedCall.proxy(DatabaseMetaData.class, new LazyMetaData(this, facts));
    }
    return wrap(lazyMetaData);
  }

  @Override
  public Array createArrayOf(String typeName, Object[] elements) throws SQLException {
    if (ifBorrowed() == null
        && typeName != null
        && Snapshots.of(elements) instanceof Object[] copy) {
      return DeferredArray.create(this, typeName, copy);
    }
    return delegate().createArrayOf(typeName, elements);
  }

  @Override
  public boolean isValid(int seconds) throws SQLException {
    try {
      return !session.isClosed() && link.peek(real -> real.isValid(seconds));
    } catch (SQLException e) {
      if (seconds < 0) {
        throw e;
      }
      return false; // The pool could not connect.
    }
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return (type != null && type.isInstance(this)) || link.peek(real -> wraps(real, type));
  }

  @Override
  public boolean isClosed() throws SQLException {
    Connection real = link.borrowed();
    return session.isClosed() || (real != null && real.isClosed());
  }

  @Override
  public void close() throws SQLException {
    session.closing();
    try {
      link.giveBack();
    } finally {
      session.closed();
    }
  }

  @Override
  public void abort(Executor executor) throws SQLException {
    if (executor == null) {
      throw new SQLException("abort needs an executor", "22023");
    }
    Connection real = link.borrowed();
    // Given back before the driver's tasks had run, it would be aborted under its next borrower.
    Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    if (real != null) {
      real.abort(tasks::add);
    }
    session.closing();
    session.closed();
    executor.execute(
        () -> {
          try {
            tasks.forEach(Runnable::run);
          } finally {
            link.giveBackQuietly();
          }
        });
  }

  @Override
  public String toString() {
    return link.borrowed() == null
        ? "Sluice with no connection"
        : "Sluice with a pooled connection";
  }
}
