package io.sluice.internal.engine;

import io.sluice.internal.admission.Limit;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Reads a pool's size, timeout and state through its public getters, which JDBC does not define.
 */
final class PoolGauge {
  // HikariCP, DBCP2, Tomcat JDBC and c3p0, in that order.
  private static final String[] SIZE = {
    "getMaximumPoolSize", "getMaxTotal", "getMaxActive", "getMaxPoolSize"
  };
  private static final String[] TIMEOUT_MILLIS = {
    "getConnectionTimeout", "getMaxWaitMillis", "getMaxWait", "getCheckoutTimeout"
  };

  private final Object pool;
  private final @Nullable Method size;
  private final @Nullable Method timeout;
  private final @Nullable Method closed;

  PoolGauge(DataSource dataSource) {
    pool = getter(dataSource, SIZE) == null ? hikariInside(dataSource) : dataSource;
    size = getter(pool, SIZE);
    timeout = getter(pool, TIMEOUT_MILLIS);
    closed = getter(pool, "isClosed");
  }

  /** The most connections that the pool opens, or {@link Limit#NONE}. */
  long size() {
    return positive(size);
  }

  /** How long the pool lets a borrower wait, or {@link Limit#NONE}. */
  long timeoutNanos() {
    return TimeUnit.MILLISECONDS.toNanos(positive(timeout));
  }

  /** False too for a pool that cannot say. */
  boolean isOpen() {
    return read(closed) instanceof Boolean isClosed && !isClosed;
  }

  private long positive(@Nullable Method getter) {
    return read(getter) instanceof Number value && value.longValue() > 0
        ? value.longValue()
        : Limit.NONE;
  }

  private @Nullable Object read(@Nullable Method getter) {
    try {
      return getter == null ? null : getter.invoke(pool);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  private static @Nullable Method getter(Object pool, String... names) {
    Method[] methods = pool.getClass().getMethods();
    for (String name : names) {
      for (Method method : methods) {
        if (method.getName().equals(name) && method.getParameterCount() == 0) {
          return method;
        }
      }
    }
    return null;
  }

  /** Tracing and logging libraries put a data source of their own around the pool. */
  private static Object hikariInside(DataSource dataSource) {
    try {
      Class<?> hikari =
          Class.forName(
              "com.zaxxer.hikari.HikariDataSource", false, dataSource.getClass().getClassLoader());
      return dataSource.isWrapperFor(hikari) ? dataSource.unwrap(hikari) : dataSource;
    } catch (ClassNotFoundException | SQLException | UnsupportedOperationException e) {
      return dataSource;
    }
  }
}
