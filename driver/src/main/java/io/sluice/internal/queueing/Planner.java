package io.sluice.internal.queueing;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.autopilot.Autopilot;
import io.sluice.internal.autopilot.Hold;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.latency.RecentLatencies;
import io.sluice.internal.policy.DemandCalculator;
import io.sluice.internal.policy.ResourceEstimate;
import io.sluice.internal.policy.WorkerLimits;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.Router;
import io.sluice.internal.routing.ShapeRuns;
import io.sluice.internal.sql.Trait;
import io.sluice.internal.sql.Values;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Routes and charges the statements of one pool or URL, and learns from their runs. */
public final class Planner {
  /** What planning may need of the statement itself. */
  public interface Subject extends Autopilot.Statement {
    /** The optimizer's estimate, or NaN for none. */
    double cost(Route route) throws SQLException;

    void warn(String message);
  }

  private final QueueSet queues;
  private final WorkerLimits workers;
  private final @Nullable Limit pool;
  private final Pacing pacing;
  private final TableLocks tableLocks;

  /** Replaced, by any thread, when the settings have changed. */
  private DemandCalculator calculator;

  /** {@code pool} is the limit of the pool below, if there is one. */
  public Planner(
      QueueSet queues,
      WorkerLimits workers,
      @Nullable Limit pool,
      Pause.Poller poller,
      TableLocks.Asker asker) {
    this.tableLocks = new TableLocks(queues.clock(), asker);
    this.pacing = new Pacing(queues, poller);
    this.queues = queues;
    this.workers = workers;
    this.pool = pool;
    this.calculator = new DemandCalculator(queues.router(), workers, pool);
  }

  /** What statements are charged under the settings in force. */
  public DemandCalculator calculator() {
    Router router = queues.router();
    DemandCalculator known = calculator;
    if (known.router() != router) {
      known = new DemandCalculator(router, workers, pool);
      calculator = known;
    }
    return known;
  }

  public TableLocks tableLocks() {
    return tableLocks;
  }

  public Pacing pacing() {
    return pacing;
  }

  /**
   * Refuses a statement that comes after its workload's deadline.
   *
   * @return whether it has a deadline to keep
   */
  public boolean checkDeadline(AdmissionRequest request) throws SQLException {
    if (Deadline.left(request.workload()) == Settings.NONE
        || !Deadline.appliesTo(request.shape())) {
      return false;
    }
    QueueSettings queue = route(request).queue().settings();
    if (Deadline.left(request.workload(), queue) <= 0) {
      throw Deadline.refusal(queue);
    }
    return true;
  }

  public Route route(AdmissionRequest request) {
    return route(request, calculator());
  }

  private static Route route(AdmissionRequest request, DemandCalculator under) {
    return under.router().route(request.sql(), request.session(), request.workload());
  }

  /**
   * Plans a statement that has just come.
   *
   * @return null if no queue takes it
   * @throws SQLException if its queue never lets it run, or if asking its cost broke the connection
   */
  public @Nullable AdmissionPlan plan(AdmissionRequest request, Subject subject)
      throws SQLException {
    DemandCalculator current = calculator();
    AdmissionPlan plan = CachedPlan.find(request, current);
    if (plan == null) {
      plan = planAnew(request, subject, current);
    }
    if (plan == null) {
      return null;
    } else if (plan.enforced()) {
      plan.policy().onAdmission(plan.latencyClass());
    }
    plan = pacing.addTo(plan, request);
    Autopilot autopilot = current.autopilot();
    if (autopilot == null || request.runs().flows().isLight()) {
      return plan;
    }
    return plan.with(
        autopilot.arrive(
            request.runs().flows(),
            request.workload().tenant(),
            subject,
            current.reserve(),
            queues.clock().nanoTime()));
  }

