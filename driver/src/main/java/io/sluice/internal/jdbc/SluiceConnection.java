package io.sluice.internal.jdbc;

import io.sluice.internal.admin.RoleWatch;
import io.sluice.internal.dialect.OptionalCall;
import io.sluice.internal.engine.Database;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.execution.PinReason;
import io.sluice.internal.execution.Session;
import java.sql.Array;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A connection from a URL or from a pool. Every call goes to its real connection.
 *
 * <p>A pooled one may be without it after a refusal: see {@link Pinning}. The calls with which a
 * framework then cleans up are answered here, and any other borrows again.
 */
public abstract class SluiceConnection extends Delegating implements Connection {
  /** One of the {@code prepareStatement} methods. */
  interface Preparer {
    PreparedStatement prepare(Connection real, String sql) throws SQLException;
  }

  static final String APPLICATION_NAME = "ApplicationName";

  final Session session;
  private final Database database;
  private final Pinning pinning;
  private @Nullable SluiceMetaData metaData;

  /** Null unless a role may have been dropped or renamed, with an outcome that is still open. */
  @Nullable RoleWatch roleWatch;

  SluiceConnection(Database database, Session session) {
    this.database = database;
    this.session = session;
    this.pinning = new Pinning(session);
  }

  static SluiceConnection create(Database database, Session session) {
    return notGenerated();
  }

  /** The outermost of Sluice's connections in one that an application or a pool has, or null. */
  public static @Nullable SluiceConnection inside(Connection connection) throws SQLException {
    return OptionalCall.orElse(connection, () -> wraps(connection, SluiceConnection.class), false)
        ? connection.unwrap(SluiceConnection.class)
        : null;
  }

  public final Database database() {
    return database;
  }

  public final Engine engine() {
    return database.engine();
  }

  public final Session session() {
    return session;
  }

  @Override
  final Pinning pinning() {
    return pinning;
  }

  @Override
  final Connection delegate() throws SQLException {
    session.timer().used();
    pinning.used();
    session.gate().beforeCall();
    return session.connection();
  }

  /** The pool's own connection, which from now on stays the same. */
  public final Connection pooled() throws SQLException {
    pinning.pin(PinReason.SETTER);
    return delegate();
  }

  /** The real connection, or null while it is given back. */
  private @Nullable Connection attached() throws SQLException {
    session.timer().used();
    pinning.used();
    session.gate().beforeCall();
    Connection real = session.holder().attached();
    if (real == null && session.isClosed()) {
      throw Errors.connectionClosed();
    }
    return real;
  }

  /** Called after each setter that is not written out here. Pools do not reset those. */
  final void changed(String signature, @Nullable Object... arguments) {
    pinning.pin(PinReason.SETTER);
    session.holder().sessionChanged();
  }

  @Override
  public String getSchema() throws SQLException {
    session.holder().sessionRead();
    return delegate().getSchema();
  }

  @Override
  public String getCatalog() throws SQLException {
    session.holder().sessionRead();
    return delegate().getCatalog();
  }

  private Object get(ConnectionSetting setting) throws SQLException {
    Object known = attached() == null ? pinning.valueOf(setting) : null;
    return known != null ? known : setting.get(delegate());
  }

  /** The real connection for a setter, or null if the setter can be made when it has one again. */
  private @Nullable Connection beforeSetting(ConnectionSetting setting, Object value)
      throws SQLException {
    if (attached() == null && setting.accepts(value)) {
      return null;
    }
    Connection real = delegate();
    pinning.changing(setting);
    return real;
  }

  private void set(ConnectionSetting setting, Object value) throws SQLException {
    Connection real = beforeSetting(setting, value);
    if (real != null) {
      setting.set(real, value);
    }
    pinning.changed(setting, value);
  }

  @Override
  public boolean getAutoCommit() throws SQLException {
    return (Boolean) get(ConnectionSetting.AUTO_COMMIT);
  }

  @Override
  public void setAutoCommit(boolean on) throws SQLException {
    session.beforeAutoCommit(on);
    set(ConnectionSetting.AUTO_COMMIT, on);
    session.autoCommitSet(on);
    settleRoles(true);
  }

