package io.sluice.internal.queueing;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Refusal.Reason;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.QueueState;
import io.sluice.internal.autopilot.Autopilot;
import io.sluice.internal.autopilot.Run;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Rule;
import io.sluice.internal.config.Settings;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.policy.DemandCalculator;
import io.sluice.internal.policy.ResourceEstimate;
import io.sluice.internal.policy.WorkerPolicy;
import io.sluice.internal.routing.Route;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The route and the charges of a queued statement, or of a held connection, under one version of
 * the settings.
 *
 * @param enforced false in observe mode, and for a waiter that a reload has taken out of the queues
 * @param prepaid the nanoseconds that it charges to each time budget; 0 if it is under none
 * @param run null unless autopilot has had to decide on it
 */
public record AdmissionPlan(
    DemandCalculator calculator,
    Route route,
    ResourceEstimate estimate,
    Demand demand,
    LatencyClass latencyClass,
    boolean enforced,
    long prepaid,
    @Nullable Run run) {
  public QueueSettings queue() {
    return route.queue().settings();
  }

  public Settings settings() {
    return calculator.router().settings();
  }

  public WorkerPolicy policy() {
    return calculator.policy();
  }

  /** Whether it is for a connection's place in a queue, and not for a statement. */
  boolean isOfConnection() {
    return demand.queue().purpose() == QueueState.Purpose.CONNECTIONS;
  }

  @SuppressWarnings("ReferenceEquality") // A router has one object for each queue.
  public boolean isInDefaultQueue() {
    return route.queue() == calculator.router().defaultQueue();
  }

  public AdmissionPlan forTenant(@Nullable String tenant) {
    return Objects.equals(tenant, demand.tenant())
        ? this
        : new AdmissionPlan(
            calculator,
            route,
            estimate,
            demand.forTenant(tenant),
            latencyClass,
            enforced,
            prepaid,
            run);
  }

  AdmissionPlan paced(Demand charged, long expected) {
    return new AdmissionPlan(
        calculator, route, estimate, charged, latencyClass, enforced, expected, run);
  }

  /** The same plan under another decision of autopilot's. It has none while autopilot is off. */
  public AdmissionPlan with(@Nullable Run next) {
    if (next == null || calculator.autopilot() == null) {
      return this;
    }
    Demand charged = next.addTo(demand.only(limit -> limit.reach() != Limit.Reach.AUTOPILOT));
    return new AdmissionPlan(
        calculator, route, estimate, charged, latencyClass, enforced, prepaid, next);
  }

  /** The plan of a waiter as autopilot would now decide. It is this one if nothing has changed. */
  @SuppressWarnings("ReferenceEquality")
  AdmissionPlan reviewed() {
    Run due = run == null ? null : autopilot().review(run);
    return due == run ? this : with(due);
  }

  /** Its flow, for people; null while autopilot is off. */
  public @Nullable String flow() {
    return calculator.autopilot() == null ? null : run == null ? "light" : run.describe();
  }

  /** Only for a plan that was made with autopilot on. */
  public Autopilot autopilot() {
    return requireNonNull(calculator.autopilot());
  }

  /** Why the statement may not run whatever the load, or null if it may. */
  @Nullable SQLException objection() {
    SQLException ofRoute = objection(route);
    QueueSettings over = estimate.isOverCost(queue()) ? queue() : queue().parent();
    if (ofRoute != null || over == null || !estimate.isOverCost(over)) {
      return ofRoute;
    }
    return Errors.refusal(
        Reason.COST,
        over.name(),
        "the statement's estimated cost of %s is over max_cost of %s"
            .formatted(Errors.number(estimate.cost()), Errors.number(over.maxCost())));
  }

  /** The same, for all that is known before the cost. */
  static @Nullable SQLException objection(Route route) {
    String badValue = route.badValue();
    if (badValue != null) {
      return Errors.badValue(badValue);
    }
    Rule rule = route.rejectedBy();
    return rule == null
        ? null
        : Errors.refusal(
            rule.source() == Rule.Source.QUARANTINE ? Reason.QUARANTINE : Reason.RULE,
            route.queue().name(),
            rule.reject() + " (rejected by rule \"" + rule.name() + "\")",
            RetryAfter.ofRule(rule));
  }
}
