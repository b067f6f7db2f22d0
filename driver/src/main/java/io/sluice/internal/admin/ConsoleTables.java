package io.sluice.internal.admin;

import static io.sluice.internal.admin.Table.real;
import static io.sluice.internal.admin.Table.row;
import static io.sluice.internal.admin.Table.text;
import static io.sluice.internal.admin.Table.whole;
import static java.util.Objects.requireNonNull;

import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.config.ClusterSettings;
import io.sluice.internal.config.Rule;
import io.sluice.internal.config.Settings;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.monitor.Activity;
import io.sluice.internal.monitor.HeldConnection;
import io.sluice.internal.monitor.LimitUse;
import io.sluice.internal.monitor.Timeline;
import io.sluice.internal.routing.Route;
import io.sluice.internal.sql.Digest;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.usage.Dimension;
import io.sluice.internal.usage.HeavyHitters;
import io.sluice.internal.usage.Names;
import io.sluice.internal.usage.Summary;
import io.sluice.internal.usage.Tally;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the console shows of one engine. Each table is short, however many statements there are. */
final class ConsoleTables {
  private static final int MOST_LIVE_ROWS = 200;
  private static final int MOST_NAMES = 10;
  private static final List<Table.Column> WHO =
      List.of(text("queue"), text("tag"), text("tenant"), text("digest"), text("sql"));

  private ConsoleTables() {}

  static Map<String, Table> of(Engine engine, long window) {
    Summary usage = engine.monitor().usage().last(window, Set.of(Dimension.values()));
    Map<String, Table> tables = new LinkedHashMap<>();
    tables.put("waits", waits(engine));
    tables.put("running", running(engine));
    tables.put("holders", holders(engine));
    tables.put("limits", limits(engine));
    tables.put("timeline", timeline(engine));
    tables.put("totals", totals(usage));
    for (Dimension dimension : Dimension.values()) {
      tables.put(Status.word(dimension), UsageTable.of(usage, dimension, MOST_NAMES));
    }
    tables.put(
        "rules",
        RuleTable.of(
            engine,
            rule -> rule.source() != Rule.Source.FILE || rule.until() != null,
            MOST_LIVE_ROWS));
    tables.put("advice", Advice.of(engine, usage));
    tables.put(
        "mode",
        new Table(
            List.of(text("mode")), List.of(row(Status.word(engine.router().settings().mode())))));
    return tables;
  }

  /** Waiters that are alike make one row. The smallest groups are summed by their limit alone. */
  private static Table waits(Engine engine) {
    Map<List<@Nullable Object>, List<Activity>> alike =
        engine.activityAndPoolWaiters().stream()
            .filter(one -> one.blockedOn() != null)
            .collect(Collectors.groupingBy(one -> waiter(one, one.workload(), one.shape())));
    Map<List<@Nullable Object>, List<Activity>> groups = new LinkedHashMap<>();
    alike.entrySet().stream()
        .sorted(Comparator.comparingInt(group -> -group.getValue().size()))
        .forEach(
            group -> {
              List<@Nullable Object> key =
                  groups.size() < MOST_LIVE_ROWS
                      ? group.getKey()
                      : waiter(group.getValue().get(0), Workload.unmanaged(), null);
              groups.computeIfAbsent(key, same -> new ArrayList<>()).addAll(group.getValue());
            });
    List<List<@Nullable Object>> rows = new ArrayList<>();
    groups.forEach(
        (key, group) -> {
          long longest = group.stream().mapToLong(Activity::age).max().orElse(0);
          rows.add(join(key, (long) group.size(), UsageTable.millis(longest)));
        });
    return new Table(
        columns(text("waiting_for"), text("limit_of"), whole("count"), real("age")), rows);
  }

  private static List<@Nullable Object> waiter(
      Activity one, Workload workload, @Nullable Shape shape) {
    Limit limit = requireNonNull(one.blockedOn());
    return join(
        who(requireNonNull(one.route()).queue().name(), workload, shape),
        limit.reach() == Limit.Reach.AUTOPILOT ? LimitUse.AUTOPILOT : limit.name(),
        limit.queue());
  }

