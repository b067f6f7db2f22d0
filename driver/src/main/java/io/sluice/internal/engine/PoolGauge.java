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
  private static final String[] TYPES = {
    "com.zaxxer.hikari.HikariDataSource",
    "org.apache.commons.dbcp2.BasicDataSource",
    "org.apache.tomcat.jdbc.pool.DataSource",
    "com.mchange.v2.c3p0.ComboPooledDataSource"
  };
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

  /** DBCP2 has it, and no other. */
  private final @Nullable Method reclaimsOnBorrow;

  PoolGauge(DataSource dataSource) {
    pool = getter(dataSource, SIZE) == null ? poolInside(dataSource) : dataSource;
    size = getter(pool, SIZE);
    timeout = getter(pool, TIMEOUT_MILLIS);
    closed = getter(pool, "isClosed");
    reclaimsOnBorrow = getter(pool, "getRemoveAbandonedOnBorrow");
  }

  /**
   * The most connections that the pool lends, or {@link Limit#NONE}. A pool that takes abandoned
   * ones back only when it is asked for another has to be asked even when it is empty.
   */
  long size() {
    return read(size) instanceof Number most
            && most.longValue() > 0
            && !Boolean.TRUE.equals(read(reclaimsOnBorrow))
        ? most.longValue()
        : Limit.NONE;
  }

  /** How long the pool lets a borrower wait, or {@link Limit#NONE}. */
  long timeoutNanos() {
    long shortest = reclaimsOnBorrow == null ? 1 : 0; // The others take 0 for no limit.
    return read(timeout) instanceof Number millis && millis.longValue() >= shortest
        ? TimeUnit.MILLISECONDS.toNanos(millis.longValue())
        : Limit.NONE;
  }

  /** False too for a pool that cannot say. */
  boolean isOpen() {
    return Boolean.FALSE.equals(read(closed));
  }

  /** False too for a pool that cannot say. */
  boolean isClosed() {
    return Boolean.TRUE.equals(read(closed));
  }

  boolean isTomcat() {
    for (Class<?> type = pool.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().startsWith("org.apache.tomcat.jdbc.pool.")) {
        return true;
      }
    }
    return false;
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
  private static Object poolInside(DataSource dataSource) {
    for (String name : TYPES) {
      try {
        Class<?> type = Class.forName(name, false, dataSource.getClass().getClassLoader());
        if (dataSource.isWrapperFor(type)) {
          return dataSource.unwrap(type);
        }
      } catch (ClassNotFoundException | SQLException | UnsupportedOperationException e) {
        // Not this pool.
      }
    }
    return dataSource;
  }
}
