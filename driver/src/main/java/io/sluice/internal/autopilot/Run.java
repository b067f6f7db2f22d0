package io.sluice.internal.autopilot;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Autopilot's decision on one statement or checkout. A statement whose whole shape is light has
 * none.
 *
 * @param start its virtual start time, which is its place among the waiters
 * @param wasNew whether its flow had not run
 * @param limits those of autopilot's that it is charged; none if it is light
 * @param passes those that count it but do not hold it up
 */
public record Run(
    Arrival arrival,
    Flow flow,
    long start,
    boolean wasNew,
    List<Limit> limits,
    List<Limit> passes) {
  /**
   * What does not change while it waits.
   *
   * @param flows null for a checkout
   * @param features as from {@link SlowValues#features}
   * @param reserve null if it takes no further connection of a pool
   * @param pinned whether it could not wait without its connection
   * @param inQuantum whether its thread's {@link Quantum} goes on
   * @param isFirst whether its shape has not been seen before
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Arrival(
      long at,
      @Nullable Flows flows,
      int[] features,
      boolean needsSlot,
      @Nullable PoolReserve reserve,
      boolean pinned,
      boolean inQuantum,
      boolean isFirst) {
    static Arrival ofCheckout(long at, boolean needsSlot, PoolReserve reserve) {
      return new Arrival(at, null, SlowValues.NO_FEATURES, needsSlot, reserve, false, false, false);
    }
  }

  /** Its flow, for people. */
  public String describe() {
    return flow.describe();
  }

  /** Adds its charges, and its place in the order. */
  public Demand addTo(Demand demand) {
    Demand sum = demand.withVirtualTime(start);
    for (Limit limit : limits) {
      sum = sum.plus(limit, 1);
    }
    return sum;
  }
}
