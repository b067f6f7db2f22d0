package io.sluice;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admin.Jmx;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Configurable;
import io.sluice.internal.jdbc.DirectConnection;
import io.sluice.internal.jdbc.LazyPool;
import io.sluice.internal.jdbc.Options;
import io.sluice.internal.jdbc.PoolProxy;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Sluice above a connection pool. Its connections borrow from the pool only once a statement has
 * been admitted, so statements that wait leave the pool to those that can run.
 *
 * <p>A wrapped pool must have one user and one database, since Sluice learns both from its first
 * connection. Where a data source switches credentials or routes, wrap each pool behind it.
 */
public final class SluiceDataSource implements DataSource, AutoCloseable {
  private final DataSource pool;
  private final @Nullable ConfigSource source;
  private final ReentrantLock starting = new ReentrantLock();
  private volatile @Nullable LazyPool lazy;
  private volatile @Nullable SQLException lastFailure;

  private SluiceDataSource(DataSource pool, @Nullable ConfigSource source) {
    DataSource given = pool instanceof PoolProxy proxy ? proxy.sluice() : requireNonNull(pool);
    this.pool = given instanceof SluiceDataSource wrapped ? wrapped.pool : given;
    this.source = source;
    Jmx.install();
  }

  /**
   * Wraps a pool, with the settings that its {@code jdbc:sluice:} URL names. If it has none, they
   * come from the system property {@code sluice.config}, the variable {@code SLUICE_CONFIG} or
   * {@code sluice.properties} on the class path.
   */
  public static SluiceDataSource wrap(DataSource pool) {
    return pool instanceof SluiceDataSource wrapped ? wrapped : new SluiceDataSource(pool, null);
  }

  /** Wraps a pool, with the settings in a file. A bad file fails the first connection. */
  public static SluiceDataSource wrap(DataSource pool, Path settings) {
    return new SluiceDataSource(pool, ConfigSource.of(settings));
  }

  @Override
  public Connection getConnection() throws SQLException {
    LazyPool started = lazy;
    return (started == null ? start() : started).connection();
  }

  /** Such a connection is borrowed at once, since another user's may differ in every default. */
  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    return DirectConnection.borrow(
        () -> pool.getConnection(user, password),
        System.identityHashCode(pool) + " " + user,
        Options.of(source == null ? ConfigSource.find(null) : source));
  }

  private LazyPool start() throws SQLException {
    SQLException failedBefore = lastFailure;
    starting.lock();
    try {
      LazyPool started = lazy;
      SQLException failed = lastFailure;
      if (started != null) {
        return started;
      } else if (failed != null && failed != failedBefore) {
        throw failed; // Else each caller would sit out the pool's timeout in turn.
      }
      try {
        started = LazyPool.of(pool, source);
      } catch (SQLException e) {
        lastFailure = e;
        throw e;
      }
      lazy = started;
      return started;
    } finally {
      starting.unlock();
    }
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
      LazyPool started = lazy;
      if (started != null) {
        started.closed();
      }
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
      return type.cast((Configurable) settings -> new SluiceDataSource(pool, settings));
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
