package io.sluice.internal.engine;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.LocalPermit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.routing.Route;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One statement in observe mode: it starts at once, and what would have become of it is counted.
 *
 * <p>It is charged to its own queue's limits, so that a switch to enforcing knows what runs. Its
 * charges to the workers that queues share are kept apart, in {@link Database#observedUse}, where
 * they hold up no enforced queue.
 */
final class DryRun {
  private final Execution execution;
  private final AdmissionPlan placed;
  private final Monitor monitor;
  private final DryRunStats dryRunStats;

  private DryRun(Execution execution, AdmissionPlan placed, DryRunStats dryRunStats) {
    this.execution = execution;
    this.placed = placed;
    this.monitor = execution.session.source.engine.monitor();
    this.dryRunStats = dryRunStats;
  }

  /** Counts the objection, if any, to a statement that only passes by the queue, as DDL does. */
  static void passBy(Execution execution, Route route) {
    Cause cause = Cause.of(AdmissionPlan.objection(route));
    if (cause != null) {
      execution.session.source.engine.monitor().wouldRefuse(route.queue().name(), cause);
    }
  }

  /** Admits a statement that is not enforced. */
  static LocalPermit admit(Execution execution, AdmissionPlan placed) {
    Engine engine = execution.session.source.engine;
    Scheduler scheduler = engine.scheduler;
    Demand charged = placed.demand().ownQueue();
    LocalPermit fitting = scheduler.tryAdmit(charged);
    LocalPermit permit = fitting != null ? fitting : scheduler.force(charged);
    DryRunStats dryRunStats = engine.monitor().dryRunStats(placed.queue());
    if (dryRunStats != null) {
      Monitor.reportRuns();
      execution.dryRun = new DryRun(execution, placed, dryRunStats);
      execution.dryRun.judge(fitting == null ? permit : null);
    }
    return permit;
  }

  /** {@code forced} is the statement's permit, unless it is known to fit its queue's limits. */
  private void judge(@Nullable LocalPermit forced) {
    long others = dryRunStats.started() - 1;
    long ahead = -1;
    for (Limit limit : placed.demand().limits()) {
      if (limit.reach() == Limit.Reach.SHARED) {
        long observed = observedUse(limit).addAndGet(placed.demand().charge(limit));
        ahead = Math.max(ahead, waitingAhead(limit, limit.used() + observed));
      }
    }
    if (forced != null) {
      for (Limit limit : forced.limits()) {
        ahead = Math.max(ahead, waitingAhead(limit, limit.used()));
      }
    }
    Cause cause = Cause.of(AdmissionPlan.objection(placed.route()));
    if (cause == null && placed.needs().isOverCost(placed.queue())) {
      cause = Cause.COST;
    }
    if (cause == null && ahead >= 0 && Math.min(ahead, others) >= room()) {
      cause = Cause.FULL;
    }
    if (cause != null) {
      monitor.wouldRefuse(placed.queue().name(), cause);
    } else if (ahead >= 0) {
      monitor.wouldWait(placed.queue().name());
    }
  }

  /**
   * How many statements like this one would be waiting for a limit before it, or -1 if it would not
   * wait. {@code used} includes its own charge.
   */
  private long waitingAhead(Limit limit, long used) {
    long charge = Math.max(1, placed.demand().charge(limit)); // A tenant's limit is not listed.
    if (used <= limit.configuredCapacity()
        || used <= charge
        || new DeadlockAvoidance(execution).bypass().passes().test(limit)) {
      return -1;
    }
    return (used - limit.configuredCapacity() - 1) / charge;
  }

  private AtomicLong observedUse(Limit shared) {
    return execution
        .session
        .database()
        .observedUse
        .computeIfAbsent(shared, limit -> new AtomicLong());
  }

  private long room() {
    return placed.demand().rooms().limits().stream()
        .mapToLong(Limit::configuredCapacity)
        .min()
        .orElse(Limit.NONE);
  }

  /** {@code nanos} is 0 for a statement that never reached the database. */
  void ended(long nanos) {
    dryRunStats.ended();
    for (Limit limit : placed.demand().limits()) {
      if (limit.reach() == Limit.Reach.SHARED) {
        observedUse(limit).addAndGet(-placed.demand().charge(limit));
      }
    }
    if (nanos > 0) {
      dryRunStats.ran(Monitor.shape(execution), nanos);
    }
    if (nanos > placed.queue().statementTimeout()) {
      monitor.wouldRefuse(placed.queue().name(), Cause.STATEMENT_TIMEOUT);
    }
  }
}
