package io.sluice.internal.policy;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.routing.ShapeRuns;
import org.jspecify.annotations.Nullable;

/**
 * How the statements of one pool or URL share their database's workers, under one version of the
 * settings. The defaults are for settings with no workers: every statement is short, and takes
 * none.
 *
 * <p>A method whose name starts with {@code on} tells the policy of an event. The others change
 * nothing. Any thread may call any of them.
 */
public interface WorkerPolicy {
  WorkerPolicy NONE = new WorkerPolicy() {};

  /** What is expected of a statement. */
  default LatencyClass classify(ShapeRuns runs, boolean holdsLocks) {
    return LatencyClass.SHORT;
  }

  /** Notes a new statement, and returns the class in which it is to ask for admission. */
  default LatencyClass onArrival(ShapeRuns runs, boolean holdsLocks) {
    return classify(runs, holdsLocks);
  }

  /** The class in which a statement is to go on waiting, when it has waited in {@code before}. */
  default LatencyClass reclassify(ShapeRuns runs, boolean holdsLocks, LatencyClass before) {
    return classify(runs, holdsLocks);
  }

  /** Adds the workers that a statement of this class takes. */
  default Demand addCharges(Demand demand, LatencyClass latencyClass) {
    return demand;
  }

  /** Notes a statement that is about to ask for its limits in an enforced queue. */
  default void onAdmission(LatencyClass latencyClass) {}

  /** Notes that the housekeeper has found a statement waiting. */
  default void onWaitingTick(ShapeRuns runs, long now) {}

  /**
   * Notes that it has found one running, and returns what that statement is to hold from now on.
   */
  default Demand onRunningTick(ShapeRuns runs, Demand held, long ranNanos, long now) {
    return held;
  }

  /** The nanoseconds until a statement that has run for so long may have to be charged anew. */
  default long untilRecharge(long ranNanos) {
    return Long.MAX_VALUE;
  }

  /** Notes a run that {@code runs} has recorded, and that has not yet given back its charges. */
  default void onComplete(ShapeRuns runs, LatencyClass startedAs, long started, long took) {}

  /** Whether such a statement ends so soon that it should spin before it parks in a queue. */
  default boolean spinsBeforeParking(ShapeRuns runs, LatencyClass latencyClass, boolean abovePool) {
    return abovePool && runs.latencies().isAlwaysUnderAMillisecond();
  }

  /**
   * Why the shape is classed as it is, for {@code EXPLAIN QUEUE}; null if there is nothing to say.
   */
  default @Nullable String describe(ShapeRuns runs) {
    return null;
  }
}
