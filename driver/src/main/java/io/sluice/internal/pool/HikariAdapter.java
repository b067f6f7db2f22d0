package io.sluice.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/**
 * HikariCP. On a return it resets auto-commit, read-only, isolation and network timeout, but a
 * catalog or a schema only if it is configured with one.
 */
final class HikariAdapter extends PoolAdapter {
  HikariAdapter(DataSource source, Object pool, boolean exact) {
    super(source, pool, exact);
  }

  @Override
  public long size() {
    return PoolMethods.positive(pool, "getMaximumPoolSize");
  }

  @Override
  public long timeoutMillis() {
    return PoolMethods.positive(pool, "getConnectionTimeout");
  }

  @Override
  public boolean isSuspended() {
    return Boolean.FALSE.equals(PoolMethods.get(pool, "isRunning")) && isOpen();
  }

  @Override
  public Connection borrowWithin(long millis) throws SQLException {
    Object started = exact && isOpen() ? PoolMethods.get(pool, "getHikariPoolMXBean") : null;
    return started == null
        ? borrow()
        : (Connection) PoolMethods.call(started, "getConnection", long.class, millis);
  }

  /** HikariCP ignores the eviction of any connection but its own proxy. */
  @Override
  public void evict(Connection lent) throws SQLException {
    if (lent.getClass().getName().startsWith("com.zaxxer.hikari.")) {
      PoolMethods.call(pool, "evictConnection", Connection.class, lent);
    } else {
      super.evict(lent);
    }
  }
}
