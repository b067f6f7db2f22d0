package io.sluice.micrometer;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.monitor.Activity;
import io.sluice.internal.monitor.HeldConnection;
import io.sluice.internal.monitor.Load;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The meters of one queue name. Counters exist from the start, so a first increase shows. */
final class QueueMeters {
  final Timer waits;
  final Timer runs;
  final Counter wouldWait;

  private final MeterRegistry registry;
  private final String queue;
  private final Tags tags;
  private final List<Meter> all = new ArrayList<>();
  private final Map<Cause, Counter> refused = new EnumMap<>(Cause.class);
  private final Map<Cause, Counter> wouldRefuse = new EnumMap<>(Cause.class);

  QueueMeters(MeterRegistry registry, String queue) {
    this.registry = registry;
    this.queue = queue;
    this.tags = Tags.of("queue", queue);
    gauge("sluice.running", "Statements that run", Load::running);
    gauge("sluice.waiting", "Statements that wait", Load::waiting);
    for (HeldConnection.State state : HeldConnection.State.values()) {
      all.add(
          Gauge.builder("sluice.connections", () -> countConnections(state))
              .description("Connections that the application holds")
              .tags(tags.and("state", state.name().toLowerCase(Locale.ROOT)))
              .register(registry));
    }
    oldest(
        "sluice.wait.oldest",
        "The longest present wait, for a limit or for the pool",
        this::oldestWait);
    oldest(
        "sluice.connections.oldest",
        "The age of the oldest held connection",
        this::oldestConnection);
    waits = timer("sluice.wait", "The waits of the statements that had to wait");
    runs = timer("sluice.run", "From a statement's start until it frees its slot");
    wouldWait = counter("sluice.would.wait", "Observed statements that would have waited", tags);
    for (Cause cause : Cause.values()) {
      Tags why = tags.and("reason", cause.label());
      refused.put(cause, counter("sluice.refused", "Statements turned away or stopped", why));
      if (cause != Cause.CANCELLED) {
        wouldRefuse.put(
            cause,
            counter("sluice.would.refuse", "Observed statements that would have failed", why));
      }
    }
  }

  Counter refused(Cause cause) {
    return requireNonNull(refused.get(cause));
  }

  /** No cancel is predicted, so that cause has no counter. */
  Counter wouldRefuse(Cause cause) {
    return requireNonNull(wouldRefuse.get(cause));
  }

  void remove() {
    all.forEach(registry::remove);
  }

  private void gauge(String name, String description, ToLongFunction<Load> count) {
    all.add(
        Gauge.builder(name, () -> sum(count))
            .description(description)
            .tags(tags)
            .register(registry));
  }

  private void oldest(String name, String description, Supplier<Number> nanos) {
    all.add(
        TimeGauge.builder(name, nanos, TimeUnit.NANOSECONDS)
            .description(description)
            .tags(tags)
            .register(registry));
  }

  private long sum(ToLongFunction<Load> count) {
    return engines().map(engine -> loadOf(engine.activity())).mapToLong(count).sum();
  }

  private long oldestWait() {
    return engines()
        .mapToLong(engine -> loadOf(engine.activityAndPoolWaiters()).longestWait())
        .max()
        .orElse(0);
  }

  private Load loadOf(List<Activity> work) {
    return Load.byQueue(work).getOrDefault(queue, Load.NONE);
  }

  private long countConnections(HeldConnection.State state) {
    return connections().filter(held -> held.state() == state).count();
  }

  private long oldestConnection() {
    return connections().mapToLong(HeldConnection::age).max().orElse(0);
  }

  private Stream<HeldConnection> connections() {
    return engines()
        .flatMap(engine -> engine.heldConnections().stream())
        .filter(held -> held.queue().name().equals(queue));
  }

  private Stream<Engine> engines() {
    return Engines.all().stream().filter(engine -> engine.router().queue(queue) != null);
  }

  private Timer timer(String name, String description) {
    Timer timer = Timer.builder(name).description(description).tags(tags).register(registry);
    all.add(timer);
    return timer;
  }

  private Counter counter(String name, String description, Tags with) {
    Counter counter = Counter.builder(name).description(description).tags(with).register(registry);
    all.add(counter);
    return counter;
  }
}
