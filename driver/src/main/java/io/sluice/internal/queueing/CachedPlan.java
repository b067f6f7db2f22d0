package io.sluice.internal.queueing;

import io.sluice.api.Workload;
import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.policy.DemandCalculator;
import io.sluice.internal.policy.ResourceEstimate;
import io.sluice.internal.routing.Router;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.Hints;
import io.sluice.internal.sql.Trait;
import org.jspecify.annotations.Nullable;

/**
 * A shape's latest plan, kept for its next runs. Only a plan that follows from the settings, the
 * session, the hints and the workload alone is kept.
 */
record CachedPlan(AdmissionPlan plan, SessionSettings session, Hints hints, Workload workload)
    implements ShapeStats.Memo {
  @SuppressWarnings("ReferenceEquality") // Equal hints and sessions are nearly always identical.
  static @Nullable AdmissionPlan find(AdmissionRequest request, DemandCalculator calculator) {
    if (!request.batch()
        && request.sql().stats().memo() instanceof CachedPlan known
        && known.plan.calculator() == calculator
        && (known.hints == request.sql().hints() || known.hints.equals(request.sql().hints()))
        && (known.session == request.session() || known.session.equals(request.session()))
        && (known.workload == request.workload() || known.routesAlike(request, calculator.router()))
        && calculator.policy().classify(request.runs()) == LatencyClass.SMALL) {
      return known.plan.forTenant(request.workload().tenant());
    }
    return null;
  }

  @SuppressWarnings("ReferenceEquality") // PLAIN and NONE are markers.
  static void keep(AdmissionRequest request, AdmissionPlan plan) {
    Hints hints = request.sql().hints();
    boolean warns = hints != Hints.NONE && request.shape().has(Trait.INSERT_VALUES);
    if (plan.latencyClass() == LatencyClass.SMALL
        && plan.estimate() == ResourceEstimate.PLAIN
        && !plan.queue().asksCost()
        && !request.batch()
        && !warns) {
      request
          .sql()
          .stats()
          .memo(new CachedPlan(plan.forTenant(null), request.session(), hints, request.workload()));
    }
  }

  private boolean routesAlike(AdmissionRequest request, Router router) {
    Workload other = request.workload();
    return other.isManaged()
        && (router.treatsAlike(workload, other)
            || router.route(request.sql(), request.session(), other).leadsSameWayAs(plan.route()));
  }
}
