package io.sluice.internal.queueing;

import io.sluice.internal.admission.Limit;
import java.sql.SQLException;

/** A pool below Sluice, as those who wait for one of its connections see it. */
public interface PoolView {
  /** Its connections. */
  Limit limit();

  /** Those of them that slow queues may hold together: all but {@code pool_reserve}. */
  Limit slowQueues();

  /**
   * False for a pool whose connections may stay in a JTA transaction after {@code close}, unseen.
   */
  boolean knowsWhenConnectionsAreFree();

  /** Whether a caller or a statement lacks only a connection. */
  boolean hasWaiters();

  /** A count that changes whenever such a waiter gets one. */
  int waitersServed();

  /**
   * Whether the connections that fill a limit have all done nothing for this many nanoseconds.
   *
   * @param full {@link #slowQueues}, or a limit on the connections of the waiter's queue or tenant
   */
  boolean areHoldersIdle(Limit full, AdmissionPlan waiter, long nanos);

  /**
   * Whether such a limit is full only because of a checkout that has stood in the pool's line for
   * this many nanoseconds, while a connection is kept free for detached waiters.
   */
  boolean isHolderKeptInLine(Limit full, AdmissionPlan waiter, long nanos);

  /** How long it lets a borrower wait, or {@link Limit#NONE}. */
  long timeoutNanos();

  boolean isClosed();

  /** Whether it holds up all borrowers, with their timeouts stopped. */
  boolean isSuspended();

  /** The exception for a caller that has waited in Sluice for all of that timeout. */
  SQLException timedOut(String queue, Limit waitedFor, long waited);
}
