package io.sluice.internal.admission;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one admitted statement or checkout holds of its limits. Any thread may call any method, and
 * none blocks.
 */
public interface Permit {
  /** What it is charged now, or null after its release. */
  @Nullable Demand held();

  /** The limits that it is counted against now, its tenant's included. */
  List<Limit> limits();

  /**
   * Changes what it is charged, whatever the limits. It does nothing unless it holds {@code from}.
   */
  void recharge(Demand from, Demand to);

  /** Gives back all that it holds. A second call does nothing. */
  void release();

  /**
   * A permit that takes the place of this released one. It is counted at once, whatever the limits.
   */
  Permit resume(Demand demand);

  /**
   * Moves the charge to one of a pool's limits, if any, to a permit of its own, since the
   * connection outlives the statement. Call it before another thread can see this permit.
   */
  @Nullable Permit splitOff(Limit ofPool);

  /**
   * Releases it for good.
   *
   * @param ranNanos how long the statement ran, or 0 if it never started
   */
  default void finish(long ranNanos) {
    release();
  }
}
