package io.sluice.internal.admin;

import static io.sluice.internal.admin.Table.real;
import static io.sluice.internal.admin.Table.row;
import static io.sluice.internal.admin.Table.text;
import static io.sluice.internal.admin.Table.whole;
import static io.sluice.internal.sql.Values.UNSET;
import static java.util.Objects.requireNonNull;

import io.sluice.api.Workload;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.autopilot.Autopilot;
import io.sluice.internal.config.Band;
import io.sluice.internal.config.BandLimits;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Rule;
import io.sluice.internal.config.Settings;
import io.sluice.internal.execution.Session;
import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.policy.DemandCalculator;
import io.sluice.internal.policy.ResourceEstimate;
import io.sluice.internal.policy.WorkerLimits;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.Router;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.routing.ShapeRuns;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Literals;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.SqlCache;
import io.sluice.internal.sql.Trait;
import io.sluice.internal.sql.Values;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** EXPLAIN QUEUE: where a statement would go, what it would be charged, and why. */
final class Explanation {
  private static final List<Table.Column> COLUMNS =
      List.of(
          text("queue"),
          whole("priority"),
          text("band"),
          real("cost"),
          text("memory"),
          whole("parallelism"),
          text("reason"));

  /** To MySQL, {@code EXPLAIN queue} and a column's name after it describe a table. */
  private static final Set<String> STATEMENT_STARTS =
      Set.of(
          ("( { SELECT WITH VALUES TABLE INSERT REPLACE UPDATE DELETE MERGE CALL EXEC EXECUTE DO"
                  + " COPY LOAD DECLARE REFRESH CREATE ALTER DROP TRUNCATE GRANT REVOKE LOCK"
                  + " VACUUM ANALYZE EXPLAIN SET SHOW BEGIN COMMIT ROLLBACK")
              .split(" "));

  private final DemandCalculator calculator;
  private final ParsedSql<ShapeStats> sql;
  private final SessionSettings who;
  private final Route route;
  private final Workload workload;
  private final List<Object> values;

  private Explanation(
      DemandCalculator calculator,
      ParsedSql<ShapeStats> sql,
      SessionSettings who,
      Workload workload,
      List<Object> values) {
    this.calculator = calculator;
    this.sql = sql;
    this.who = who;
    this.route = calculator.router().route(sql, who, workload);
    this.workload = workload;
    this.values = values;
  }

  /** Reads what follows EXPLAIN QUEUE. */
  static @Nullable Command parse(Words in) {
    if (!STATEMENT_STARTS.contains(in.term(0))) {
      return null;
    }
    // A hint may stand before the two words.
    String sql = in.sql.substring(0, in.peek(-2).start()) + in.sql.substring(in.peek(-1).end());
    Client.Text text = new Client.Text(sql, List.of(), in.parameters());
    return caller -> Answer.of(explain(caller, text, in.lexicon));
  }

  private static Table explain(Caller caller, Client.Text text, Lexicon lexicon)
      throws SQLException {
    Client client = caller.client();
    if (client == null) {
      SessionSettings nobody = new SessionSettings("", null, null, UNSET, UNSET, UNSET);
      return offline(
          caller.settings(),
          caller.engine().router().rules(),
          lexicon,
          text.sql(),
          nobody,
          Workload.current());
    }
    Session session = client.session();
    Explanation it =
        new Explanation(
            session.context().planner().calculator(),
            session.shapes().plain(text.sql()),
            session.settings(),
            Workload.current(),
            Literals.of(text.sql(), lexicon));
    boolean asks = it.whyNotQueued() == null && it.queue().asksCost();
    return it.table(asks ? client.estimate(text, it.shape(), it.queue()) : Double.NaN);
  }

  static Table offline(
      Settings settings,
      List<Rule> rules,
      Lexicon lexicon,
      String sql,
      SessionSettings who,
      Workload workload) {
    WorkerLimits workers = new WorkerLimits(new Scheduler(() -> 0), "", settings, 0);
    return new Explanation(
            new DemandCalculator(new Router(settings, rules, null), workers, null),
            new SqlCache<ShapeStats>(lexicon, shape -> new ShapeStats(shape, lexicon)).plain(sql),
            who,
            workload,
            List.of())
        .table(Double.NaN);
  }

