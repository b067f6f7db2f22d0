package io.sluice.micrometer;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.monitor.LimitUse;
import io.sluice.internal.routing.ResourceQueue;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The gauges of one limit, for as long as it has a capacity. */
final class LimitMeters {
  /** {@code queue} is null for a limit that all queues share. */
  record Key(@Nullable String queue, String limit) {
    static Key of(LimitUse use) {
      return new Key(use.queue(), use.limit());
    }
  }

  private LimitMeters() {}

  static List<Meter> register(MeterRegistry registry, Key key) {
    return List.of(
        gauge(registry, key, "sluice.limit.capacity", "What a limit allows", LimitUse::capacity),
        gauge(registry, key, "sluice.limit.used", "What is in use of a limit", LimitUse::used));
  }

  private static Meter gauge(
      MeterRegistry registry,
      Key key,
      String name,
      String description,
      ToDoubleFunction<LimitUse> figure) {
    return Gauge.builder(name, () -> uses(key).mapToDouble(figure).sum())
        .description(description)
        .tags("queue", key.queue == null ? "(all)" : key.queue, "limit", key.limit)
        .register(registry);
  }

  private static Stream<LimitUse> uses(Key key) {
    return Engines.all().stream()
        .filter(Engine::isActive)
        .flatMap(engine -> candidates(engine, key).stream())
        .filter(use -> use.limit().equals(key.limit));
  }

  private static List<LimitUse> candidates(Engine engine, Key key) {
    if (key.queue == null) {
      return engine.sharedLimitsInUse();
    }
    ResourceQueue queue = engine.router().queue(key.queue);
    return queue == null ? List.of() : LimitUse.of(queue);
  }
}
