package io.sluice.internal.queueing;

import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.monitor.DryRunStats;
import io.sluice.internal.monitor.Monitor;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The permit of a statement or a held connection in observe mode. It starts at once, and what would
 * have become of it is counted.
 *
 * <p>It is charged to its own queue's limits, so that a switch to enforcing knows what runs. Its
 * charges to limits that queues share are kept apart, in {@link WorkerLimits#observe}, where they
 * hold up no enforced queue.
 */
public final class DryRun implements Permit {
  private final Permit ofQueue;
  private final AdmissionRequest request;
  private final AdmissionPlan plan;
  private final Monitor monitor;
  private final DryRunStats stats;

  private DryRun(
      Permit ofQueue,
      AdmissionRequest request,
      AdmissionPlan plan,
      Monitor monitor,
      DryRunStats stats) {
    this.ofQueue = ofQueue;
    this.request = request;
    this.plan = plan;
    this.monitor = monitor;
    this.stats = stats;
  }

  /** Admits a statement whose plan is not enforced. */
  public static Permit admit(
      QueueSet queues, AdmissionRequest request, AdmissionPlan plan, Supplier<HeldResources> held) {
    Demand charged = plan.demand().ownQueue();
    Permit fitting = queues.scheduler().tryAdmit(charged);
    Permit ofQueue = fitting != null ? fitting : queues.scheduler().force(charged);
    DryRunStats stats = queues.monitor().dryRunStats(plan.queue());
    if (stats == null) {
      return ofQueue;
    }
    DryRun dryRun = new DryRun(ofQueue, request, plan, queues.monitor(), stats);
    dryRun.predict(fitting != null, held);
    return dryRun;
  }

  private void predict(boolean fitsQueue, Supplier<HeldResources> held) {
    long others = plan.isOfConnection() ? Long.MAX_VALUE : stats.started() - 1;
    long ahead = -1;
    boolean waitsForAutopilot = false;
    for (Limit limit : plan.demand().limits()) {
      if (limit.reach() != Limit.Reach.QUEUE) {
        long observed = plan.calculator().workers().observe(limit, plan.demand().charge(limit));
        long waiters = waitersAhead(limit, limit.used() + observed, held);
        if (limit.reach() == Limit.Reach.AUTOPILOT) {
          waitsForAutopilot |= waiters >= 0;
        } else {
          ahead = Math.max(ahead, waiters);
        }
      }
    }
    for (Limit limit : fitsQueue ? List.<Limit>of() : ofQueue.limits()) {
      ahead = Math.max(ahead, waitersAhead(limit, limit.used(), held));
    }
    Cause cause = plan.isOfConnection() ? null : Cause.of(plan.objection());
    if (cause == null
        && ahead >= 0
        && (Math.min(ahead, others) >= maxQueued()
            || Math.min(ahead, othersOfTenant()) >= plan.queue().tenantMaxQueued())
        && !bypass(held).ahead()) {
      cause = Cause.FULL;
    }
    if (cause != null) {
      monitor.wouldRefuse(plan.queue().name(), cause);
    } else if (ahead >= 0 || waitsForAutopilot) {
      monitor.wouldWait(plan.queue().name());
    }
  }

  /**
   * How many statements like this one would be waiting for a limit before it, or -1 if it would not
   * wait. {@code used} includes its own charge.
   */
  private long waitersAhead(Limit limit, long used, Supplier<HeldResources> held) {
    long charge = Math.max(1, plan.demand().charge(limit)); // A tenant's limit is not listed.
    if (used <= limit.configuredCapacity() || used <= charge || bypass(held).passes().test(limit)) {
      return -1;
    }
    return (used - limit.configuredCapacity() - 1) / charge;
  }

  private BypassPolicy bypass(Supplier<HeldResources> held) {
    return new DeadlockAvoidance(request, held.get()).bypass(plan);
  }

  /** How many more its tenant has counted, or -1 if it has no tenant. */
  private long othersOfTenant() {
    return ofQueue.limits().stream()
            .filter(limit -> plan.demand().charge(limit) == 0)
            .mapToLong(Limit::used)
            .sum()
        - 1;
  }

  private long maxQueued() {
    return plan.demand().queueLengths().stream()
        .mapToLong(Limit::configuredCapacity)
        .min()
        .orElse(Limit.NONE);
  }

  @Override
  public void finish(long ranNanos) {
    release();
    if (!plan.isOfConnection()) {
      stats.ended();
    }
    for (Limit limit : plan.demand().limits()) {
      if (limit.reach() != Limit.Reach.QUEUE) {
        plan.calculator().workers().observe(limit, -plan.demand().charge(limit));
      }
    }
    if (ranNanos > 0) {
      stats.ran(Monitor.shown(request.shape()), ranNanos);
    }
    if (ranNanos > plan.queue().statementTimeout()) {
      monitor.wouldRefuse(plan.queue().name(), Cause.STATEMENT_TIMEOUT);
    }
  }

  @Override
  public @Nullable Demand held() {
    return ofQueue.held();
  }

  @Override
  public List<Limit> limits() {
    return ofQueue.limits();
  }

  @Override
  public void recharge(Demand from, Demand to) {
    ofQueue.recharge(from, to);
  }

  @Override
  public void release() {
    ofQueue.release();
  }

  @Override
  public Permit resume(Demand demand) {
    return new DryRun(ofQueue.resume(demand), request, plan, monitor, stats);
  }

  @Override
  public @Nullable Permit splitOff(Limit ofPool) {
    return null;
  }
}
