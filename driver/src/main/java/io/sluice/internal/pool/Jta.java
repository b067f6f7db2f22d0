package io.sluice.internal.pool;

/** Whether a pool's connections may stay in a JTA transaction after the application closes them. */
public enum Jta {
  NONE,
  /** They may, and {@link PoolAdapter#enlistment} tells until when. */
  OBSERVABLE,
  /** They may, and nothing tells. */
  UNOBSERVABLE
}
