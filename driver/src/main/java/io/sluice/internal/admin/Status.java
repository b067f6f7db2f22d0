package io.sluice.internal.admin;

import static io.sluice.internal.admin.Table.real;
import static io.sluice.internal.admin.Table.row;
import static io.sluice.internal.admin.Table.text;
import static io.sluice.internal.admin.Table.whole;
import static java.util.stream.Collectors.joining;

import io.sluice.api.Statistics;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.autopilot.Autopilot;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.monitor.Activity;
import io.sluice.internal.monitor.HeldConnection;
import io.sluice.internal.monitor.Load;
import io.sluice.internal.monitor.Work;
import io.sluice.internal.routing.QueueLimits;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.routing.Route;
import io.sluice.internal.sql.Digest;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Values;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the queues, their statements and their connections are doing now. */
final class Status {
  record Seen(Work work, Activity activity) {}

  private static final List<Table.Column> QUEUE_COLUMNS =
      List.of(
          text("queue"),
          text("mode"),
          text("priority"),
          whole("running"),
          whole("waiting"),
          whole("longest_wait"),
          whole("active_statements"),
          whole("max_queued"),
          real("cost"),
          real("max_cost"),
          text("memory"),
          text("memory_limit"),
          whole("waits"),
          whole("refused"),
          text("refused_for"),
          whole("observed"),
          whole("peak_running"),
          whole("would_wait"),
          whole("would_refuse"),
          text("would_refuse_for"),
          text("slowest"),
          text("scope"),
          whole("jvms"),
          whole("cluster_running"),
          whole("cluster_waiting"),
          real("cluster_cost"),
          text("cluster_memory"),
          whole("connections"),
          whole("max_connections"),
          whole("cluster_connections"));

  private static final List<Table.Column> ACTIVITY_COLUMNS =
      List.of(
          whole("id"),
          text("queue"),
          text("state"),
          whole("priority"),
          text("waiting_for"),
          whole("age"),
          text("tenant"),
          text("tag"),
          text("thread"),
          text("sql"),
          text("flow"),
          text("digest"));

  private static final List<Table.Column> CONNECTION_COLUMNS =
      List.of(
          whole("id"),
          text("queue"),
          text("tenant"),
          text("tag"),
          text("origin"),
          text("thread"),
          text("state"),
          whole("age"),
          text("pinned_by"),
          text("sql"),
          text("digest"));

  private static final List<Table.Column> AUTOPILOT_COLUMNS =
      List.of(
          whole("limit"),
          whole("running"),
          whole("waiting"),
          real("delay"),
          real("round_trip"),
          whole("age"),
          text("reason"));

  private Status() {}

  static Table queues(Engine engine) {
    engine.updateForecast();
    Map<String, Load> loads = Load.byQueue(engine.activity());
    Map<String, Long> held =
        engine.heldConnections().stream()
            .collect(Collectors.groupingBy(one -> one.queue().name(), Collectors.counting()));
    List<List<@Nullable Object>> rows = new ArrayList<>();
    ClusterQueueStatus.refresh(engine);
    for (ResourceQueue queue : engine.router().queues()) {
      ClusterQueueStatus spread = ClusterQueueStatus.of(engine, queue);
      ClusterQueueStatus.Counts all = spread.counts();
      QueueSettings settings = queue.settings();
      Load load = loads.getOrDefault(queue.name(), Load.NONE);
      Statistics.Queue totals = engine.monitor().statistics(queue, load);
      Statistics.Observed seen = totals.observed();
      boolean hasCost = Double.isFinite(settings.maxCost());
      boolean hasMemory = settings.memoryLimit() != Settings.NONE;
      rows.add(
          row(
              queue.name(),
              word(settings.mode()),
              word(settings.weight()),
              load.running(),
              load.waiting(),
              load.waiting() == 0 ? null : millis(load.longestWait()),
              limit(settings.activeStatements()),
              limit(settings.maxQueued()),
              hasCost ? costInUse(queue) : null,
              hasCost ? settings.maxCost() : null,
              hasMemory ? Values.memoryText(queue.limits().memory.used()) : null,
              hasMemory ? Values.memoryText(settings.memoryLimit()) : null,
              totals.waits(),
              sum(totals.refused()),
              byReason(totals.refused()),
              seen == null ? null : seen.statements(),
              seen == null ? null : seen.peakRunning(),
              seen == null ? null : seen.wouldWait(),
              seen == null ? null : sum(seen.wouldRefuse()),
              seen == null ? null : byReason(seen.wouldRefuse()),
              seen == null ? null : slowest(engine.monitor().slowest(queue.name())),
              spread.scope(),
              spread.jvms(),
              all == null ? null : all.running(),
              all == null ? null : all.waiting(),
              all == null || !hasCost ? null : all.cost(),
              all == null || !hasMemory ? null : Values.memoryText(all.memory()),
              held.getOrDefault(queue.name(), 0L),
              limit(settings.maxConnections()),
              all == null || !settings.limitsConnections() ? null : all.connections()));
    }
    return new Table(QUEUE_COLUMNS, rows);
  }

