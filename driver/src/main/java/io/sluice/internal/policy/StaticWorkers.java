package io.sluice.internal.policy;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.latency.RecentLatencies;
import io.sluice.internal.routing.ShapeRuns;
import org.jspecify.annotations.Nullable;

/**
 * The workers that {@code database.cpus} sets. A statement takes an active worker, or a large one
 * if its shape usually outlasts {@code large_query_threshold}. One that outlasts it while it runs
 * changes over.
 */
class StaticWorkers implements WorkerPolicy {
  private final WorkerLimits workers;
  private final long largeNanos;
  private final int largeStep;

  StaticWorkers(WorkerLimits workers, long largeNanos) {
    this.workers = workers;
    this.largeNanos = largeNanos;
    this.largeStep = RecentLatencies.step(largeNanos);
  }

  @Override
  public LatencyClass classify(ShapeRuns runs, boolean holdsLocks) {
    return runs.latencies().mostlyReached(largeStep) ? LatencyClass.LARGE : LatencyClass.SHORT;
  }

  @Override
  public final Demand addCharges(Demand demand, LatencyClass latencyClass) {
    Demand ofClass =
        demand
            .plus(workers.active, latencyClass == LatencyClass.SHORT ? 1 : 0)
            .plus(workers.large, latencyClass == LatencyClass.LARGE ? 1 : 0);
    return addFurtherCharges(ofClass, latencyClass).plus(workers.all, 1);
  }

  Demand addFurtherCharges(Demand demand, LatencyClass latencyClass) {
    return demand;
  }

  @Override
  public void onAdmission(LatencyClass latencyClass) {
    if (latencyClass != LatencyClass.LARGE) {
      workers.smallArrived();
    }
  }

  @Override
  public Demand onRunningTick(ShapeRuns runs, Demand held, long ranNanos, long now) {
    return ranNanos >= largeNanos && workers.isSmall(held) ? workers.asLarge(held) : held;
  }

  @Override
  public final long untilRecharge(long ranNanos) {
    return ranNanos < largeNanos ? largeNanos - ranNanos : Long.MAX_VALUE;
  }

  @Override
  public @Nullable String describe(ShapeRuns runs) {
    return classify(runs, false) == LatencyClass.LARGE ? "large, by its recent runs" : null;
  }
}
