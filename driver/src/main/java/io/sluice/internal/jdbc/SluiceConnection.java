package io.sluice.internal.jdbc;

import io.sluice.internal.engine.Session;
import io.sluice.internal.engine.SqlFunction;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** What direct and lazy connections share: they wrap statements, and follow the transaction. */
public abstract class SluiceConnection extends Delegating implements Connection {
  /** One of the {@code prepareStatement} methods. */
  interface Preparer {
    PreparedStatement prepare(Connection real, String sql) throws SQLException;
  }

  static final String APPLICATION_NAME = "ApplicationName";

  final Session session;
  private @Nullable SluiceMetaData metaData;

  SluiceConnection(Session session) {
    this.session = session;
  }

  public final Session session() {
    return session;
  }

  @Override
  abstract Connection delegate() throws SQLException;

  /** The real connection, for a call whose result does not outlive the transaction. */
  abstract Connection real() throws SQLException;

  /** The real connection, or null if it would have to be borrowed. */
  abstract @Nullable Connection borrowed();

  /** Throws if the connection is closed and the driver cannot be left to say so. */
  void checkOpen() throws SQLException {}

  /** Told of each statement that the driver opens (1) or closes (-1). */
  void countStatements(int change) throws SQLException {}

  final DatabaseMetaData wrap(DatabaseMetaData real) {
    SluiceMetaData known = metaData;
    if (known == null || known.delegate() != real) {
      known = SluiceMetaData.create(this, real);
      metaData = known;
    }
    return known;
  }

  @Override
  public void setAutoCommit(boolean on) throws SQLException {
    real().setAutoCommit(on);
    session.autoCommitSet(on);
  }

  @Override
  public void commit() throws SQLException {
    session.endStreams(null);
    try {
      real().commit();
    } finally {
      session.transactionEndedByCall();
    }
  }

  @Override
  public void rollback() throws SQLException {
    session.endStreams(null);
    try {
      real().rollback();
    } finally {
      session.transactionEndedByCall();
    }
  }

  @Override
  public void rollback(Savepoint savepoint) throws SQLException {
    real().rollback(savepoint);
  }

  @Override
  public Savepoint setSavepoint() throws SQLException {
    return begun(real().setSavepoint());
  }

  @Override
  public Savepoint setSavepoint(String name) throws SQLException {
    return begun(real().setSavepoint(name));
  }

  @Override
  public void releaseSavepoint(Savepoint savepoint) throws SQLException {
    real().releaseSavepoint(savepoint);
  }

  private Savepoint begun(Savepoint savepoint) {
    session.transactionBegun();
    return savepoint;
  }

  @Override
  public void setClientInfo(String name, @Nullable String value) throws SQLClientInfoException {
    sendClientInfo(name, value);
    if (APPLICATION_NAME.equals(name)) {
      session.requester(session.requester().withApplication(value));
    }
  }

  @Override
  public void setClientInfo(Properties properties) throws SQLClientInfoException {
    sendClientInfo(properties);
    String name = properties == null ? null : properties.getProperty(APPLICATION_NAME);
    session.requester(session.requester().withApplication(name));
  }

  abstract void sendClientInfo(String name, @Nullable String value) throws SQLClientInfoException;

  abstract void sendClientInfo(Properties properties) throws SQLClientInfoException;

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
    if (statement.claim(preparer)) {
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
