package io.sluice.internal.engine;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Standing;
import io.sluice.internal.admission.Ticket;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Wait} waits for, whether this JVM decides or the cluster. Only {@link #lacking} may
 * be called by another thread than the statement's.
 */
sealed interface Claim permits LocalClaim, SharedClaim {
  /** Goes as far as it can now, and returns the ticket once everything is held. */
  @Nullable Ticket advance();

  /**
   * The nanoseconds until {@link #advance} has something to do, unless the thread is woken sooner.
   * It takes no lock, which could swallow that wake-up.
   */
  long untilDue();

  /** The limit that it waits for, if any. */
  @Nullable Limit lacking();

  /** The full waiting room for which it was refused, if it was. */
  @Nullable Limit refusedBy();

  /** The limit that a refused claim would have waited for. */
  @Nullable Limit refusedFor();

  /** Changes what it asks for, within the same scope. It keeps its age. */
  void amend(Demand demand, Standing standing);

  void markOverdue();

  /**
   * Applies the fallback for a limit that has stalled, and returns the nanoseconds until it is
   * worth doing again. With {@code alone}, the patience is this waiter's own.
   */
  long rescue(long patience, boolean alone);

  boolean wasRescued();

  /** Stops waiting, and gives back whatever it holds. */
  void abandon();
}
