package io.sluice.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/** Agroal. On a return it resets auto-commit, read-only and isolation, and nothing else. */
final class AgroalAdapter extends PoolAdapter {
  private static final String CONFIGURATION = "getConfiguration";
  private static final String OF_POOL = "connectionPoolConfiguration";

  AgroalAdapter(DataSource source, Object pool, boolean exact) {
    super(source, pool, exact);
  }

  @Override
  public long size() {
    return PoolMethods.positive(pool, CONFIGURATION, OF_POOL, "maxSize");
  }

  @Override
  public long timeoutMillis() {
    return PoolMethods.positive(pool, CONFIGURATION, OF_POOL, "acquisitionTimeout", "toMillis");
  }

  /** The getter throws if no interceptor was ever set. */
  @Override
  boolean hasHooks() {
    return PoolMethods.get(pool, "getPoolInterceptors") instanceof List<?> hooks
        && !hooks.isEmpty();
  }

  @Override
  public boolean mayLendAgain() {
    return PoolMethods.get(
            pool, CONFIGURATION, OF_POOL, "transactionIntegration", "getTransactionAware")
        != null;
  }

  @Override
  public boolean isEnlisted(Connection lent) {
    return PoolMethods.is(lent, "getHandler", "isEnlisted");
  }

  /** Agroal does not look whether a connection that is returned is still open. */
  @Override
  public void evict(Connection lent) throws SQLException {
    PoolMethods.get(lent, "getHandler", "setFlushOnly");
    super.evict(lent);
  }
}
