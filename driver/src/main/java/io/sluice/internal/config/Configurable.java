package io.sluice.internal.config;

import javax.sql.DataSource;

/**
 * What a {@code SluiceDataSource} unwraps to, so that an integration can give it settings for which
 * the public API has no type.
 */
public interface Configurable {
  /** A {@code SluiceDataSource} above the same pool, with these settings. */
  DataSource with(ConfigSource settings);
}