  private static long sum(Map<String, Long> counts) {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  private static String byReason(Map<String, Long> counts) {
    return counts.entrySet().stream()
        .filter(count -> count.getValue() > 0)
        .map(count -> count.getKey() + "=" + count.getValue())
        .collect(joining(", "));
  }

  private static String slowest(List<Map.Entry<Digest, Long>> longestRuns) {
    return longestRuns.stream()
        .map(
            run ->
                "%d ms: %s (digest %s)"
                    .formatted(millis(run.getValue()), run.getKey().sql(), run.getKey().id()))
        .collect(joining("; "));
  }

  /** The oldest comes first. */
  static Table activity(Engine engine) {
    return new Table(ACTIVITY_COLUMNS, oldestFirst(engine).map(Status::rowOf).toList());
  }

  static Stream<Seen> oldestFirst(Engine engine) {
    List<Seen> all = new ArrayList<>();
    for (Work work : engine.work()) {
      Activity activity = work.activity();
      if (activity != null) {
        all.add(new Seen(work, activity));
      }
    }
    all.sort(Comparator.comparingLong(seen -> -seen.activity.age()));
    return all.stream();
  }

  private static List<@Nullable Object> rowOf(Seen seen) {
    Activity activity = seen.activity;
    Route route = activity.route();
    Limit blockedOn = activity.blockedOn();

    return row(
        Engines.idOf(seen.work),
        route == null ? null : route.queue().name(),
        word(activity.status()),
        route == null ? null : Long.valueOf(route.priority()),
        blockedOn == null || route == null ? null : blockedOn.nameFor(route.queue().name()),
        activity.age() < 0 ? null : millis(activity.age()),
        activity.workload().tenant(),
        activity.workload().tag(),
        activity.thread().getName(),
        activity.shape().shown(),
        activity.flow(),
        digest(activity.shape()));
  }

  private static @Nullable String digest(@Nullable Shape shape) {
    Digest digest = shape == null ? null : Activity.digestOf(shape);
    return digest == null ? null : digest.id();
  }

  /** The oldest comes first. */
  static Table connections(Engine engine) {
    return new Table(
        CONNECTION_COLUMNS,
        engine.heldConnections().stream()
            .sorted(Comparator.comparingLong(HeldConnection::age).reversed())
            .map(Status::rowOf)
            .toList());
  }

  private static List<@Nullable Object> rowOf(HeldConnection held) {
    return row(
        Engines.idOf(held.identity()),
        held.queue().name(),
        held.workload().tenant(),
        held.workload().tag(),
        held.origin().get(),
        held.thread().getName(),
        held.state().label(),
        millis(held.age()),
        held.pinnedBy(),
        held.sql() == null ? null : held.sql().shown(),
        digest(held.sql()));
  }

  static Table autopilot(Engine engine) {
    return new Table(AUTOPILOT_COLUMNS, engine.autopilots().stream().map(Status::rowOf).toList());
  }

  private static List<@Nullable Object> rowOf(Autopilot.Status status) {
    return row(
        limit(status.limit()),
        status.running(),
        status.waiting(),
        Math.rint(status.delay() / 1e4) / 100,
        status.roundTrip() == 0 ? null : Math.rint(status.roundTrip() / 1e4) / 100,
        millis(status.sinceMove()),
        status.reason());
  }

  static double costInUse(ResourceQueue queue) {
    return queue.limits().cost.used() / QueueLimits.COST_SCALE;
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  private static @Nullable Long limit(long value) {
    return value == Settings.NONE ? null : value;
  }

  private static long millis(long nanos) {
    return TimeUnit.NANOSECONDS.toMillis(nanos);
  }
}
