package io.sluice.internal.queueing;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.monitor.DryRunStats;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The permit of a statement or a held connection in observe mode. It starts at once, and the {@link
 * Forecast} counts what would have become of it.
 *
 * <p>It is charged to its own queue's limits, so that a switch to enforcing knows what runs. It is
 * not charged to the limits that queues share, and so holds up no enforced queue.
 */
public final class DryRun implements Permit {
  /** What a forecast needs of a statement or a checkout. It is asked only during {@link #admit}. */
  public interface Caller {
    HeldResources heldResources();

    WaitingConnections connections();

    /** The nanoseconds of its {@code setQueryTimeout}. */
    long queryTimeout();

    /** The nanoseconds for which its connection was awaited from a full pool. */
    long waitedForPool();
  }

  /** A caller that did not wait for its pool. */
  public record KnownCaller(
      HeldResources heldResources, WaitingConnections connections, long queryTimeout)
      implements Caller {
    @Override
    public long waitedForPool() {
      return 0;
    }
  }

  private final Permit ofQueue;
  private final AdmissionRequest request;
  private final AdmissionPlan plan;
  private final QueueSet queues;
  private final DryRunStats stats;

  /** Null if it would have been refused whatever the load. */
  private final Forecast.@Nullable Entry forecast;

  private DryRun(
      Permit ofQueue,
      AdmissionRequest request,
      AdmissionPlan plan,
      QueueSet queues,
      DryRunStats stats,
      Forecast.@Nullable Entry forecast) {
    this.ofQueue = ofQueue;
    this.request = request;
    this.plan = plan;
    this.queues = queues;
    this.stats = stats;
    this.forecast = forecast;
  }

  /** Admits a statement or a checkout whose plan is not enforced. */
  public static Permit admit(
      QueueSet queues, AdmissionRequest request, AdmissionPlan plan, Caller caller) {
    Demand charged = plan.demand().ownQueue();
    Permit fitting = queues.scheduler().tryAdmit(charged);
    Permit ofQueue = fitting != null ? fitting : queues.scheduler().force(charged);
    DryRunStats stats = queues.monitor().dryRunStats(plan.queue());
    if (stats == null) {
      return ofQueue;
    }
    Cause objection = plan.isOfConnection() ? null : Cause.of(plan.objection());
    if (objection != null) {
      queues.monitor().wouldRefuse(plan.queue().name(), objection);
    }
    if (!plan.isOfConnection()) {
      stats.started();
    }
    Forecast.Entry forecast =
        objection != null ? null : queues.forecast().arrive(request, plan, caller);
    return new DryRun(ofQueue, request, plan, queues, stats, forecast);
  }

  @Override
  public void finish(long ranNanos) {
    end(ranNanos);
    if (plan.isOfConnection()) {
      return;
    }
    stats.ended();
    if (ranNanos > 0) {
      stats.ran(request.shape().digest(), ranNanos);
    }
    if (ranNanos > plan.queue().statementTimeout()) {
      queues.monitor().wouldRefuse(plan.queue().name(), Cause.STATEMENT_TIMEOUT);
    } else if (Deadline.left(request.workload()) <= 0) {
      queues.monitor().wouldRefuse(plan.queue().name(), Cause.DEADLINE);
    }
  }

  @Override
  public void release() {
    end(0);
  }

  private void end(long ranNanos) {
    ofQueue.release();
    if (forecast != null) {
      queues.forecast().ended(forecast, ranNanos);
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
  public Permit resume(Demand demand) {
    return new DryRun(ofQueue.resume(demand), request, plan, queues, stats, null);
  }

  @Override
  public @Nullable Permit splitOff(Limit ofPool) {
    return null;
  }
}
