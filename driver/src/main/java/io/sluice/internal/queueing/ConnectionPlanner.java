package io.sluice.internal.queueing;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.policy.DemandCalculator;
import io.sluice.internal.policy.ResourceEstimate;
import io.sluice.internal.routing.QueueLimits;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.Router;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Works out what one pool's connections are charged for being held in a queue. Any thread may call
 * it.
 */
public final class ConnectionPlanner implements Replanner {
  /** The demands under one version of the settings and one size of the pool. */
  private record Version(
      DemandCalculator calculator, long poolSize, Map<QueueLimits, Demand> demands) {}

  private final Planner planner;
  private final PoolView pool;
  private final boolean attached;

  /** Replaced, by any thread, when it is out of date. */
  private @Nullable Version version;

  /**
   * A connection that is not {@code attached} has been given back. It keeps its place in its queue,
   * but none in the part of the pool that slow queues share.
   */
  public ConnectionPlanner(Planner planner, PoolView pool, boolean attached) {
    this.planner = planner;
    this.pool = pool;
    this.attached = attached;
  }

  /** The demand is empty unless the queue limits connections, or is slow. */
  public AdmissionPlan plan(Route route, @Nullable String tenant) {
    Version current = version();
    Router router = current.calculator.router();
    ResourceQueue queue = route.queue();
    if (!router.has(queue)) {
      return plan(router.renew(route), tenant);
    }
    Demand demand = current.demands.get(queue.limits());
    if (demand == null) {
      demand = demand(queue, current).withPriority(route.priority());
      current.demands.put(queue.limits(), demand);
    }
    return new AdmissionPlan(
        current.calculator,
        route,
        ResourceEstimate.PLAIN,
        demand.withPriority(route.priority()).forTenant(tenant),
        LatencyClass.SMALL,
        queue.settings().mode() == Mode.ENFORCE,
        0,
        null);
  }

  @Override
  public boolean isOutdated(AdmissionPlan plan) {
    Version current = version();
    return plan.calculator().router() != current.calculator.router()
        || (plan.demand().charge(pool.slowQueues()) > 0) != isSlow(plan.queue(), current);
  }

  @Override
  public AdmissionPlan replan(AdmissionPlan before) {
    return plan(before.route(), before.demand().tenant()).with(before.run());
  }

  private Version version() {
    DemandCalculator calculator = planner.calculator();
    long poolSize = pool.limit().configuredCapacity();
    Version known = version;
    if (known == null || known.calculator != calculator || known.poolSize != poolSize) {
      known = new Version(calculator, poolSize, new ConcurrentHashMap<>());
      version = known;
    }
    return known;
  }

  private Demand demand(ResourceQueue queue, Version under) {
    Demand demand = withLimitsOf(queue, Demand.of(queue.limits().holders, 0));
    ResourceQueue parent = queue.parent();
    if (parent != null) {
      demand = withLimitsOf(parent, demand);
      demand =
          queue.settings().tenantMaxConnections() == Settings.NONE
              ? demand.withTenantsOf(parent.limits().holders)
              : demand;
    }
    return demand.plus(pool.slowQueues(), isSlow(queue.settings(), under) ? 1 : 0);
  }

  private Demand withLimitsOf(ResourceQueue queue, Demand demand) {
    boolean limited = queue.settings().limitsConnections() && applies(queue.settings());
    return demand
        .alsoWaitingIn(queue.limits().connectionsLength)
        .plus(queue.limits().connections, limited ? 1 : 0);
  }

  private boolean isSlow(QueueSettings queue, Version under) {
    Settings settings = under.calculator.router().settings();
    return attached
        && settings.isSlow(queue, under.poolSize)
        && applies(queue)
        && settings.connectionsForSlowQueues(under.poolSize) != Settings.NONE;
  }

  private boolean applies(QueueSettings queue) {
    return queue.mode() != Mode.OFF && pool.knowsWhenConnectionsAreFree();
  }
}
