package io.sluice.internal.policy;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.autopilot.Autopilot;
import io.sluice.internal.autopilot.PoolReserve;
import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.routing.ShapeRuns;
import org.jspecify.annotations.Nullable;

/** The static workers, with {@link Autopilot}'s classes between short and large. */
final class AutopilotWorkers extends StaticWorkers {
  private final WorkerLimits workers;
  private final Autopilot autopilot;

  /** Null where there is no pool. */
  private final @Nullable PoolReserve reserve;

  AutopilotWorkers(WorkerLimits workers, long largeNanos, @Nullable Limit pool) {
    super(workers, largeNanos);
    this.workers = workers;
    this.autopilot = workers.autopilot;
    this.reserve = pool == null ? null : autopilot.reserveOf(pool);
  }

  @Override
  public LatencyClass classify(ShapeRuns runs, boolean holdsLocks) {
    if (super.classify(runs, holdsLocks) == LatencyClass.LARGE) {
      return LatencyClass.LARGE;
    }
    LatencyClass expected = runs.classifier().latencyClass();
    // A lock holder counts as SHORT unless it is LONG. Delaying it delays the statements that wait
    // for its locks, and those may be what fills the limit.
    return holdsLocks && expected != LatencyClass.LONG ? LatencyClass.SHORT : expected;
  }

  /** A probe takes a mixed statement's charges, and so skips the line of its own class. */
  @Override
  public LatencyClass onArrival(ShapeRuns runs, boolean holdsLocks) {
    LatencyClass expected = classify(runs, holdsLocks);
    boolean isProbe =
        expected.hasAdaptiveLimit() && autopilot.startsProbe(runs.classifier(), expected);
    return isProbe ? LatencyClass.MIXED : expected;
  }

  /** After a quick probe, those that wait keep their class: their parameters may still be slow. */
  @Override
  public LatencyClass reclassify(ShapeRuns runs, boolean holdsLocks, LatencyClass before) {
    LatencyClass expected = classify(runs, holdsLocks);
    boolean byProbe =
        before.hasAdaptiveLimit() && !expected.isAtLeast(before) && runs.classifier().wasProbed();
    return byProbe ? before : expected;
  }

  @Override
  Demand addFurtherCharges(Demand demand, LatencyClass latencyClass) {
    return latencyClass == LatencyClass.SHORT
        ? demand
        : autopilot.charge(demand, latencyClass, reserve);
  }

  @Override
  public void onAdmission(LatencyClass latencyClass) {
    super.onAdmission(latencyClass);
    if (reserve != null) {
      reserve.arrived(latencyClass);
    }
  }

  @Override
  public void onWaitingTick(ShapeRuns runs, long now) {
    autopilot.waits(runs.classifier(), now);
  }

  @Override
  public Demand onRunningTick(ShapeRuns runs, Demand held, long ranNanos, long now) {
    Demand due =
        workers.isSmall(held)
            ? autopilot.running(runs.classifier(), held, reserve, ranNanos, now)
            : held;
    return super.onRunningTick(runs, due, ranNanos, now);
  }

  @Override
  public void onComplete(ShapeRuns runs, LatencyClass startedAs, long started, long took) {
    if (runs.classifier().learnsFrom(took)) {
      autopilot.ran(runs.classifier(), startedAs, started, took);
    }
  }

  @Override
  public boolean spinsBeforeParking(ShapeRuns runs, LatencyClass latencyClass, boolean abovePool) {
    return latencyClass == LatencyClass.SHORT;
  }

  @Override
  public String describe(ShapeRuns runs) {
    String large = super.describe(runs);
    return large != null ? large : "autopilot: " + autopilot.describe(runs.classifier());
  }
}