  @Override
  public boolean isReadOnly() throws SQLException {
    return (Boolean) get(ConnectionSetting.READ_ONLY);
  }

  @Override
  public void setReadOnly(boolean on) throws SQLException {
    set(ConnectionSetting.READ_ONLY, on);
  }

  @Override
  public int getTransactionIsolation() throws SQLException {
    return (Integer) get(ConnectionSetting.ISOLATION);
  }

  @Override
  public void setTransactionIsolation(int level) throws SQLException {
    set(ConnectionSetting.ISOLATION, level);
  }

  @Override
  public int getNetworkTimeout() throws SQLException {
    return (Integer) get(ConnectionSetting.NETWORK_TIMEOUT);
  }

  @Override
  public void setNetworkTimeout(Executor executor, int millis) throws SQLException {
    Connection real = beforeSetting(ConnectionSetting.NETWORK_TIMEOUT, millis);
    if (real != null) {
      real.setNetworkTimeout(executor, millis);
    }
    pinning.changed(ConnectionSetting.NETWORK_TIMEOUT, millis);
  }

  @Override
  public void commit() throws SQLException {
    endTransaction(true);
  }

  @Override
  public void rollback() throws SQLException {
    // It has been rolled back, and a second exception would hide the first. A pool above must get
    // one.
    if (!session.timer().hasReportedExpiry() || !session.holder().isPooled()) {
      endTransaction(false);
    }
  }

  private void endTransaction(boolean commit) throws SQLException {
    session.timer().beforeEnd();
    Connection real = attached();
    if (real == null) {
      return; // It was given back with no transaction.
    }
    session.endStreams();
    boolean succeeded = false;
    try {
      if (commit) {
        real.commit();
      } else {
        real.rollback();
      }
      succeeded = true;
    } finally {
      session.transactionEndedByCall(succeeded);
      settleRoles(true);
    }
    pinning.returnKeptConnection();
  }

  final void settleRoles(boolean succeeded) {
    RoleWatch watch = roleWatch;
    if (watch != null && watch.settle(succeeded)) {
      roleWatch = null;
    }
  }

  @Override
  public Savepoint setSavepoint() throws SQLException {
    return begun(delegate().setSavepoint());
  }

  @Override
  public Savepoint setSavepoint(String name) throws SQLException {
    return begun(delegate().setSavepoint(name));
  }

  private Savepoint begun(Savepoint savepoint) {
    pinning.pin(PinReason.SAVEPOINT);
    session.transactionBegun();
    return savepoint;
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    Connection real = attached();
    return real == null ? null : real.getWarnings();
  }

  @Override
  public void clearWarnings() throws SQLException {
    session.clearingWarnings();
    Connection real = attached();
    if (real != null) {
      real.clearWarnings();
    }
  }

  @Override
  public void beginRequest() throws SQLException {
    session.beginRequest();
    pooled().beginRequest();
  }

  @Override
  public void endRequest() throws SQLException {
    session.endRequest();
    pooled().endRequest();
  }

  @Override
  public @Nullable DatabaseMetaData getMetaData() throws SQLException {
    Connection real = delegate();
    DatabaseMetaData drivers = real.getMetaData();
    if (drivers != null && (metaData == null || !metaData.wraps(drivers))) {
      metaData = SluiceMetaData.create(this, real, drivers);
    }
    return drivers == null ? null : metaData;
  }

  @Override
  public Array createArrayOf(String typeName, Object[] elements) throws SQLException {
    Array array = delegate().createArrayOf(typeName, elements);
    pinning.createdArray(array, typeName, elements);
    return array;
  }

  @Override
  public void setClientInfo(String name, @Nullable String value) throws SQLClientInfoException {
    forClientInfo().setClientInfo(name, value);
    if (APPLICATION_NAME.equals(name)) {
      session.settings(session.settings().withApplication(value));
    }
  }

  @Override
  public void setClientInfo(Properties properties) throws SQLClientInfoException {
    forClientInfo().setClientInfo(properties);
    String name = properties == null ? null : properties.getProperty(APPLICATION_NAME);
    session.settings(session.settings().withApplication(name));
  }

