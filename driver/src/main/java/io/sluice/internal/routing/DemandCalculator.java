package io.sluice.internal.routing;

import static io.sluice.internal.sql.Values.UNSET;
import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.config.Band;
import io.sluice.internal.config.BandLimits;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.Trait;
import org.jspecify.annotations.Nullable;

/**
 * What statements are charged, under one version of the settings, on one database and through one
 * pool. The demands of plain statements are built once and kept.
 */
public final class DemandCalculator {
  private static final int BANDED = 1;
  private static final int LATENCY_CLASS = 2;
  private static final int VARIANTS = LATENCY_CLASS * LatencyClass.values().length;

  private final Router router;
  private final WorkerLimits workers;

  private final int largeStep;

  /** Both are null while autopilot is off, and the share also where there is no pool. */
  private final @Nullable Autopilot autopilot;

  private final @Nullable PoolReserve share;

  /** By queue, then by priority and variant. Filled without a lock: a race builds one twice. */
  private final @Nullable Demand[] @Nullable [] kept;

  public DemandCalculator(Router router, WorkerLimits workers, @Nullable Limit pool) {
    this.router = router;
    this.workers = workers;

    this.largeStep = RecentLatencies.step(router.settings().largeQueryThreshold());
    this.autopilot = router.settings().autopilot() ? workers.autopilot : null;
    this.share = autopilot == null || pool == null ? null : autopilot.shareOf(pool);
    this.kept = new Demand[router.queues().size()][];
  }

  public Router router() {
    return router;
  }

  /** The cost is NaN if there is no estimate. */
  public ResourceEstimate needs(
      ParsedSql<ShapeStats> sql, SessionSettings who, Route route, boolean batch, double cost) {
    return ResourceEstimate.of(sql, who, route, batch, cost, router.settings(), workers);
  }

  /** Whether the statement waits as a large one. */
  public boolean isLarge(ShapeStats stats, boolean batch) {
    return router.settings().workers() != null && stats.latencies(batch).mostlyReached(largeStep);
  }

  /** What a statement that has just come waits as. Call once for each. */
  public LatencyClass arriving(ShapeStats stats, boolean batch, boolean holdsLocks) {
    LatencyClass latencyClass = latencyClass(stats, batch, holdsLocks);
    return autopilot != null
            && latencyClass.hasAdaptiveLimit()
            && autopilot.probes(stats.classifier(batch), latencyClass)
        ? LatencyClass.MIXED
        : latencyClass;
  }

  /** What a statement that has waited at one latency class is to wait as now. */
  public LatencyClass waiting(
      ShapeStats stats, boolean batch, boolean holdsLocks, LatencyClass before) {
    LatencyClass latencyClass = latencyClass(stats, batch, holdsLocks);
    boolean overtaken =
        autopilot != null
            && before.hasAdaptiveLimit()
            && !latencyClass.isAtLeast(before)
            && stats.classifier(batch).wasProbed();
    return overtaken ? before : latencyClass;
  }

  /** What is expected of the shape. */
  public LatencyClass latencyClass(ShapeStats stats, boolean batch, boolean holdsLocks) {
    if (isLarge(stats, batch)) {
      return LatencyClass.LARGE;
    }
    LatencyClass latencyClass =
        autopilot == null ? LatencyClass.SHORT : stats.classifier(batch).latencyClass();
    // Whoever waits for its locks would wait with it, and may be what fills the limit.
    return holdsLocks && latencyClass != LatencyClass.LONG ? LatencyClass.SHORT : latencyClass;
  }

  /** Whether the shape is short, in which case its arrival is noted. */
  public boolean arrivesShort(ShapeStats stats) {
    if (latencyClass(stats, false, false) != LatencyClass.SHORT) {
      return false;
    }
    arrived(LatencyClass.SHORT);
    return true;
  }

  /** Notes a statement that is about to be admitted. */
  public void arrived(LatencyClass latencyClass) {
    if (latencyClass != LatencyClass.LARGE && router.settings().workers() != null) {
      workers.smallArrived();
    }
    if (share != null) {
      share.arrived(latencyClass);
    }
  }

  /** Records a run, which has not yet given back its charges. */
  public void ran(
      ShapeStats stats, boolean batch, LatencyClass latencyClass, long started, long took) {
    stats.latencies(batch).record(took);
    if (autopilot != null) {
      LatencyClassifier classifier = stats.classifier(batch);
      if (classifier.learnsFrom(took)) {
        autopilot.ran(classifier, latencyClass, started, took);
      }
    }
  }