  private static Table running(Engine engine) {
    return new Table(
        columns(whole("id"), real("age"), text("flow")),
        Status.oldestFirst(engine)
            .filter(seen -> seen.activity().blockedOn() == null)
            .limit(MOST_LIVE_ROWS)
            .map(ConsoleTables::rowOf)
            .toList());
  }

  private static List<@Nullable Object> rowOf(Status.Seen seen) {
    Activity one = seen.activity();
    Route route = one.route();
    return join(
        who(route == null ? null : route.queue().name(), one.workload(), one.shape()),
        Engines.idOf(seen.work()),
        one.age() < 0 ? null : UsageTable.millis(one.age()),
        one.flow());
  }

  private static Table holders(Engine engine) {
    return new Table(
        columns(text("origin"), text("thread"), text("state"), real("age")),
        engine.heldConnections().stream()
            .sorted(Comparator.comparingLong(HeldConnection::age).reversed())
            .limit(MOST_LIVE_ROWS)
            .map(
                held ->
                    join(
                        who(held.queue().name(), held.workload(), held.sql()),
                        Names.shown(held.origin().get()),
                        Names.shown(held.thread().getName()),
                        held.state().label(),
                        UsageTable.millis(held.age())))
            .toList());
  }

  private static Table limits(Engine engine) {
    return new Table(
        List.of(text("queue"), text("limit"), real("used"), real("capacity"), text("scope")),
        engine.limitsInUse().stream()
            .map(
                one ->
                    row(
                        one.queue(),
                        one.limit(),
                        one.used(),
                        one.capacity(),
                        scope(one, engine.router().settings())))
            .toList());
  }

  /** Of a limit whose scope is the cluster, each JVM gives the whole capacity and its own use. */
  private static String scope(LimitUse use, Settings settings) {
    ClusterSettings cluster = settings.cluster();
    boolean shared =
        cluster != null
            && (use.queue() == null
                ? cluster.database() && use.limit().matches(".*(workers|parallel).*")
                : cluster.queues().contains(use.queue())
                    && !use.limit().matches(".*(max_queued|time_budget)"));
    return shared ? "cluster" : "local";
  }

  private static Table timeline(Engine engine) {
    long now = engine.nanoTime();
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Timeline.Point point : engine.monitor().timeline().points()) {
      double age = UsageTable.millis(now - point.time());
      point
          .loads()
          .forEach((queue, load) -> rows.add(row(age, queue, load.running(), load.waiting())));
    }
    return new Table(List.of(real("age"), text("queue"), whole("running"), whole("waiting")), rows);
  }

  private static Table totals(Summary usage) {
    HeavyHitters all = usage.by(Dimension.QUEUE);
    return new Table(
        List.of(whole("calls"), real("total_time"), whole("refused")),
        List.of(
            row(
                all.sum(Tally::calls),
                UsageTable.millis(all.sum(Tally::totalTime)),
                all.sum(Tally::refused))));
  }

  private static List<@Nullable Object> who(
      @Nullable String queue, Workload workload, @Nullable Shape shape) {
    Digest digest = shape == null ? null : Activity.digestOf(shape);
    return row(
        queue,
        Names.shown(workload.tag()),
        Names.shown(workload.tenant()),
        digest == null ? null : digest.id(),
        shape == null ? null : shape.digest().sql());
  }

  private static List<@Nullable Object> join(
      List<@Nullable Object> first, @Nullable Object... rest) {
    List<@Nullable Object> all = new ArrayList<>(first);
    all.addAll(row(rest));
    return all;
  }

  /** Those of {@link #who}, and these. */
  private static List<Table.Column> columns(Table.Column... rest) {
    return Stream.concat(WHO.stream(), Stream.of(rest)).toList();
  }
}
