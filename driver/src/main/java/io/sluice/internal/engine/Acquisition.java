package io.sluice.internal.engine;

import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.LocalPermit;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Wait} waits for, whether this JVM decides or the cluster. Only {@link #blockedOn}
 * may be called by another thread than the statement's.
 */
sealed interface Acquisition permits LocalAcquisition, ClusterAcquisition {
  /** Goes as far as it can now, and returns the permit once everything is held. */
  @Nullable LocalPermit advance();

  /**
   * The nanoseconds until {@link #advance} has something to do, unless the thread is woken sooner.
   * It takes no lock, which could swallow that wake-up.
   */
  long untilDue();

  /** The limit that it waits for, if any. */
  @Nullable Limit blockedOn();

  /** The full waiting room for which it was refused, if it was. */
  @Nullable Limit refusedBy();

  /** The limit that a refused claim would have waited for. */
  @Nullable Limit refusedFor();

  /** Changes what it asks for, within the same scope. It keeps its age. */
  void amend(Demand demand, BypassPolicy bypass);

  void markOverdue();

  /**
   * Applies the fallback for a limit that has stalled, and returns the nanoseconds until it is
   * worth doing again. With {@code alone}, the stall timeout is this waiter's own.
   */
  long bypassStalled(long stallTimeout, boolean alone);

  boolean bypassedStall();

  /** Stops waiting, and gives back whatever it holds. */
  void abandon();
}
