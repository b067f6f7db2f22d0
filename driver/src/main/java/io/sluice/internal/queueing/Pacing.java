package io.sluice.internal.queueing;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Workload;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.routing.ResourceQueue;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The limits that hold back the statements of one pool or URL even when there is room: the time
 * budgets and the pauses of their queue and of its parent. Any thread may call any method.
 */
public final class Pacing {
  private final QueueSet queues;
  private final Pause.Poller poller;
  private final Map<String, Pause> pauses = new ConcurrentHashMap<>();

  Pacing(QueueSet queues, Pause.Poller poller) {
    this.queues = queues;
    this.poller = poller;
  }

  /** Adds the charges, which differ from run to run and so are in no cached plan. */
  AdmissionPlan addTo(AdmissionPlan plan, AdmissionRequest request) {
    if (!plan.queue().isPaced()) {
      return plan;
    }
    long expected = Math.max(1, request.runs().latencies().median());
    for (QueueSettings queue = plan.queue(); queue != null; queue = queue.parent()) {
      expected =
          Math.min(expected, Math.min(queue.timeBudget().time(), queue.tenantTimeBudget().time()));
    }
    Demand demand = plan.demand();
    for (ResourceQueue queue = plan.route().queue(); queue != null; queue = queue.parent()) {
      demand =
          queue
              .limits()
              .budgets
              .charge(demand, queue.settings(), request.workload().tenant(), expected);
    }
    long prepaid = demand == plan.demand() ? 0 : expected;
    // These come first, so that a paused statement is never let past another limit as stalled.
    for (QueueSettings queue = plan.queue(); queue != null; queue = queue.parent()) {
      Pause pause = pauseOf(queue);
      demand = pause == null ? demand : demand.after(pause.want(), 1);
    }
    return plan.paced(demand, prepaid);
  }

  /**
   * The housekeeper's visit to a statement that waits or runs.
   *
   * @return whether a pause needs {@link #poll}
   */
  public boolean visit(AdmissionPlan plan, Workload workload) {
    boolean needsPoll = false;
    for (ResourceQueue queue = plan.route().queue(); queue != null; queue = queue.parent()) {
      queue.limits().budgets.keep(queue.settings(), workload.tenant());
      Pause pause = pauses.get(queue.name());
      if (pause != null && pause.query().equals(queue.settings().pauseWhen())) {
        pause.want();
        needsPoll |= pause.lacksConnection();
      }
    }
    return needsPoll;
  }

  /**
   * Has a paused statement ask on its own connection, if the pool has none to spare. Returns false
   * if that was needed and could not be done.
   */
  public boolean poll(Limit paused, Pause.Poller onOwnConnection) {
    Pause pause = pauses.get(requireNonNull(paused.queue()));
    return pause == null || !pause.lacksConnection() || pause.poll(onOwnConnection);
  }

  private @Nullable Pause pauseOf(QueueSettings queue) {
    String query = queue.pauseWhen();
    if (query == null) {
      return null;
    }
    Pause known = pauses.get(queue.name());
    return known != null && known.query().equals(query)
        ? known
        : pauses.compute(
            queue.name(),
            (name, other) ->
                other != null && other.query().equals(query)
                    ? other
                    : new Pause(name, query, queues, poller));
  }
}
