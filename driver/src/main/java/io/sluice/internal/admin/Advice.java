package io.sluice.internal.admin;

import static io.sluice.internal.admin.Table.row;
import static io.sluice.internal.admin.Table.text;
import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Setting;
import io.sluice.internal.config.Settings;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.usage.Dimension;
import io.sluice.internal.usage.HeavyHitters;
import io.sluice.internal.usage.Summary;
import io.sluice.internal.usage.Tally;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * SHOW QUEUE ADVICE: the settings that the statistics call for, and that are not set yet.
 *
 * <p>Shapes that are slow every time get a queue, which bounds them from a JVM's first statement.
 * Statistics cannot tell how many of them the database can bear, nor single out a batch job or a
 * shape's slow values, so that is left to autopilot.
 */
final class Advice {
  private static final List<Table.Column> COLUMNS =
      List.of(text("setting"), text("value"), text("reason"));
  private static final String QUEUE = "heavy";

  /** A shape whose quickest runs are slow has no lookups among them for a rule to hold back. */
  private static final double QUICKEST_RUNS = 1;

  private static final long SLOW_NANOS = 10_000_000;
  private static final int SLOWER_THAN_LOOKUPS = 10;
  private static final double SHARE_WORTH_A_RULE = 0.02;
  private static final int MOST_RULES = 20;

  /** The average number of statements that run, from which they can be in each other's way. */
  private static final double BUSY = 1.5;

  /** HikariCP's default, for a pool that Sluice cannot see. */
  private static final long USUAL_POOL = 10;

  private final Settings settings;
  private final Summary usage;
  private final boolean abovePool;
  private final long poolSize;
  private final List<List<@Nullable Object>> rows = new ArrayList<>();

  private Advice(Settings settings, long poolBelow, Summary usage) {
    this.settings = settings;
    this.usage = usage;
    this.abovePool = poolBelow != Limit.NONE;
    this.poolSize =
        abovePool
            ? poolBelow
            : settings.poolSize() == Settings.NONE ? USUAL_POOL : settings.poolSize();
  }

  static Table of(Engine engine, long window) {
    return of(engine, engine.monitor().usage().last(window, Set.of(Dimension.values())));
  }

  static Table of(Engine engine, Summary usage) {
    Advice advice = new Advice(engine.router().settings(), engine.poolSize(), usage);
    List<Tally> slow = advice.slowShapes();
    advice.autopilot(slow);
    advice.queue(slow);
    advice.tenants();
    advice.enforce();
    return new Table(COLUMNS, advice.rows);
  }

  private void autopilot(List<Tally> slow) {
    if (settings.autopilot() || (slow.isEmpty() && !isBusy())) {
      return;
    }
    String seen =
        String.format(
                Locale.ROOT,
                "On average %.1f statements ran at once",
                concurrency(Tally::totalTime))
            + (abovePool
                ? String.format(
                    Locale.ROOT,
                    ", and %.1f of the pool's %d connections were held",
                    concurrency(Tally::connectionTime),
                    poolSize)
                : "");
    add(
        "autopilot",
        "on",
        seen
            + ". Autopilot runs only as much slow work at once as the database can bear"
            + (abovePool
                ? ""
                : ". If a pool holds these connections, put Sluice above it: waiters would fill it"));
  }

  private boolean isBusy() {
    return Math.max(concurrency(Tally::totalTime), concurrency(Tally::connectionTime)) >= BUSY
        || concurrency(Tally::waitTime) >= BUSY;
  }

  private double concurrency(ToLongFunction<Tally> time) {
    return (double) usage.by(Dimension.QUEUE).sum(time) / Math.max(1_000_000_000, usage.length());
  }

