package io.sluice.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/**
 * DBCP2, and Tomcat's copy of it. On a return it turns auto-commit on. It resets read-only and
 * isolation only if it is configured with defaults, and the network timeout never.
 */
final class DbcpAdapter extends PoolAdapter {
  DbcpAdapter(DataSource source, Object pool, boolean exact) {
    super(source, pool, exact);
  }

  /** A pool that reclaims abandoned connections only when it is asked must see each request. */
  @Override
  public long size() {
    return PoolMethods.is(pool, "getRemoveAbandonedOnBorrow")
        ? NONE
        : PoolMethods.positive(pool, "getMaxTotal");
  }

  /** Unlike the other pools, it takes 0 for no wait at all. */
  @Override
  public long timeoutMillis() {
    return PoolMethods.get(pool, "getMaxWaitMillis") instanceof Long millis && millis >= 0
        ? millis
        : NONE;
  }

  /** Its subclass for JTA has a transaction manager. */
  @Override
  public boolean mayLendAgain() {
    return PoolMethods.get(pool, "getTransactionManager") != null;
  }

  @Override
  public Jta jta() {
    return mayLendAgain() ? Jta.UNOBSERVABLE : Jta.NONE;
  }

  @Override
  public void evict(Connection lent) throws SQLException {
    PoolMethods.call(pool, "invalidateConnection", Connection.class, lent);
  }
}
