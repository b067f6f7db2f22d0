package io.sluice.internal.admin;

import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Sharing;
import io.sluice.internal.routing.Destination;
import io.sluice.internal.routing.QueueLimits;
import org.jspecify.annotations.Nullable;

/**
 * One queue as the cluster sees it.
 *
 * @param scope local, cluster, or degraded if its statements need a Redis that is not there
 * @param jvms null outside a cluster
 * @param counts null unless the queue's own limits are shared now
 */
record Spread(String scope, @Nullable Long jvms, @Nullable Counts counts) {
  record Counts(long running, long waiting, double cost, long memory) {}

  /** Call once before reading the queues. */
  static void refresh(Engine engine) {
    Sharing sharing = engine.sharing();
    if (sharing != null) {
      sharing.refresh();
    }
  }

  static Spread of(Engine engine, Destination queue) {
    Sharing sharing = engine.sharing();
    if (sharing == null) {
      return new Spread("local", null, null);
    }
    long jvms = sharing.jvms();
    boolean shared = sharing.current().queues().contains(queue.name());
    if (sharing.isDegraded() && (shared || sharing.current().database())) {
      return new Spread("degraded", jvms, null);
    } else if (!shared) {
      return new Spread("local", jvms, null);
    }
    QueueLimits limits = queue.limits();
    return new Spread(
        "cluster",
        jvms,
        new Counts(
            sharing.used(queue, limits.statements),
            sharing.waiting(queue),
            sharing.used(queue, limits.cost) / QueueLimits.COST_SCALE,
            sharing.used(queue, limits.memory)));
  }
}
