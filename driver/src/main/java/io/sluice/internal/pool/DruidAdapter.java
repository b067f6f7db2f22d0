package io.sluice.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/**
 * Druid. On a return it resets auto-commit, read-only, isolation and holdability, but not the
 * catalog or the network timeout.
 */
final class DruidAdapter extends PoolAdapter {
  DruidAdapter(DataSource source, Object pool, boolean exact) {
    super(source, pool, exact);
  }

  /** A pool that limits its waiters must see each of them. */
  @Override
  public long size() {
    return PoolMethods.positive(pool, "getMaxWaitThreadCount") == NONE
        ? PoolMethods.positive(pool, "getMaxActive")
        : NONE;
  }

  @Override
  public long timeoutMillis() {
    return PoolMethods.positive(pool, "getMaxWait");
  }

  @Override
  boolean hasHooks() {
    return !(PoolMethods.get(pool, "getProxyFilters") instanceof List<?> filters
        && filters.isEmpty());
  }

  @Override
  public Connection borrowWithin(long millis) throws SQLException {
    return exact
        ? (Connection) PoolMethods.call(pool, "getConnection", long.class, millis)
        : borrow();
  }
}
