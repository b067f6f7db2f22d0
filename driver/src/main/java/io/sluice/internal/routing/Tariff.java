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
  private static final int LARGE = 2;
  private static final int BORROWS = 4;
  private static final int VARIANTS = 8;

  private final Router router;
  private final WorkerLimits workers;
  private final @Nullable Limit pool;
  private final int largeStep;

  /** By queue, then by priority and variant. Filled without a lock: a race builds one twice. */
  private final @Nullable Demand[] @Nullable [] kept;

  public Tariff(Router router, WorkerLimits workers, @Nullable Limit pool) {
    this.router = router;
    this.workers = workers;
    this.pool = pool;
    this.largeStep = History.step(router.settings().largeQueryThreshold());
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

  /** {@code borrows} says whether the statement still needs a connection from the pool. */
  @SuppressWarnings("ReferenceEquality") // PLAIN is a marker.
  public Demand demand(Profile profile, Route route, Needs needs, boolean large, boolean borrows) {
    int variant =
        (profile.shape().has(Trait.INSERT_VALUES) ? 0 : BANDED)
            | (large ? LARGE : 0)
            | (borrows ? BORROWS : 0);
    if (needs != Needs.PLAIN) {
      return build(route, needs, variant);
    }
    Demand[] ofQueue = kept[route.queue().index()];
    if (ofQueue == null) {
      ofQueue = new Demand[(Router.MAX_PRIORITY + 1) * VARIANTS];
      kept[route.queue().index()] = ofQueue;
    }
    int place = route.priority() * VARIANTS + variant;
    Demand demand = ofQueue[place];
    if (demand == null) {
      demand = build(route, needs, variant);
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

  private Demand build(Route route, Needs needs, int variant) {
    Demand demand = Demand.of(route.queue().limits().group, route.priority());
    if (!needs.isUnderCost(route.queue().settings())) {
      demand = withQueueLimits(demand, route, needs, (variant & BANDED) != 0);
    }
    if (router.settings().workers() != null) {
      demand =
          demand
              .plus((variant & LARGE) != 0 ? workers.large : workers.active, 1)
              .plus(workers.all, 1);
    }
    demand = demand.plus(workers.parallel, needs.parallelServers());
    return (variant & BORROWS) != 0 ? demand.plus(requireNonNull(pool), 1) : demand;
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