  /** Those in the default queue that are always far slower than some other, and take much time. */
  private List<Tally> slowShapes() {
    HeavyHitters digests = usage.by(Dimension.DIGEST);
    List<Tally> inDefault =
        digests.named().stream()
            .filter(shape -> settings.defaultQueue().equals(shape.queue()))
            .toList();
    double quickest =
        inDefault.stream()
            .mapToDouble(shape -> (double) shape.percentile(QUICKEST_RUNS))
            .min()
            .orElse(0);
    double slow = Math.max((double) SLOW_NANOS, quickest * SLOWER_THAN_LOOKUPS);
    Set<@Nullable String> ruled = new HashSet<>();
    settings.rules().forEach(rule -> ruled.add(rule.digest()));
    return inDefault.stream()
        .filter(shape -> share(shape, digests, Tally::totalTime) >= SHARE_WORTH_A_RULE)
        .filter(shape -> (double) shape.percentile(QUICKEST_RUNS) >= slow)
        .filter(shape -> !ruled.contains(shape.name()))
        .limit(MOST_RULES)
        .toList();
  }

  private void queue(List<Tally> slow) {
    if (slow.isEmpty() || settings.defaultQueue().equals(QUEUE)) {
      return;
    }
    if (!settings.queues().containsKey(QUEUE)) {
      add(
          Setting.QUEUE_ACTIVE_STATEMENTS.key(QUEUE),
          Math.max(1, poolSize / 2),
          "The slow shapes below then leave half of a pool of %d to the rest".formatted(poolSize));
    }
    for (Tally shape : slow) {
      String digest = requireNonNull(shape.name());
      add(
          Setting.RULE_DIGEST.key(QUEUE + "_" + digest),
          digest,
          "Shape %s took %.0f%% of the database's time, in %d runs with a median of %s"
              .formatted(
                  digest,
                  100 * share(shape, usage.by(Dimension.DIGEST), Tally::totalTime),
                  shape.calls(),
                  Errors.millis(shape.percentile(50))));
      add(Setting.RULE_QUEUE.key(QUEUE + "_" + digest), QUEUE, "Sends that shape to the queue");
    }
  }

  private void tenants() {
    HeavyHitters tenants = usage.by(Dimension.TENANT);
    ToLongFunction<Tally> time = abovePool ? Tally::connectionTime : Tally::totalTime;
    List<Tally> named = tenants.named().stream().filter(one -> one.name() != null).toList();
    double share = named.stream().mapToDouble(one -> share(one, tenants, time)).max().orElse(0);
    QueueSettings queue = requireNonNull(settings.queues().get(settings.defaultQueue()));
    long limit = Math.max(1, poolSize / 3);
    if (named.size() > 1
        && share > 0.5
        && share * concurrency(time) > (double) limit
        && queue.tenantMaxConnections() == Settings.NONE
        && queue.tenantActiveStatements() == Settings.NONE) {
      add(
          (abovePool
                  ? Setting.QUEUE_TENANT_MAX_CONNECTIONS
                  : Setting.QUEUE_TENANT_ACTIVE_STATEMENTS)
              .key(queue.name()),
          limit,
          "One tenant had %.0f%% of the time of all %s"
              .formatted(100 * share, abovePool ? "connections" : "statements"));
    }
  }

  /** A second line for {@code mode} itself would make the file invalid. */
  private void enforce() {
    if (rows.isEmpty() || settings.mode() != Mode.OBSERVE) {
      return;
    }
    Set<String> queues = new TreeSet<>(Set.of(settings.defaultQueue()));
    if (rows.stream().anyMatch(row -> QUEUE.equals(row.get(1)))) {
      queues.add(QUEUE);
    }
    for (String name : queues) {
      QueueSettings queue = settings.queues().get(name);
      if (queue == null || queue.mode() == Mode.OBSERVE) {
        add(Setting.QUEUE_MODE.key(name), "enforce", "In observe mode, this would only be counted");
      }
    }
  }

  private static double share(Tally one, HeavyHitters all, ToLongFunction<Tally> time) {
    return (double) time.applyAsLong(one) / Math.max(1, all.sum(time));
  }

  private void add(String setting, Object value, String reason) {
    rows.add(row(setting, value.toString(), reason));
  }
}
