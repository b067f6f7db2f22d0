package io.sluice.bench;

import static io.sluice.bench.Layer.BULKHEAD;
import static io.sluice.bench.Layer.DATASOURCE_PROXY;
import static io.sluice.bench.Layer.P6SPY;
import static io.sluice.bench.Operation.batch;
import static io.sluice.bench.Operation.plainQuery;
import static io.sluice.bench.Operation.plainUpdate;
import static io.sluice.bench.Operation.prepared;

import io.sluice.api.Workload;
import io.sluice.bench.nulldriver.NullDriver;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The cases. A new one is one entry in one of the two lists. */
final class Scenarios {
  static final String POINT_SQL = "select id, name from customers where id = ?";
  private static final Operation POINT = prepared(POINT_SQL);
  private static final String HIBERNATE_SQL = hibernateSql();

  private static final String[] SHAPES =
      IntStream.range(0, 100)
          .mapToObj(i -> POINT_SQL.replace("name", "c" + i))
          .toArray(String[]::new);

  private static final LongFunction<Workload> TENANTS =
      inTurn(100, "tenant", name -> Workload.current().withTenant(name));

  /** Runs with Sluice's meters bound to a registry. */
  static final Scenario METERED = Scenario.of("micrometer", POINT);

  static final List<Scenario> OVERHEAD =
      List.of(
          Scenario.of("point", POINT)
              .atMost(0.75, P6SPY)
              .atMost(1 / 3.0, BULKHEAD)
              .beside(DATASOURCE_PROXY),
          Scenario.of("point-no-settings", POINT).withoutSettings().atMost(0.75, P6SPY),
          Scenario.of("point-rule", POINT).withSettings(rules(1)).atMost(0.75, P6SPY),
          // The null driver is unknown, so its rows count as a stream. A known driver's rarely do.
          Scenario.of("point-buffered", POINT)
              .withSettings("dialect = postgresql_compatible")
              .atMost(0.75, P6SPY),
          Scenario.of("plain", plainQuery(n -> "select id, name from customers where id = " + n))
              .atMost(1, P6SPY),
          Scenario.of("two-threads", POINT).onThreads(2).atMost(0.5, BULKHEAD),
          Scenario.of("eight-threads", POINT).onThreads(8),
          Scenario.of("scan", prepared(NullDriver.SCAN))
              .atMost(0.5, DATASOURCE_PROXY)
              .beside(P6SPY),
          Scenario.of("scan-buffered", prepared(NullDriver.SCAN))
              .withSettings("dialect = postgresql_compatible")
              .atMost(0.5, DATASOURCE_PROXY),
          Scenario.of("batch", batch(1_000)).atMost(0.5, DATASOURCE_PROXY));

  static final List<Scenario> FEATURES =
      List.of(
          Scenario.of("1-queue", POINT),
          Scenario.of("1000-queues", POINT)
              .withSettings(join(1_000, i -> "queue.q" + i + ".active_statements = 10\n"))
              .inScope(inTurn(1_000, "q", name -> Workload.current().withQueue(name))),
          Scenario.of("hints", prepared("/*+ query_priority=HIGH */ " + POINT_SQL)),
          Scenario.of("1-rule", POINT).withSettings(rules(1)),
          Scenario.of("200-rules", POINT).withSettings(rules(200)),
          Scenario.of("10000-rules", POINT).withSettings(rules(10_000)),
          Scenario.of("tenants", POINT).inScope(TENANTS),
          Scenario.of("10000-tenant-rules", POINT)
              .withSettings(
                  join(
                      10_000,
                      i -> "rule.r%1$d.tenant = tenant%1$d\nrule.r%1$d.queue = app\n".formatted(i)))
              .inScope(TENANTS),
          Scenario.of("time-budget", POINT).withSettings("queue.app.time_budget = 10m/1m"),
          Scenario.of("tenant-budget", POINT)
              .withSettings("queue.app.tenant_time_budget = 1m/1m")
              .inScope(TENANTS),
          Scenario.of("quarantine", POINT)
              .withSettings("queue.app.statement_timeout = 1m\nqueue.app.quarantine_after = 3"),
          Scenario.of("deadline", POINT)
              .inScope(n -> Workload.current().withTimeout(Duration.ofMinutes(1))),
          Scenario.of("scope", POINT)
              .inScope(n -> Workload.current().withQueue("app").withPriority(5).withTag("export")),
          Scenario.of("10000-tenants", POINT)
              .withSettings("queue.app.tenant_active_statements = 2")
              .inScope(inTurn(10_000, "tenant", name -> Workload.current().withTenant(name))),
          Scenario.of("100-shapes", prepared(n -> SHAPES[(int) (n % SHAPES.length)], false))
              .inScope(inTurn(20, "GET /route", name -> Workload.current().withTag(name))),
          Scenario.of("10kB-query", prepared(HIBERNATE_SQL)),
          // A query builder hands over equal text in a new String each time.
          Scenario.of("10kB-rebuilt", prepared(n -> HIBERNATE_SQL + " ", true)),
          Scenario.of("1MB-insert", plainUpdate(megabyteInsert())),
          Scenario.of("max-connections", POINT).withSettings("queue.app.max_connections = 10"),
          Scenario.of("tenant-connections", POINT)
              .withSettings("queue.app.tenant_max_connections = 2")
              .inScope(inTurn(10_000, "tenant", name -> Workload.current().withTenant(name))),
          Scenario.of("moved-connection", POINT)
              .withSettings(
                  "queue.slow.active_statements = 2\nqueue.slow.max_connections = 2\nrule.r.kind = select\nrule.r.queue = slow"),
          METERED,
          Scenario.of("observe", POINT).withSettings("mode = observe"),
          Scenario.of("database-cpus", POINT).withSettings("database.cpus = 4"),
          Scenario.of("autopilot", POINT).withSettings("autopilot = on"));

  private Scenarios() {}

  static Scenario named(String name) {
    return Stream.concat(OVERHEAD.stream(), FEATURES.stream())
        .filter(scenario -> scenario.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** Rules of which only the last in name order matches. */
  private static String rules(int count) {
    return join(
        count,
        i -> {
          String rule = "rule.r" + (10_000 + i);
          String table = i == count - 1 ? "customers" : "table" + i;
          return rule + ".sql_like = %from " + table + " %\n" + rule + ".queue = app\n";
        });
  }

  private static LongFunction<Workload> inTurn(
      int count, String prefix, Function<String, Workload> workload) {
    String[] names = IntStream.range(0, count).mapToObj(i -> prefix + i).toArray(String[]::new);
    return n -> workload.apply(names[(int) (n % count)]);
  }

  private static String hibernateSql() {
    return "select c1_0.id"
        + join(480, i -> ",t" + i / 40 + "_0.attribute_" + i)
        + " from customers c1_0"
        + join(12, i -> " left join table%1$s t%1$s_0 on t%1$s_0.id=c1_0.table%1$s_id".formatted(i))
        + " where c1_0.id=?";
  }

  private static LongFunction<String> megabyteInsert() {
    String rows = join(31_250, i -> ", (" + (100_000 + i) + ", 'a customer''s name.')");
    return n -> "insert into customers (id, name) values (" + n + ", 'first')" + rows;
  }

  private static String join(int count, IntFunction<String> part) {
    return IntStream.range(0, count).mapToObj(part).collect(Collectors.joining());
  }
}