  /** JDBC lets {@code setClientInfo} throw only this type. */
  private Connection forClientInfo() throws SQLClientInfoException {
    try {
      return pooled();
    } catch (SQLException e) {
      throw new SQLClientInfoException(e.getMessage(), e.getSQLState(), Map.of(), e);
    }
  }

  @Override
  public boolean isValid(int seconds) throws SQLException {
    Connection real;
    try {
      real = delegate();
    } catch (SQLException noneToBeHad) {
      return false;
    }
    return real.isValid(seconds);
  }

  @Override
  public boolean isClosed() throws SQLException {
    if (session.timer().hasExpired()) {
      return true;
    }
    Connection real = session.holder().attached();
    boolean realIsClosed = real != null && real.isClosed();
    // The checkout's thread may have given it back meanwhile, which closes a pool's proxy.
    return (real != null && real == session.holder().attached())
        ? realIsClosed
        : session.isClosed();
  }

  @Override
  public void close() throws SQLException {
    pinning.used();
    session.close();
  }

  /** Closes the connection so that its pool lends it to nobody again. */
  public final void evict() throws SQLException {
    pinning.used();
    session.evict();
  }

  @Override
  public void abort(Executor executor) throws SQLException {
    Connection real = session.holder().attached();
    if (real != null) {
      real.abort(executor);
    }
    session.aborted();
  }

  @Override
  public String toString() {
    Connection real = session.holder().attached();
    return real == null
        ? "Sluice with no connection"
        : "Sluice around " + real.getClass().getName();
  }

  @Override
  public Statement createStatement() throws SQLException {
    return SluiceStatement.create(this).open(real -> real.createStatement());
  }

  @Override
  public Statement createStatement(int type, int concurrency) throws SQLException {
    return SluiceStatement.create(this).open(real -> real.createStatement(type, concurrency));
  }

  @Override
  public Statement createStatement(int type, int concurrency, int holdability) throws SQLException {
    return SluiceStatement.create(this)
        .open(real -> real.createStatement(type, concurrency, holdability));
  }

  @Override
  public PreparedStatement prepareStatement(String sql) throws SQLException {
    return prepare(sql, (real, text) -> real.prepareStatement(text));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int keys) throws SQLException {
    return prepare(sql, (real, text) -> real.prepareStatement(text, keys));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int[] columns) throws SQLException {
    int[] copy = columns == null ? null : columns.clone();
    return prepare(sql, (real, text) -> real.prepareStatement(text, copy));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, String[] columns) throws SQLException {
    String[] copy = columns == null ? null : columns.clone();
    return prepare(sql, (real, text) -> real.prepareStatement(text, copy));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int type, int concurrency)
      throws SQLException {
    return prepare(sql, (real, text) -> real.prepareStatement(text, type, concurrency));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int type, int concurrency, int holdability)
      throws SQLException {
    return prepare(
        sql, (real, text) -> real.prepareStatement(text, type, concurrency, holdability));
  }

  @Override
  public CallableStatement prepareCall(String sql) throws SQLException {
    return call(sql, real -> real.prepareCall(sql));
  }

  @Override
  public CallableStatement prepareCall(String sql, int type, int concurrency) throws SQLException {
    return call(sql, real -> real.prepareCall(sql, type, concurrency));
  }

  @Override
  public CallableStatement prepareCall(String sql, int type, int concurrency, int holdability)
      throws SQLException {
    return call(sql, real -> real.prepareCall(sql, type, concurrency, holdability));
  }

  private PreparedStatement prepare(String sql, Preparer preparer) throws SQLException {
    SluicePreparedStatement statement = SluicePreparedStatement.create(this, sql);
    if (statement.acquisition(preparer)) {
      return AdminPreparedStatement.create(this, sql, preparer);
    }
    statement.open(real -> preparer.prepare(real, sql));
    return statement;
  }

  private CallableStatement call(String sql, SqlFunction<Connection, Statement> opener)
      throws SQLException {
    SluiceCallableStatement statement = SluiceCallableStatement.create(this, sql);
    statement.open(opener);
    return statement;
  }
}
