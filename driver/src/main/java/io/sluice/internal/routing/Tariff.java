package io.sluice.internal.routing;

import static io.sluice.internal.sql.Values.UNSET;
import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.config.Band;
import io.sluice.internal.config.BandLimits;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.sql.Read;
import io.sluice.internal.sql.Trait;
import org.jspecify.annotations.Nullable;

/**
 * What statements are charged, under one version of the settings, on one database and through one
 * pool. The demands of plain statements are built once and kept.
 */
public final class Tariff {
  private static final int BANDED = 1;
  private static final int PACE = 2;
  private static final int VARIANTS = PACE * Pace.values().length;

  private final Router router;
  private final WorkerLimits workers;

  private final int largeStep;

  /** Both are null while autopilot is off, and the share also where there is no pool. */
  private final @Nullable Autopilot autopilot;

  private final @Nullable PoolShare share;

  /** By queue, then by priority and variant. Filled without a lock: a race builds one twice. */
  private final @Nullable Demand[] @Nullable [] kept;

  public Tariff(Router router, WorkerLimits workers, @Nullable Limit pool) {
    this.router = router;
    this.workers = workers;

    this.largeStep = History.step(router.settings().largeQueryThreshold());
    this.autopilot = router.settings().autopilot() ? workers.autopilot : null;
    this.share = autopilot == null || pool == null ? null : autopilot.shareOf(pool);
    this.kept = new Demand[router.queues().size()][];
  }

  public Router router() {
    return router;
  }

  /** The cost is NaN if there is no estimate. */
  public Needs needs(Read<Profile> sql, Requester who, Route route, boolean batch, double cost) {
    return Needs.of(sql, who, route, batch, cost, router.settings(), workers);
  }

  /** Whether the statement waits as a large one. */
  public boolean isLarge(Profile profile, boolean batch) {
    return router.settings().workers() != null && profile.history(batch).mostlyReached(largeStep);
  }

  /** What a statement that has just come waits as. Call once for each. */
  public Pace arriving(Profile profile, boolean batch, boolean holdsLocks) {
    Pace pace = pace(profile, batch, holdsLocks);
    return autopilot != null && pace.isThrottled() && autopilot.scouts(profile.belief(batch), pace)
        ? Pace.MIXED
        : pace;
  }

  /** What a statement that has waited at one pace is to wait as now. */
  public Pace waiting(Profile profile, boolean batch, boolean holdsLocks, Pace before) {
    Pace pace = pace(profile, batch, holdsLocks);
    boolean overtaken =
        autopilot != null
            && before.isThrottled()
            && !pace.isAtLeast(before)
            && profile.belief(batch).wasScouted();
    return overtaken ? before : pace;
  }

  /** What is expected of the shape. */
  public Pace pace(Profile profile, boolean batch, boolean holdsLocks) {
    if (isLarge(profile, batch)) {
      return Pace.LARGE;
    }
    Pace pace = autopilot == null ? Pace.SHORT : profile.belief(batch).pace();
    // Whoever waits for its locks would wait with it, and may be what fills the limit.
    return holdsLocks && pace != Pace.LONG ? Pace.SHORT : pace;
  }

  /** Whether the shape is short, in which case its arrival is noted. */
  public boolean arrivesShort(Profile profile) {
    if (pace(profile, false, false) != Pace.SHORT) {
      return false;
    }
    arrived(Pace.SHORT);
    return true;
  }

  /** Notes a statement that is about to be admitted. */
  public void arrived(Pace pace) {
    if (pace != Pace.LARGE && router.settings().workers() != null) {
      workers.smallArrived();
    }
    if (share != null) {
      share.arrived(pace);
    }
  }

  /** Records a run, which has not yet given back its charges. */
  public void ran(Profile profile, boolean batch, Pace pace, long started, long took) {
    profile.history(batch).record(took);
    if (autopilot != null) {
      Belief belief = profile.belief(batch);
      if (belief.learnsFrom(took)) {
        autopilot.ran(belief, pace, started, took);
      }
    }
  }

  /** Brings what is believed of a waiting statement up to date with the timer's tick. */
  public void waits(Profile profile, boolean batch, long tick) {
    if (autopilot != null) {
      autopilot.waits(profile.belief(batch), tick);
    }
  }

  /** What a statement that holds these charges is to hold, now that it has run for so long. */
  public Demand running(Profile profile, boolean batch, Demand held, long ran, long tick) {
    if (!workers.isSmall(held)) {
      return held;
    }
    Demand due =
        autopilot == null ? held : autopilot.running(profile.belief(batch), held, share, ran, tick);
    return ran >= router.settings().largeQueryThreshold() ? workers.asLarge(due) : due;
  }

  /** What autopilot believes of a shape, or null if it is off or the shape is large. */
  public @Nullable String belief(Profile profile) {
    return autopilot == null || isLarge(profile, false)
        ? null
        : autopilot.describe(profile.belief(false));
  }

  @SuppressWarnings("ReferenceEquality") // PLAIN is a marker.
  public Demand demand(Profile profile, Route route, Needs needs, Pace pace) {
    int variant = profile.shape().has(Trait.INSERT_VALUES) ? 0 : BANDED;
    if (needs != Needs.PLAIN) {
      return build(route, needs, pace, variant);
    }
    Demand[] ofQueue = kept[route.queue().index()];
    if (ofQueue == null) {
      ofQueue = new Demand[(Router.MAX_PRIORITY + 1) * VARIANTS];
      kept[route.queue().index()] = ofQueue;
    }
    int place = route.priority() * VARIANTS + pace.index() * PACE + variant;
    Demand demand = ofQueue[place];
    if (demand == null) {
      demand = build(route, needs, pace, variant);
      ofQueue[place] = demand;
    }
    return demand;
  }

  /** The bytes that a statement is charged against its queue's {@code memory_limit}. */
  public long memory(Route route, Needs needs) {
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

  private Demand build(Route route, Needs needs, Pace pace, int variant) {
    Demand demand = Demand.of(route.queue().limits().group, route.priority());
    if (!needs.isUnderCost(route.queue().settings())) {
      demand = withQueueLimits(demand, route, needs, (variant & BANDED) != 0);
    }
    if (router.settings().workers() != null) {
      demand =
          demand
              .plus(workers.active, pace == Pace.SHORT ? 1 : 0)
              .plus(workers.large, pace == Pace.LARGE ? 1 : 0);
      if (autopilot != null && pace != Pace.SHORT) {
        demand = autopilot.charge(demand, pace, share);
      }
      demand = demand.plus(workers.all, 1);
    }
    return demand.plus(workers.parallel, needs.parallelServers());
  }

  private Demand withQueueLimits(Demand empty, Route route, Needs needs, boolean banded) {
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