  private @Nullable AdmissionPlan planAnew(
      AdmissionRequest request, Subject subject, DemandCalculator current) throws SQLException {
    if (!request.workload().isManaged()) {
      return null;
    }
    Route matched = route(request, current);
    Route route = sparedIfDue(matched, request, current);
    if (route.queue().settings().mode() == Mode.OFF) {
      return null;
    }
    QueueSettings queue = route.queue().settings();
    boolean enforced = queue.mode() == Mode.ENFORCE;
    SQLException objection = AdmissionPlan.objection(route);
    if (enforced) {
      Errors.throwIfAny(objection);
    }
    if (!route.queued()) {
      Cause cause = Cause.of(objection);
      if (cause != null) {
        queues.monitor().wouldRefuse(queue.name(), cause);
      }
      return null;
    }
    if (enforced
        && request.sql().hints().priority() != Values.UNSET
        && request.shape().has(Trait.INSERT_VALUES)) {
      subject.warn("INSERT ... VALUES does not take a query_priority, so the hint is ignored");
    }
    double cost = queue.asksCost() ? subject.cost(route) : Double.NaN;
    AdmissionPlan plan = charge(request, current, route, cost);
    if (enforced) {
      Errors.throwIfAny(plan.objection());
    }
    if (matched.quarantinedBy() == null) {
      CachedPlan.keep(request, plan);
    }
    return plan;
  }

  private Route sparedIfDue(Route route, AdmissionRequest request, DemandCalculator under) {
    return route.quarantinedBy() != null && queues.quarantine().spares(request)
        ? under.router().route(request.sql(), request.session(), request.workload(), true)
        : route;
  }

  /**
   * A waiter's plan is outdated once its settings have changed, or what is expected of its shape.
   */
  public Replanner replanner(AdmissionRequest request) {
    return new Replanner() {
      @Override
      public boolean isOutdated(AdmissionPlan plan) {
        return queues.router() != plan.calculator().router()
            || plan.policy().classify(request.runs()) != plan.latencyClass();
      }

      @Override
      public AdmissionPlan replan(AdmissionPlan before) throws SQLException {
        return Planner.this.replan(request, before);
      }
    };
  }

  /** The cost is not asked again. */
  private AdmissionPlan replan(AdmissionRequest request, AdmissionPlan before) throws SQLException {
    DemandCalculator current = calculator();
    AdmissionPlan plan =
        charge(
            request,
            current,
            sparedIfDue(route(request, current), request, current),
            before.estimate().cost());
    if (plan.queue().mode() == Mode.ENFORCE) {
      Errors.throwIfAny(plan.objection());
    }
    return pacing.addTo(plan, request).with(before.run());
  }

  private static AdmissionPlan charge(
      AdmissionRequest request, DemandCalculator under, Route route, double cost) {
    LatencyClass latencyClass = under.policy().classify(request.runs());
    QueueSettings queue = route.queue().settings();
    ResourceEstimate estimate =
        under.estimate(request.sql(), request.session(), route, request.batch(), cost);
    Demand demand = under.demand(request.shape(), route, estimate, latencyClass);
    boolean enforced = queue.mode() == Mode.ENFORCE && route.queued();
    AdmissionPlan plan =
        new AdmissionPlan(under, route, estimate, demand, latencyClass, enforced, 0, null);
    return estimate.isUnderCost(queue) ? plan : plan.forTenant(request.workload().tenant());
  }

  /**
   * Learns from a run, before it gives back its charges. Two kinds say nothing of their shape: a
   * quick failure, and a slow write that ended just after a lock holder was let past a limit, since
   * that write was probably waiting for the holder.
   */
  public void recordRun(
      AdmissionRequest request,
      AdmissionPlan plan,
      @Nullable Hold hold,
      long started,
      long took,
      Quarantine.Outcome outcome) {
    queues.quarantine().ran(request, plan, started, took, outcome, tableLocks);
    boolean telling =
        took < RecentLatencies.BRIEF_NANOS
            ? outcome == Quarantine.Outcome.SUCCEEDED
            : !(request.isRowWrite()
                && started + took - workers.lastBypass() < RecentLatencies.BRIEF_NANOS);
    if (telling) {
      ShapeRuns runs = request.runs();
      runs.latencies().record(took);
      Autopilot autopilot = plan.calculator().autopilot();
      if (autopilot != null) {
        boolean isRead = !request.shape().has(Trait.WRITES_OR_LOCKS);
        autopilot.ran(runs.flows(), plan.run(), hold, started, took, isRead);
      }
    }
  }
}
