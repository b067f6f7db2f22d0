package io.sluice.internal.jdbc;

import javax.sql.DataSource;

/** Has a pool's class, but hands out Sluice's connections, and so must not be wrapped again. */
public interface PoolProxy {
  /** The {@code SluiceDataSource} behind this proxy. */
  DataSource sluice();
}
