package io.sluice.internal.engine;

import io.sluice.api.Refusal.Reason;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Rule;
import io.sluice.internal.routing.Needs;
import io.sluice.internal.routing.Pace;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.Tariff;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queued statement's route and charges under one version of the settings. */
public record Placement(Tariff tariff, Route route, Needs needs, Demand demand, Pace pace) {
  /** For a statement that has just come. {@code cost} is NaN if there is no estimate. */
  static Placement of(Execution execution, Tariff tariff, Route route, double cost) {
    Pace pace = tariff.arriving(execution.sql.shape(), execution.batch, holdsLocks(execution));
    return at(pace, execution, tariff, route, cost);
  }

  /** The same statement's placement under the settings and the beliefs of now. */
  Placement renewed(Execution execution) {
    Tariff now = execution.session.source.tariff();
    return at(paceUnder(now, execution), execution, now, execution.route(now), needs.cost());
  }

  private static Placement at(
      Pace pace, Execution execution, Tariff tariff, Route route, double cost) {
    Session session = execution.session;
    Needs needs = tariff.needs(execution.sql, session.requester(), route, execution.batch, cost);
    Demand demand = tariff.demand(execution.sql.shape(), route, needs, pace);
    Placement placed = new Placement(tariff, route, needs, demand, pace);
    return needs.isUnderCost(placed.queue())
        ? placed
        : placed.forTenant(execution.workload.tenant());
  }

  Placement forTenant(@Nullable String tenant) {
    return Objects.equals(tenant, demand.tenant())
        ? this
        : new Placement(tariff, route, needs, demand.forTenant(tenant), pace);
  }

  private Pace paceUnder(Tariff prices, Execution execution) {
    return prices.waiting(execution.sql.shape(), execution.batch, holdsLocks(execution), pace);
  }

  private static boolean holdsLocks(Execution execution) {
    return execution.session.transaction.holdsLocks();
  }

  /** Whether the settings have changed since, or what is believed of the statement's shape. */
  boolean isOutdated(Execution execution) {
    return execution.session.source.tariff().router() != tariff.router()
        || paceUnder(tariff, execution) != pace;
  }

  QueueSettings queue() {
    return route.queue().settings();
  }

  boolean isEnforced() {
    return queue().mode() == Mode.ENFORCE && route.queued();
  }

  /** Why a statement with this route may not run whatever the load, or null if it may. */
  static @Nullable SQLException objection(Route route) {
    String badValue = route.badValue();
    if (badValue != null) {
      return Errors.badValue(badValue);
    }
    Rule rule = route.rejectedBy();
    if (rule != null) {
      return Errors.refusal(
          Reason.RULE,
          route.queue().name(),
          rule.reject() + " (rejected by rule \"" + rule.name() + "\")");
    }
    return null;
  }

  /** The refusal of a statement that costs more than its queue ever admits, or null. */
  @Nullable SQLException overCost() {
    if (!needs.isOverCost(queue())) {
      return null;
    }
    return Errors.refusal(
        Reason.COST,
        queue().name(),
        "the statement's estimated cost of %s is over max_cost of %s"
            .formatted(Errors.number(needs.cost()), Errors.number(queue().maxCost())));
  }
}
