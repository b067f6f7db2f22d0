package io.sluice.internal.queueing;

import io.sluice.internal.admission.Limit;
import java.sql.SQLException;

/** A pool below Sluice, as those who wait for one of its connections see it. */
public interface PoolView {
  /** Its connections. */
  Limit limit();

  /** How long it lets a borrower wait, or {@link Limit#NONE}. */
  long timeoutNanos();

  /** Whether it holds up all borrowers, with their timeouts stopped. */
  boolean isSuspended();

  /** The exception for a caller that has waited in Sluice for all of that timeout. */
  SQLException timedOut(String queue, long waited);
}
