package io.sluice.internal.jdbc;

import javax.sql.DataSource;

/**
 * What a {@code SluiceDataSource} unwraps to, so that an integration can give it options for which
 * the public API has no type.
 */
public interface Configurable {
  /** A {@code SluiceDataSource} above the same pool, with these options. */
  DataSource with(Options options);
}
