package io.sluice.internal.pool;

/** One pooled connection as a part of JTA transactions. Those of the same connection are equal. */
public interface Enlistment {
  /** Whether it is in a transaction now. */
  boolean lasts();
}
