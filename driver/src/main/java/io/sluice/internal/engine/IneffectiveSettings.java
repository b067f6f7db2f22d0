package io.sluice.internal.engine;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.QueueWeight;
import io.sluice.internal.config.Setting;
import io.sluice.internal.config.Settings;
import io.sluice.internal.queueing.PoolView;
import io.sluice.internal.runtime.Log;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Warns, once for each key, of settings that cannot work with the pools that an engine has. */
final class IneffectiveSettings {
  private final ConfigSource source;
  private final Set<String> warned = ConcurrentHashMap.newKeySet();

  /** A pool may be idle or closed while a connection from a URL is open. */
  private volatile boolean hadPool;

  IneffectiveSettings(ConfigSource source) {
    this.source = source;
  }

  void check(Settings settings, List<PoolView> pools) {
    if (!pools.isEmpty()) {
      hadPool = true;
    }
    String noLimits = null;
    if (!hadPool) {
      noLimits = "needs a SluiceDataSource, since a driver does not see a pool's checkouts";
    } else if (!pools.stream().allMatch(PoolView::knowsWhenConnectionsAreFree)) {
      noLimits =
          "does not apply to a pool whose connections stay in JTA transactions after close, unless that is Agroal";
    }
    boolean sized =
        pools.stream().allMatch(pool -> pool.limit().configuredCapacity() != Limit.NONE);
    String noSize = sized ? null : "needs the pool's size: set pool_size";
    if (settings.poolReserve() != null) {
      warn(Setting.POOL_RESERVE.pattern(), noLimits != null ? noLimits : noSize);
    }
    if (settings.poolMaxQueued() != Settings.NONE) {
      warn(Setting.POOL_MAX_QUEUED.pattern(), hadPool ? noSize : noLimits);
    }
    for (QueueSettings queue : settings.queues().values()) {
      if (noLimits != null && queue.limitsConnections()) {
        Setting<?> set =
            queue.maxConnections() != Settings.NONE
                ? Setting.QUEUE_MAX_CONNECTIONS
                : Setting.QUEUE_TENANT_MAX_CONNECTIONS;
        warn(set.key(queue.name()), noLimits);
      }
      if (queue.weight() != QueueWeight.MEDIUM && settings.workers() == null && !hadPool) {
        warn(
            Setting.QUEUE_PRIORITY.key(queue.name()),
            "shares out workers and pooled connections, so it has no effect without database.cpus or a SluiceDataSource");
      }
    }
  }

  private void warn(String key, @Nullable String why) {
    if (why != null && warned.add(key)) {
      Log.get().warn("{}: {} {}", source, key, why);
    }
  }
}
