package io.sluice.internal.admission;

import org.jspecify.annotations.Nullable;

/**
 * A permit that has been asked for, of this JVM or of the cluster. Only {@link #blockedOn} may be
 * called by another thread than the one that asked.
 */
public interface PendingPermit {
  /** A waiter that would have waited for one limit was turned away by another, a full queue. */
  record QueueFull(Limit queueLength, Limit blockedOn) {}

  /** Goes as far as it can now, and returns the permit once everything is held. */
  @Nullable Permit poll();

  /**
   * The nanoseconds until {@link #poll} has something to do, unless the thread is woken sooner. It
   * takes no lock, since blocking on one could use up that wake-up.
   */
  long untilDue();

  /** The limit that it waits for, if any. */
  @Nullable Limit blockedOn();

  /** Null unless it was refused as it was made, in which case it holds nothing. */
  @Nullable QueueFull refusal();

  /** Changes what it asks for. It keeps its age. */
  void amend(Demand demand, BypassPolicy bypass);

  /** If it waits only for limits that queues share, puts it before the waiters of every queue. */
  void markOverdue();

  /**
   * Lets one waiter that {@linkplain BypassPolicy#mayBypassStall may} past each limit of which no
   * holder has ended for {@code stallTimeout} nanoseconds. The timeout doubles for each such
   * statement that still runs.
   *
   * @param onlyThis whether no other waiter may pass
   * @return the nanoseconds after which it is worth calling again
   */
  long bypassStalled(long stallTimeout, boolean onlyThis);

  /** Whether it was granted by {@link #bypassStalled}. */
  boolean bypassedStall();

  /** Stops waiting, and gives back whatever it has been granted. */
  void abandon();
}