  /** The cost is NaN if there is no estimate. */
  private Table table(double cost) {
    String bypass = whyNotQueued();
    if (bypass != null) {
      return tableOf(row(null, null, null, null, null, null, withObjection(bypass)));
    }
    ResourceEstimate estimate = calculator.estimate(sql, who, route, false, cost);
    boolean hasMemory = route.memory() != UNSET || queue().memoryLimit() != Settings.NONE;
    long parallelism =
        estimate.parallelServers() > 0 ? estimate.parallelServers() : estimate.parallelism();
    return tableOf(
        row(
            queue().name(),
            (long) route.priority(),
            band(),
            Double.isNaN(cost) ? null : cost,
            hasMemory ? Values.memoryText(calculator.memory(route, estimate)) : null,
            parallelism == UNSET ? null : Long.valueOf(parallelism),
            withObjection(reasons(estimate))));
  }

  /** Null unless the statement counts against a limit of its band. */
  private @Nullable String band() {
    Band band = Band.of(route.priority());
    BandLimits limits = requireNonNull(queue().bands().get(band));
    boolean limited =
        limits.maxConcurrent() != Settings.NONE || limits.maxQueued() != Settings.NONE;
    return limited && !shape().has(Trait.INSERT_VALUES) ? Status.word(band) : null;
  }

  private Table tableOf(List<@Nullable Object> row) {
    return new Table(COLUMNS, List.of(row)).with("digest", shape().digest().id());
  }

  private @Nullable String whyNotQueued() {
    if (!workload.isManaged()) {
      return "not queued: the Workload is unmanaged";
    } else if (queue().mode() == Mode.OFF) {
      return "not queued: the mode of queue \"" + queue().name() + "\" is off";
    } else if (!shape().has(Trait.MANAGED)) {
      return "not queued: such a statement never is";
    }
    return route.queued() ? null : "not queued: resource_select_only is on";
  }

  private String reasons(ResourceEstimate estimate) {
    StringJoiner reasons = new StringJoiner("; ");
    reasons.add("queue from " + route.queueReason()).add("priority from " + route.priorityReason());
    if (estimate.isOverCost(queue())) {
      reasons.add("over max_cost, so it is rejected");
    } else if (estimate.cost() > queue().maxCost()) {
      reasons.add("over max_cost, so it runs when the queue is idle");
    } else if (estimate.isUnderCost(queue())) {
      reasons.add("under min_cost, so it skips the queue's limits");
    } else if (queue().asksCost() && Double.isNaN(estimate.cost())) {
      reasons.add("no estimate of its cost");
    }
    int degree = sql.hints().parallelism() != UNSET ? sql.hints().parallelism() : who.parallelism();
    if (Settings.needsCpus(degree) && calculator.router().settings().workers() == null) {
      reasons.add("no degree, since 0 and auto need database.cpus");
    }
    ShapeRuns runs = sql.stats().runs(false);
    if (calculator.policy().classify(runs) == LatencyClass.LARGE) {
      reasons.add("large, by its recent runs");
    }
    Autopilot autopilot = calculator.autopilot();
    if (autopilot != null) {
      reasons.add("autopilot: " + autopilot.explain(runs.flows(), workload.tenant(), values));
    }
    if (queue().mode() == Mode.OBSERVE) {
      reasons.add("only observed, so nothing waits or fails");
    }
    return reasons.toString();
  }

  private String withObjection(String reasons) {
    Rule rule = route.rejectedBy();
    if (!workload.isManaged() || queue().mode() == Mode.OFF) {
      return reasons;
    } else if (route.badValue() != null) {
      return "fails: " + route.badValue() + "; " + reasons;
    } else if (rule != null) {
      return "rejected by rule \"" + rule.name() + "\": " + rule.reject() + "; " + reasons;
    }
    return reasons;
  }

  private QueueSettings queue() {
    return route.queue().settings();
  }

  private Shape shape() {
    return sql.stats().shape();
  }
}
