package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.LocalPermit;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.Settings;
import io.sluice.internal.engine.Execution.Phase;
import io.sluice.internal.routing.ResourceQueue;

/** What the timer does with each statement that it finds. Times are in nanoseconds. */
final class Rounds {
  private static final long NEVER = Long.MAX_VALUE;

  private Rounds() {}

  /** Applies the time limits, and returns the time until the next one. */
  static long visit(Execution execution, long now) {
    Phase phase = execution.phase();
    AdmissionPlan placed = execution.plan;
    if (phase == Phase.ADMITTING && execution.wait != null && placed != null) {
      placed.calculator().waits(execution.sql.stats(), execution.batch, now);
      if (placed.isOutdated(execution)) {
        execution.wake();
      }
    }
    if (phase != Phase.RUNNING && phase != Phase.STREAMING) {
      return NEVER;
    }
    long next = NEVER;
    if (placed != null) {
      if (execution.startedAt == 0) {
        execution.startedAt = now;
      }
      long ran = Math.max(0, now - execution.startedAt);
      next =
          Math.min(stopIfDue(execution, placed, ran), rechargeIfDue(execution, placed, ran, now));
    }
    if (phase == Phase.STREAMING) {
      requireNonNull(execution.stream).tick(now);
    }
    CancelRequest stopped = execution.watch();
    return stopped == null ? next : Math.min(next, stopped.tick(now));
  }

  private static long stopIfDue(Execution execution, AdmissionPlan placed, long ran) {
    if (execution.watch() != null || !placed.isEnforced()) {
      return NEVER;
    }
    // Leaving enforce mode spares the statements that run already.
    ResourceQueue queue = execution.session.source.engine.router().queue(placed.queue().name());
    boolean spared = queue != null && queue.settings().mode() != Mode.ENFORCE;
    long limit = spared ? NEVER : placed.queue().statementTimeout();
    String name = "statement_timeout";
    Wait wait = execution.wait;
    long waited = wait == null ? 0 : wait.queued();
    // The driver's own timer does not know of the wait.
    if (wait != null
        && execution.phase() == Phase.RUNNING
        && wait.queryTimeout() - waited < limit) {
      limit = wait.queryTimeout() - waited;
      name = "the query timeout";
    }
    if (ran < limit) {
      return limit - ran;
    }
    execution.stop(
        CancelRequest.Source.TIMEOUT,
        "the statement outran %s: it waited %s and ran %s"
            .formatted(name, Errors.millis(waited), Errors.millis(ran)));
    return NEVER;
  }

  /** Charges a statement that outlasts what was expected of it as what it has turned out to be. */
  private static long rechargeIfDue(Execution execution, AdmissionPlan placed, long ran, long now) {
    LocalPermit held = execution.permit;
    Demand demand = held == null ? null : held.held();
    if (held == null || demand == null) {
      return NEVER;
    }
    Demand due =
        placed.calculator().running(execution.sql.stats(), execution.batch, demand, ran, now);
    if (due != demand) {
      execution.session.source.engine.scheduler.recharge(held, demand, due);
      execution.recount();
    }
    Settings settings = placed.calculator().router().settings();
    long untilLarge = settings.largeQueryThreshold() - ran;
    return settings.workers() != null && untilLarge > 0 ? untilLarge : NEVER;
  }
}
