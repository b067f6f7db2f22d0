package io.sluice.internal.connection;

import io.sluice.api.Workload;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.monitor.Activity;
import io.sluice.internal.queueing.AdmissionPlan;
import io.sluice.internal.queueing.AdmissionRequest;
import io.sluice.internal.queueing.ConnectionPlanner;
import io.sluice.internal.queueing.DryRun;
import io.sluice.internal.queueing.HeldResources;
import io.sluice.internal.queueing.Planner;
import io.sluice.internal.queueing.PoolView;
import io.sluice.internal.queueing.QueueSet;
import io.sluice.internal.queueing.Wait;
import io.sluice.internal.queueing.WaitingConnections;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.Hints;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.ParsedSql;
import org.jspecify.annotations.Nullable;

/** Takes the permits by which one pool's connections are counted in queues. None of it waits. */
final class ConnectionPermits {
  final QueueSet queues;
  final PoolView pool;
  final ConnectionPlanner attached;
  final ConnectionPlanner detached;
  final Origins origins = new Origins();

  /** Its runs are the checkouts that passed a stall. */
  private final ParsedSql<ShapeStats> call =
      new ParsedSql<>(new ShapeStats(Activity.CHECKOUT, Lexicon.GENERIC), Hints.NONE);

  private final SessionSettings session;
  private final DryRun.Caller observed;

  ConnectionPermits(
      QueueSet queues,
      Planner planner,
      PoolView pool,
      WaitingConnections source,
      SessionSettings session) {
    this.queues = queues;
    this.pool = pool;
    this.session = session;
    this.observed = new DryRun.KnownCaller(HeldResources.none(null), source, Wait.nanosOf(0));
    this.attached = new ConnectionPlanner(planner, pool, true);
    this.detached = new ConnectionPlanner(planner, pool, false);
  }

  AdmissionRequest request(Workload workload) {
    return new AdmissionRequest(call, false, workload, session, false);
  }

  /** Null if a limit is full. In observe mode none is. */
  @Nullable Permit tryAcquire(AdmissionPlan plan, Workload workload) {
    return plan.enforced()
        ? queues.admission().acquireIfFree(plan, queues.clock())
        : DryRun.admit(queues, request(workload), plan, observed);
  }

  /** Counts a connection whatever the limits. Null if there is nothing to count. */
  @Nullable Permit force(AdmissionPlan plan) {
    if (plan.demand().isEmpty()) {
      return null;
    }
    return plan.enforced()
        ? queues.admission().force(plan)
        : queues.scheduler().force(plan.demand().ownQueue());
  }
}
