package io.sluice.internal.engine;

import io.sluice.api.Refusal.Reason;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Rule;
import io.sluice.internal.routing.DemandCalculator;
import io.sluice.internal.routing.LatencyClass;
import io.sluice.internal.routing.ResourceEstimate;
import io.sluice.internal.routing.Route;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queued statement's route and charges under one version of the settings. */
public record AdmissionPlan(
    DemandCalculator calculator,
    Route route,
    ResourceEstimate needs,
    Demand demand,
    LatencyClass latencyClass) {
  /** For a statement that has just come. {@code cost} is NaN if there is no estimate. */
  static AdmissionPlan of(
      Execution execution, DemandCalculator calculator, Route route, double cost) {
    LatencyClass latencyClass =
        calculator.arriving(execution.sql.stats(), execution.batch, holdsLocks(execution));
    return at(latencyClass, execution, calculator, route, cost);
  }

  /** The same statement's plan under the settings and the beliefs of now. */
  AdmissionPlan renewed(Execution execution) {
    DemandCalculator now = execution.session.source.calculator();
    return at(
        latencyClassUnder(now, execution), execution, now, execution.route(now), needs.cost());
  }

  private static AdmissionPlan at(
      LatencyClass latencyClass,
      Execution execution,
      DemandCalculator calculator,
      Route route,
      double cost) {
    Session session = execution.session;
    ResourceEstimate needs =
        calculator.needs(execution.sql, session.sessionSettings(), route, execution.batch, cost);
    Demand demand = calculator.demand(execution.sql.stats(), route, needs, latencyClass);
    AdmissionPlan placed = new AdmissionPlan(calculator, route, needs, demand, latencyClass);
    return needs.isUnderCost(placed.queue())
        ? placed
        : placed.forTenant(execution.workload.tenant());
  }

  AdmissionPlan forTenant(@Nullable String tenant) {
    return Objects.equals(tenant, demand.tenant())
        ? this
        : new AdmissionPlan(calculator, route, needs, demand.forTenant(tenant), latencyClass);
  }

  private LatencyClass latencyClassUnder(DemandCalculator prices, Execution execution) {
    return prices.waiting(
        execution.sql.stats(), execution.batch, holdsLocks(execution), latencyClass);
  }

  private static boolean holdsLocks(Execution execution) {
    return execution.session.transaction.holdsLocks();
  }

  /** Whether the settings have changed since, or what is believed of the statement's shape. */
  boolean isOutdated(Execution execution) {
    return execution.session.source.calculator().router() != calculator.router()
        || latencyClassUnder(calculator, execution) != latencyClass;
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
