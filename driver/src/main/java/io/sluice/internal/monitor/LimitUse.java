package io.sluice.internal.monitor;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.autopilot.Autopilot;
import io.sluice.internal.routing.QueueLimits;
import io.sluice.internal.routing.ResourceQueue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How much of one limit is in use, in its own unit: statements, connections, bytes, cost or
 * seconds.
 *
 * @param queue null for a limit that all queues share
 */
public record LimitUse(@Nullable String queue, String limit, double used, double capacity) {
  public static final String AUTOPILOT = "autopilot";

  /** Those of a queue that are set, apart from its tenants'. */
  public static List<LimitUse> of(ResourceQueue queue) {
    QueueLimits limits = queue.limits();
    List<LimitUse> all = new ArrayList<>();
    for (Limit limit : limits.all()) {
      // Waiting checkouts have a max_queued of their own, under the same name.
      if (limit.configuredCapacity() != Limit.NONE && limit != limits.connectionsLength) {
        double scale =
            limit == limits.cost
                ? QueueLimits.COST_SCALE
                : limit.reach() == Limit.Reach.BUDGET ? 1e9 : 1;
        long used =
            limit == limits.length
                ? Math.max(limit.used(), limits.connectionsLength.used())
                : limit.used();
        all.add(
            new LimitUse(
                queue.name(), limit.name(), used / scale, limit.configuredCapacity() / scale));
      }
    }
    return all;
  }

  /** One for each name among those that have a capacity. */
  public static List<LimitUse> ofShared(List<Limit> limits, List<Autopilot.Status> autopilots) {
    Map<String, LimitUse> byName = new LinkedHashMap<>();
    limits.forEach(one -> add(byName, one.name(), one.used(), one.configuredCapacity()));
    autopilots.forEach(one -> add(byName, AUTOPILOT, one.running(), one.limit()));
    return List.copyOf(byName.values());
  }

  private static void add(Map<String, LimitUse> byName, String name, long used, long capacity) {
    if (capacity != Limit.NONE) {
      byName.merge(
          name, new LimitUse(null, name, (double) used, (double) capacity), LimitUse::plus);
    }
  }

  public LimitUse plus(LimitUse other) {
    return new LimitUse(queue, limit, used + other.used, capacity + other.capacity);
  }
}
