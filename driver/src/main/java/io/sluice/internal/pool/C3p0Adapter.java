package io.sluice.internal.pool;

import javax.sql.DataSource;

/**
 * c3p0. On a return it resets auto-commit, read-only, isolation, catalog and holdability, but not
 * the schema or the network timeout.
 */
final class C3p0Adapter extends PoolAdapter {
  C3p0Adapter(DataSource source, Object pool, boolean exact) {
    super(source, pool, exact);
  }

  @Override
  public long size() {
    return PoolMethods.positive(pool, "getMaxPoolSize");
  }

  @Override
  public long timeoutMillis() {
    return PoolMethods.positive(pool, "getCheckoutTimeout");
  }

  @Override
  boolean hasHooks() {
    return PoolMethods.get(pool, "getConnectionCustomizerClassName") != null;
  }
}
