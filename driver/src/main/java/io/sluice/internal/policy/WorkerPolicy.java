package io.sluice.internal.policy;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.latency.RecentLatencies;
import io.sluice.internal.routing.ShapeRuns;

/**
 * How statements share the workers that {@code database.cpus} sets, under one version of the
 * settings. A statement takes an active worker, or a large one if its shape usually outlasts {@code
 * large_query_threshold}. One that outlasts it while it runs changes over. Without that setting,
 * every statement is small and takes none. Any thread may call any method.
 */
public final class WorkerPolicy {
  private final WorkerLimits workers;
  private final boolean hasWorkers;
  private final long largeNanos;
  private final int largeStep;

  WorkerPolicy(WorkerLimits workers, boolean hasWorkers, long largeNanos) {
    this.workers = workers;
    this.hasWorkers = hasWorkers;
    this.largeNanos = largeNanos;
    this.largeStep = RecentLatencies.step(largeNanos);
  }

  public LatencyClass classify(ShapeRuns runs) {
    return hasWorkers && runs.latencies().mostlyReached(largeStep)
        ? LatencyClass.LARGE
        : LatencyClass.SMALL;
  }

  Demand addCharges(Demand demand, LatencyClass latencyClass) {
    Limit ofClass = latencyClass == LatencyClass.SMALL ? workers.active : workers.large;
    return hasWorkers ? demand.plus(ofClass, 1).plus(workers.all, 1) : demand;
  }

  /** Notes a statement that is about to ask for its limits in an enforced queue. */
  public void onAdmission(LatencyClass latencyClass) {
    if (hasWorkers && latencyClass == LatencyClass.SMALL) {
      workers.smallArrived();
    }
  }

  /** What a statement that has run for so long is to hold from now on. */
  public Demand afterRunning(Demand held, long ranNanos) {
    return ranNanos >= largeNanos && workers.isSmall(held) ? workers.asLarge(held) : held;
  }

  /** The nanoseconds until a statement that has run for so long may have to be charged anew. */
  public long untilRecharge(long ranNanos) {
    return hasWorkers && ranNanos < largeNanos ? largeNanos - ranNanos : Long.MAX_VALUE;
  }
}
