package io.sluice.micrometer;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.monitor.Listener;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** Keeps one registry's meters in step with the queues. Meters come and go under the lock. */
final class Binding implements Listener {
  private final MeterRegistry registry;
  private final Counter failedReloads;
  private final Gauge degraded;
  private final Gauge pending;
  private final Map<String, QueueMeters> queues = new ConcurrentHashMap<>();
  private final ReentrantLock lock = new ReentrantLock();

  @GuardedBy("lock")
  private final Map<LimitMeters.Key, List<Meter>> limits = new HashMap<>();

  @GuardedBy("lock")
  private boolean closed;

  private Binding(MeterRegistry registry) {
    this.registry = registry;
    this.failedReloads =
        Counter.builder("sluice.reload.failed")
            .description("Edits of a settings file that were not applied")
            .register(registry);
    this.degraded =
        Gauge.builder("sluice.cluster.degraded", Binding::countDegraded)
            .description("Sets of queues that keep to their share, for want of Redis")
            .register(registry);
    this.pending =
        Gauge.builder(
                "sluice.pool.pending",
                () -> Engines.all().stream().mapToInt(Engine::pendingCheckouts).sum())
            .description("Callers that wait in Sluice for a pooled connection")
            .register(registry);
  }

  private static long countDegraded() {
    return Engines.all().stream()
        .filter(engine -> engine.monitor().isSettled())
        .map(Engine::cluster)
        .filter(cluster -> cluster != null && cluster.isDegraded())
        .count();
  }

  static Binding open(MeterRegistry registry) {
    Binding binding = new Binding(registry);
    Engines.listeners().add(binding);

    binding.queuesChanged();
    return binding;
  }

  void close() {
    Engines.listeners().remove(this);
    lock.lock();
    try {
      closed = true;
      queuesChanged();
      registry.remove(failedReloads);
      registry.remove(degraded);
      registry.remove(pending);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void queuesChanged() {
    lock.lock();
    try {
      Set<String> names = new HashSet<>();
      Set<LimitMeters.Key> limited = new HashSet<>();
      if (!closed) {
        for (Engine engine : Engines.all()) {
          names.addAll(engine.router().settings().queues().keySet());
          if (engine.isActive()) {
            engine.limitsInUse().forEach(use -> limited.add(LimitMeters.Key.of(use)));
          }
        }
      }
      for (LimitMeters.Key key : Set.copyOf(limits.keySet())) {
        if (!limited.remove(key)) {
          requireNonNull(limits.remove(key)).forEach(registry::remove);
        }
      }
      for (LimitMeters.Key key : limited) {
        limits.put(key, LimitMeters.register(registry, key));
      }
      for (var each = queues.entrySet().iterator(); each.hasNext(); ) {
        Map.Entry<String, QueueMeters> queue = each.next();
        if (!names.remove(queue.getKey())) {
          each.remove();
          queue.getValue().remove();
        }
      }
      for (String name : names) {
        queues.put(name, new QueueMeters(registry, name));
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void reloadFailed() {
    failedReloads.increment();
  }

  @Override
  public void waited(String queue, long nanos) {
    in(queue, meters -> meters.waits.record(nanos, TimeUnit.NANOSECONDS));
  }

  @Override
  public boolean wantsRuns() {
    return true;
  }

  @Override
  public void ran(String queue, long nanos) {
    in(queue, meters -> meters.runs.record(nanos, TimeUnit.NANOSECONDS));
  }

  @Override
  public void refused(String queue, Cause cause) {
    in(queue, meters -> meters.refused(cause).increment());
  }

  @Override
  public void wouldWait(String queue) {
    in(queue, meters -> meters.wouldWait.increment());
  }

  @Override
  public void wouldRefuse(String queue, Cause cause) {
    in(queue, meters -> meters.wouldRefuse(cause).increment());
  }

  /** A statement can come before this has heard of its queue, and can outlive the queue. */
  private void in(String queue, Consumer<QueueMeters> measure) {
    QueueMeters meters = queues.get(queue);
    if (meters == null) {
      queuesChanged();
      meters = queues.get(queue);
    }
    if (meters != null) {
      measure.accept(meters);
    }
  }
}
