package io.sluice.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import javax.sql.PooledConnection;

/** Tomcat JDBC. Without an interceptor it resets nothing on a return. */
final class TomcatAdapter extends PoolAdapter {
  TomcatAdapter(DataSource source, Object pool, boolean exact) {
    super(source, pool, exact);
  }

  @Override
  public long size() {
    return PoolMethods.positive(pool, "getMaxActive");
  }

  @Override
  public long timeoutMillis() {
    return PoolMethods.positive(pool, "getMaxWait");
  }

  @Override
  boolean hasHooks() {
    return PoolMethods.get(pool, "getValidator") != null
        || (PoolMethods.get(pool, "getJdbcInterceptors") instanceof String names
            && !names.isBlank());
  }

  @Override
  public Connection physical(Connection lent) throws SQLException {
    return lent instanceof PooledConnection own ? own.getConnection() : super.physical(lent);
  }

  /** Its ResetAbandonedTimer takes each call on the proxy for a sign of life, so none is made. */
  @Override
  public boolean hasTakenBack(Connection lent) {
    return false;
  }
}
