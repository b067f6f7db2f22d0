package io.sluice.internal.jdbc;

import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.engine.Database;
import io.sluice.internal.engine.DirectLink;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.engine.OuterPool;
import io.sluice.internal.engine.Session;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A connection that has its real one for life, as those from a {@code jdbc:sluice:} URL do. */
public abstract class DirectConnection extends SluiceConnection implements Connection {
  private final Connection real;
  private final OuterPool lender;

  DirectConnection(Session session, Connection real, OuterPool lender) {
    super(session);
    this.real = real;
    this.lender = lender;
  }

  static DirectConnection create(Session session, Connection real, OuterPool lender) {
    return notGenerated();
  }

  /** Connects, and wraps the connection. {@code family} is equal for those of one pool. */
  public static Connection open(DirectLink.Connector connector, String family, Options options)
      throws SQLException {
    return connect(connector, false, family, options);
  }

  /** The same for a pool's connection. The pool lends no side connections, which are changed. */
  public static Connection borrow(DirectLink.Connector pool, String family, Options options)
      throws SQLException {
    return connect(pool, true, family, options);
  }

  private static Connection connect(
      DirectLink.Connector connector, boolean pooled, String family, Options options)
      throws SQLException {
    ConfigSource source = options.source();
    Engines.check(source);
    Connection real = connector.connect();
    try {
      if (pooled && wraps(real, DirectConnection.class)) {
        return real; // The pool's own URL queues it.
      }
      Database database = Engines.database(source, real);
      DirectLink link = new DirectLink(database, family, real, pooled ? null : connector);
      Session session = link.open(options.requester(database, real));
      DirectConnection wrapper = create(session, real, link.lender);
      link.ownedBy(wrapper, session);
      return wrapper;
    } catch (Throwable e) {
      try (real) {
        throw e;
      }
    }
  }

  @Override
  final Connection delegate() {
    return real;
  }

  @Override
  final Connection real() {
    return real;
  }

  @Override
  final Connection borrowed() {
    return real;
  }

  @Override
  public @Nullable DatabaseMetaData getMetaData() throws SQLException {
    DatabaseMetaData metaData = real.getMetaData();
    return metaData == null ? null : wrap(metaData);
  }

  @Override
  final void sendClientInfo(String name, @Nullable String value) throws SQLClientInfoException {
    real.setClientInfo(name, value);
  }

  @Override
  final void sendClientInfo(Properties properties) throws SQLClientInfoException {
    real.setClientInfo(properties);
  }

  @Override
  public void clearWarnings() throws SQLException {
    if (lender.takesBackASet()) {
      session.resetRequester();
    }
    real.clearWarnings();
  }

  @Override
  public void beginRequest() throws SQLException {
    lender.beginRequest();
    real.beginRequest();
  }

  @Override
  public void endRequest() throws SQLException {
    lender.endRequest();
    session.resetRequester();
    real.endRequest();
  }

  @Override
  public void close() throws SQLException {
    session.closing();
    try {
      real.close();
    } finally {
      session.closed();
    }
  }

  @Override
  public void abort(Executor executor) throws SQLException {
    real.abort(executor);
    session.closing();
    session.closed();
  }

  @Override
  public String toString() {
    return "Sluice around " + real.getClass().getName();
  }
}
