package io.sluice.internal.config;

/** Whether a statement that has to wait gives its connection back to the pool. */
public enum PoolRelease {
  /** If the pool is known to lend all of its connections alike. */
  TRANSACTION,
  /** To any data source. */
  TRUSTED,
  /** Never. */
  CLOSE
}
