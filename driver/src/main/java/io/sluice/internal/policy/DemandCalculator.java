package io.sluice.internal.policy;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.autopilot.Autopilot;
import io.sluice.internal.autopilot.PoolReserve;
import io.sluice.internal.config.Band;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.routing.QueueLimits;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.Router;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import io.sluice.internal.sql.Values;
import org.jspecify.annotations.Nullable;

/** What statements are charged, under one version of the settings, on one database and one pool. */
public final class DemandCalculator {
  private final Router router;
  private final WorkerLimits workers;
  private final WorkerPolicy policy;
  private final @Nullable Autopilot autopilot;
  private final @Nullable PoolReserve reserve;

  /** {@code pool} is the limit of the pool below, if there is one. */
  public DemandCalculator(Router router, WorkerLimits workers, @Nullable Limit pool) {
    Settings settings = router.settings();
    this.router = router;
    this.workers = workers;
    this.policy =
        new WorkerPolicy(workers, settings.workers() != null, settings.largeQueryThreshold());
    this.autopilot = settings.autopilot() ? workers.autopilot : null;
    this.reserve = autopilot == null || pool == null ? null : autopilot.reserveOf(pool);
  }

  /** Null while it is off. */
  public @Nullable Autopilot autopilot() {
    return autopilot;
  }

  /** Null unless autopilot is on, and there is a pool below. */
  public @Nullable PoolReserve reserve() {
    return reserve;
  }

  public Router router() {
    return router;
  }

  public WorkerLimits workers() {
    return workers;
  }

  public WorkerPolicy policy() {
    return policy;
  }

  /** The cost is NaN if the optimizer has given none. */
  public ResourceEstimate estimate(
      ParsedSql<ShapeStats> sql, SessionSettings session, Route route, boolean batch, double cost) {
    return ResourceEstimate.of(sql, session, route, batch, cost, router.settings(), workers);
  }

  /** The queue's limits come first, then its parent's, then the database's. */
  public Demand demand(
      Shape shape, Route route, ResourceEstimate estimate, LatencyClass latencyClass) {
    ResourceQueue queue = route.queue();
    ResourceQueue parent = queue.parent();
    Demand demand = Demand.of(queue.limits().state, route.priority());
    if (!estimate.isUnderCost(queue.settings())) {
      demand = withLimitsOf(queue, demand, shape, route, estimate);
      if (parent != null && !estimate.isUnderCost(parent.settings())) {
        demand = withLimitsOf(parent, demand, shape, route, estimate);
        demand =
            queue.settings().tenantActiveStatements() == Settings.NONE
                ? demand.withTenantsOf(parent.limits().state)
                : demand;
      }
    }
    return policy
        .addCharges(demand, latencyClass)
        .plus(workers.parallel, estimate.parallelServers());
  }

  /** The bytes that a statement is charged against its queue's {@code memory_limit}. */
  public long memory(Route route, ResourceEstimate estimate) {
    return memory(route.queue().settings(), route, estimate);
  }

  private long memory(QueueSettings queue, Route route, ResourceEstimate estimate) {
    long limit = queue.memoryLimit();
    if (route.memory() != Values.UNSET) {
      return route.memory();
    } else if (limit == Settings.NONE) {
      return router.settings().statementMem();
    } else if (queue.activeStatements() != Settings.NONE) {
      return limit / queue.activeStatements();
    }
    double part = Double.isNaN(estimate.cost()) ? 1 : estimate.cost() / queue.maxCost();
    return Math.min(limit, Math.max(router.settings().statementMem(), (long) (limit * part)));
  }

  private Demand withLimitsOf(
      ResourceQueue owner, Demand before, Shape shape, Route route, ResourceEstimate estimate) {
    QueueSettings queue = owner.settings();
    QueueLimits limits = owner.limits();
    Demand demand = before.alsoWaitingIn(limits.length);
    if (!shape.has(Trait.INSERT_VALUES)) {
      Band band = Band.of(route.priority());
      boolean limited = requireNonNull(queue.bands().get(band)).maxConcurrent() != Settings.NONE;
      demand =
          demand
              .alsoWaitingIn(limits.lengthOf(band))
              .plus(limits.statementsOf(band), limited ? 1 : 0);
    }
    demand = demand.plus(limits.statements, 1);
    if (queue.memoryLimit() != Settings.NONE) {
      demand = demand.plus(limits.memory, memory(queue, route, estimate));
    }
    if (!Double.isInfinite(queue.maxCost())) {
      double cost = Double.isNaN(estimate.cost()) ? queue.maxCost() : estimate.cost();
      demand = demand.plus(limits.cost, QueueLimits.costUnits(cost));
    }
    return demand;
  }
}
