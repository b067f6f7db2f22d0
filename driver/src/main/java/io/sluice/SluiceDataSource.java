package io.sluice;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admin.Admin;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.jdbc.Configurable;
import io.sluice.internal.jdbc.Options;
import io.sluice.internal.jdbc.PoolProxy;
import io.sluice.internal.jdbc.PooledConnections;
import io.sluice.internal.jdbc.SluiceConnection;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Sluice above a connection pool. Each of its connections is borrowed from the pool at once. A
 * statement that has to wait gives it back meanwhile, where that is safe, and so leaves the pool to
 * those that can run.
 *
 * <p>A wrapped pool must have one user and one database, since Sluice learns both from its first
 * connection. Where a data source switches credentials or routes, wrap each pool behind it.
 */
public final class SluiceDataSource implements DataSource, AutoCloseable {
  private final DataSource pool;
  private final PooledConnections connections;

  private SluiceDataSource(DataSource pool, @Nullable Options options) {
    this.pool = withoutProxy(pool) instanceof SluiceDataSource wrapped ? wrapped.pool : pool;
    this.connections = new PooledConnections(this.pool, options);
    Admin.install();
  }

  private static DataSource withoutProxy(DataSource pool) {
    return pool instanceof PoolProxy proxy ? proxy.sluice() : requireNonNull(pool);
  }

  /**
   * Wraps a pool, with the settings that its {@code jdbc:sluice:} URL names. If it has none, they
   * come from the system property {@code sluice.config}, the variable {@code SLUICE_CONFIG} or
   * {@code sluice.properties} on the class path.
   */
  public static SluiceDataSource wrap(DataSource pool) {
    return withoutProxy(pool) instanceof SluiceDataSource wrapped
        ? wrapped
        : new SluiceDataSource(pool, null);
  }

  /** Wraps a pool, with the settings in a file. A bad file fails the first connection. */
  public static SluiceDataSource wrap(DataSource pool, Path settings) {
    return new SluiceDataSource(pool, Options.of(ConfigSource.of(settings)));
  }

  /**
   * Closes a connection of a {@code SluiceDataSource}, and has its pool drop the real one. A pool's
   * own method for that may ignore a connection that it did not make.
   *
   * @throws SQLException also if the connection is closed already, or is not Sluice's
   */
  public static void evict(Connection connection) throws SQLException {
    connection.unwrap(SluiceConnection.class).evict();
  }

  @Override
  public Connection getConnection() throws SQLException {
    return connections.checkOut();
  }

  /** Such a connection is never given back while a statement waits. */
  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    return connections.checkOut(user, password);
  }

  /** Closes the pool, if it can be closed. */
  @Override
  public void close() throws SQLException {
    try {
      if (pool instanceof AutoCloseable closeable) {
        closeable.close();
      } else {
        pool.getClass().getMethod("close").invoke(pool); // Tomcat's has only the method.
      }
      connections.closed();
    } catch (NoSuchMethodException e) {
      // There is nothing to close.
    } catch (SQLException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new SQLException("The pool could not be closed", e);
    }
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    if (type.isInstance(this)) {
      return type.cast(this);
    } else if (type == Configurable.class) {
      return type.cast((Configurable) options -> new SluiceDataSource(pool, options));
    }
    return type.isInstance(pool) ? type.cast(pool) : pool.unwrap(type);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return type.isInstance(this) || type.isInstance(pool) || pool.isWrapperFor(type);
  }

  @Override
  public @Nullable PrintWriter getLogWriter() throws SQLException {
    return pool.getLogWriter();
  }

  @Override
  public void setLogWriter(PrintWriter out) throws SQLException {
    pool.setLogWriter(out);
  }

  @Override
  public int getLoginTimeout() throws SQLException {
    return pool.getLoginTimeout();
  }

  @Override
  public void setLoginTimeout(int seconds) throws SQLException {
    pool.setLoginTimeout(seconds);
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return pool.getParentLogger();
  }
}
