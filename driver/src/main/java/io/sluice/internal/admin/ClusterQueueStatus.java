package io.sluice.internal.admin;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.cluster.ClusterCoordinator;
import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.routing.QueueLimits;
import io.sluice.internal.routing.ResourceQueue;
import org.jspecify.annotations.Nullable;

/**
 * One queue as the cluster sees it.
 *
 * @param scope local, cluster, or degraded if its statements need a Redis that is not there
 * @param jvms null outside a cluster
 * @param counts null unless the queue's own limits are shared now
 */
record ClusterQueueStatus(String scope, @Nullable Long jvms, @Nullable Counts counts) {
  record Counts(long running, long waiting, double cost, long memory, long connections) {}

  /** Call once before reading the queues. */
  static void refresh(Engine engine) {
    ClusterCoordinator cluster = engine.cluster();
    if (cluster != null) {
      cluster.refresh();
    }
  }

  static ClusterQueueStatus of(Engine engine, ResourceQueue queue) {
    ClusterCoordinator cluster = engine.cluster();
    if (cluster == null) {
      return new ClusterQueueStatus("local", null, null);
    }
    long jvms = cluster.jvms();
    ClusterSettings scopes = requireNonNull(engine.router().settings().cluster());
    boolean shared = scopes.queues().contains(queue.name());
    if (cluster.isDegraded() && (shared || scopes.database())) {
      return new ClusterQueueStatus("degraded", jvms, null);
    } else if (!shared) {
      return new ClusterQueueStatus("local", jvms, null);
    }
    QueueLimits limits = queue.limits();
    return new ClusterQueueStatus(
        "cluster",
        jvms,
        new Counts(
            cluster.used(limits.statements),
            cluster.waiting(queue),
            cluster.used(limits.cost) / QueueLimits.COST_SCALE,
            cluster.used(limits.memory),
            cluster.used(limits.connections)));
  }
}