  /** Brings what is believed of a waiting statement up to date with the timer's tick. */
  public void waits(ShapeStats stats, boolean batch, long tick) {
    if (autopilot != null) {
      autopilot.waits(stats.classifier(batch), tick);
    }
  }

  /** What a statement that holds these charges is to hold, now that it has run for so long. */
  public Demand running(ShapeStats stats, boolean batch, Demand held, long ran, long tick) {
    if (!workers.isSmall(held)) {
      return held;
    }
    Demand due =
        autopilot == null
            ? held
            : autopilot.running(stats.classifier(batch), held, share, ran, tick);
    return ran >= router.settings().largeQueryThreshold() ? workers.asLarge(due) : due;
  }

  /** What autopilot believes of a shape, or null if it is off or the shape is large. */
  public @Nullable String classifier(ShapeStats stats) {
    return autopilot == null || isLarge(stats, false)
        ? null
        : autopilot.describe(stats.classifier(false));
  }

  @SuppressWarnings("ReferenceEquality") // PLAIN is a marker.
  public Demand demand(
      ShapeStats stats, Route route, ResourceEstimate needs, LatencyClass latencyClass) {
    int variant = stats.shape().has(Trait.INSERT_VALUES) ? 0 : BANDED;
    if (needs != ResourceEstimate.PLAIN) {
      return build(route, needs, latencyClass, variant);
    }
    Demand[] ofQueue = kept[route.queue().index()];
    if (ofQueue == null) {
      ofQueue = new Demand[(Router.MAX_PRIORITY + 1) * VARIANTS];
      kept[route.queue().index()] = ofQueue;
    }
    int place = route.priority() * VARIANTS + latencyClass.index() * LATENCY_CLASS + variant;
    Demand demand = ofQueue[place];
    if (demand == null) {
      demand = build(route, needs, latencyClass, variant);
      ofQueue[place] = demand;
    }
    return demand;
  }

  /** The bytes that a statement is charged against its queue's {@code memory_limit}. */
  public long memory(Route route, ResourceEstimate needs) {
    QueueSettings queue = route.queue().settings();
    long limit = queue.memoryLimit();
    if (route.memory() != UNSET) {
      return route.memory();
    } else if (limit == Settings.NONE) {
      return router.settings().statementMem();
    } else if (queue.activeStatements() != Settings.NONE) {
      return limit / queue.activeStatements();
    }
    double share = Double.isNaN(needs.cost()) ? 1 : needs.cost() / queue.maxCost();
    return Math.min(limit, Math.max(router.settings().statementMem(), (long) (limit * share)));
  }

  private Demand build(
      Route route, ResourceEstimate needs, LatencyClass latencyClass, int variant) {
    Demand demand = Demand.of(route.queue().limits().group, route.priority());
    if (!needs.isUnderCost(route.queue().settings())) {
      demand = withQueueLimits(demand, route, needs, (variant & BANDED) != 0);
    }
    if (router.settings().workers() != null) {
      demand =
          demand
              .plus(workers.active, latencyClass == LatencyClass.SHORT ? 1 : 0)
              .plus(workers.large, latencyClass == LatencyClass.LARGE ? 1 : 0);
      if (autopilot != null && latencyClass != LatencyClass.SHORT) {
        demand = autopilot.charge(demand, latencyClass, share);
      }
      demand = demand.plus(workers.all, 1);
    }
    return demand.plus(workers.parallel, needs.parallelServers());
  }

  private Demand withQueueLimits(
      Demand empty, Route route, ResourceEstimate needs, boolean banded) {
    QueueSettings queue = route.queue().settings();
    QueueLimits limits = route.queue().limits();
    Demand demand = empty.waitingIn(limits.room);
    Band band = Band.of(route.priority());
    BandLimits ofBand = requireNonNull(queue.bands().get(band));
    if (banded) {
      demand =
          demand
              .waitingIn(limits.bandRooms[QueueLimits.index(band)])
              .plus(
                  limits.bands[QueueLimits.index(band)],
                  ofBand.maxConcurrent() == Settings.NONE ? 0 : 1);
    }
    demand = demand.plus(limits.statements, 1);
    if (queue.memoryLimit() != Settings.NONE) {
      demand = demand.plus(limits.memory, memory(route, needs));
    }
    if (!Double.isInfinite(queue.maxCost())) {
      double cost = Double.isNaN(needs.cost()) ? queue.maxCost() : needs.cost();
      demand = demand.plus(limits.cost, QueueLimits.costUnits(cost));
    }
    return demand;
  }
}
