package io.sluice.queues;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.api.Statistics;
import io.sluice.api.Statistics.Observed;
import io.sluice.api.Workload;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Observe mode changes nothing for the application, and counts what enforcing would. */
class ObserveTest {
  private static final String OBSERVE = "mode=observe";
  private static final String ONE = "queue.pg_default.active_statements=1";
  private static final String QUICK = "select count(*) from information_schema.schemata";

  static Stream<Arguments> everywhere() {
    return Rig.cases(H2, POSTGRESQL, MARIADB);
  }

  private static Observed observed(Rig rig, String queue) {
    return Sluice.statistics().stream()
        .filter(each -> each.name().equals(rig.settings.toString()))
        .flatMap(each -> each.queue(queue).stream())
        .findFirst()
        .orElseThrow()
        .observed();
  }

  private static Map<String, Long> wouldRefuse(Rig rig) {
    return observed(rig, "pg_default").wouldRefuse().entrySet().stream()
        .filter(each -> each.getValue() > 0)
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static Task<String> submit(Rig rig, Workload workload, String sql) {
    try (var unused = workload.open()) {
      return rig.submit(sql);
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void statementsOverTheLimitRunAndAreCounted(Server server, Way way) throws Exception {
    try (Rig rig = new Rig(server, way, OBSERVE, ONE, "queue.pg_default.max_queued=2")) {
      Rig.Gate gate = rig.gate();
      List<Task<String>> tasks = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        tasks.add(rig.submit(gate.sql));
      }
      assertThat(rig.isRunning(5)).isTrue();
      gate.open();
      tasks.forEach(Task::result);

      Observed observed = observed(rig, "pg_default");
      assertThat(observed.statements()).isEqualTo(5);
      assertThat(observed.peakRunning()).isEqualTo(5);
      assertThat(observed.wouldWait()).isEqualTo(2);
      assertThat(wouldRefuse(rig)).isEqualTo(Map.of("full", 2L));
      assertThat(observed.slowest())
          .extracting(Statistics.SlowShape::sql)
          .containsExactly("select gate(?)");
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void whatWouldBeRefusedRuns(Way way) throws Exception {
    try (Rig rig =
        new Rig(
            POSTGRESQL,
            way,
            OBSERVE,
            "queue.pg_default.max_cost=1000",
            "rule.no.sql_like=%forbidden%",
            "rule.no.reject=no")) {
      rig.query("create table forbidden(x int)");
      assertThat(rig.query("select count(*) from forbidden")).isEqualTo("0");
      assertThat(rig.query("select count(*) from generate_series(1, 200000)")).isEqualTo("200000");
      rig.query("/*+ query_priority=99 */ " + QUICK);
      submit(rig, Workload.current().withQueue("nowhere"), QUICK).result();
      submit(rig, Workload.current().withPriority(40), QUICK).result();

      assertThat(wouldRefuse(rig)).isEqualTo(Map.of("rule", 2L, "cost", 1L, "bad_value", 3L));
      assertThat(rig.engine().statistics().queues().get(0).refused().values()).containsOnly(0L);
    }
  }

  @Test
  void nothingIsSetOnTheDatabase() throws Exception {
    String sql =
        "select /*+ SET_VAR(statement_mem=77MB, parallel_pipeline_task_num=6) */"
            + " current_setting('work_mem') || current_setting('max_parallel_workers_per_gather')"
            + " from pg_database limit 1";
    try (Rig rig = new Rig(POSTGRESQL, Way.URL, OBSERVE);
        Connection raw = rig.database.connect()) {
      assertThat(rig.query(sql)).isEqualTo(Rig.query(raw, sql));
      rig.edit("mode=enforce");
      assertThat(rig.query(sql)).isEqualTo("77MB5");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {OBSERVE, "queue.pg_default.mode=observe"})
  void switchingStartsTheWaitersAndSwitchingBackKnowsWhatRuns(String mode) throws Exception {
    for (Way way : Way.values()) {
      try (Rig rig = new Rig(H2, way, ONE)) {
        Rig.Gate gate = rig.gate();
        for (int i = 0; i < 3; i++) {
          rig.submit(gate.sql);
        }
        assertThat(rig.waiting()).isEqualTo(2);
        assertThat(observed(rig, "pg_default")).isNull();

        rig.edit(ONE, mode);
        Task.until("all ran", () -> rig.isRunning(3));
        assertThat(observed(rig, "pg_default").wouldWait()).isPositive();

        rig.edit("queue.pg_default.active_statements=3");
        Task<String> fourth = rig.submit(QUICK);
        assertThat(rig.waiting()).isEqualTo(1);
        gate.open();
        fourth.result();
        assertThat(observed(rig, "pg_default").statements()).isEqualTo(2);
      }
    }
  }

  @Test
  void switchingSparesARunningStatementItsTimeout() throws Exception {
    String timeout = "queue.pg_default.statement_timeout=5m";
    try (Rig rig = new Rig(POSTGRESQL, Way.URL, timeout)) {
      Rig.Gate gate = rig.gate();
      Task<String> running = rig.submit(gate.sql);
      rig.edit(timeout, OBSERVE);
      long late = System.nanoTime() + TimeUnit.MINUTES.toNanos(6);
      rig.engine().tick(late);
      assertThat(rig.engine().executions())
          .singleElement()
          .matches(execution -> !execution.isCancelled(), "has no order to stop");
      gate.open();
      running.result();
    }
  }

  @Test
  void aRunPastTheTimeoutIsCountedAndNotStopped() throws Exception {
    try (Rig rig =
        new Rig(POSTGRESQL, Way.URL, OBSERVE, "queue.pg_default.statement_timeout=1ms")) {
      rig.query("select pg_sleep(0.05)");
      assertThat(wouldRefuse(rig)).isEqualTo(Map.of("statement_timeout", 1L));
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void anObservedQueueTakesNoWorkersFromAnEnforcedOne(Way way) throws Exception {
    try (Rig rig =
        new Rig(
            H2,
            way,
            "database.cpus=1",
            "cpu_quota_concurrency=2",
            "large_query_threshold=5m",
            "queue.trial.active_statements=10",
            "queue.trial.mode=observe")) {
      Rig.Gate gate = rig.gate();
      for (int i = 0; i < 3; i++) {
        submit(rig, Workload.current().withQueue("trial"), gate.sql);
      }
      assertThat(observed(rig, "trial").wouldWait()).isEqualTo(1);
      rig.submit(gate.sql);
      rig.submit(gate.sql);
      assertThat(rig.isRunning(5)).isTrue();

      gate.open();
      Task.until("all ended", () -> rig.engine().executions().isEmpty());
      Task.until(
          "the workers were free again",
          () -> {
            long before = observed(rig, "trial").wouldWait();
            submit(rig, Workload.current().withQueue("trial"), QUICK).result();
            return observed(rig, "trial").wouldWait() == before;
          });
    }
  }

  @Test
  void anObservedQueueThatSwampsThePoolDoesNotStarveAnEnforcedOne() throws Exception {
    try (Rig rig =
        new Rig(
            POSTGRESQL,
            Way.DATA_SOURCE,
            "queue.pg_default.mode=observe",
            "queue.reports.active_statements=1")) {
      AtomicBoolean done = new AtomicBoolean();
      List<Task<String>> load = new ArrayList<>();
      for (int i = 0; i < 4 * Rig.POOL_SIZE; i++) {
        load.add(
            Task.start(
                () -> {
                  while (!done.get()) {
                    rig.query("select pg_sleep(0.02)");
                  }
                  return "";
                }));
      }
      try (var unused = Workload.current().withQueue("reports").open()) {
        Task.until(
            "the pool was swamped",
            () ->
                rig.pool.getHikariPoolMXBean() != null
                    && rig.pool.getHikariPoolMXBean().getThreadsAwaitingConnection()
                        > 2 * Rig.POOL_SIZE);
        assertThat(rig.query("select count(*) from generate_series(1, 3)")).isEqualTo("3");
      } finally {
        done.set(true);
        load.forEach(Task::result);
      }
    }
  }

  @Test
  void anOperatorSeesTheFiguresBySql() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, OBSERVE, ONE, "queue.pg_default.max_queued=1");
        Connection connection = rig.connect();
        Statement statement = connection.createStatement()) {
      Rig.Gate gate = rig.gate();
      List<Task<String>> tasks = Stream.generate(() -> rig.submit(gate.sql)).limit(4).toList();
      gate.open();
      tasks.forEach(Task::result);
      ResultSet row = statement.executeQuery("SHOW RESOURCE QUEUES");
      row.next();
      assertThat(row.getLong("observed")).isEqualTo(4);
      assertThat(row.getLong("peak_running")).isEqualTo(4);
      assertThat(row.getLong("would_wait")).isEqualTo(1);
      assertThat(row.getLong("would_refuse")).isEqualTo(2);
      assertThat(row.getString("would_refuse_for")).isEqualTo("full=2");
      assertThat(row.getString("slowest"))
          .matches("\\d+ ms: select gate\\(\\?\\) \\(digest \\w{16}\\)");
      assertThat(row.getLong("refused")).isZero();
    }
  }

  @Test
  void aWaitThatWouldOutlastATimeoutIsCountedWithoutWaitingForItsStatement() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, OBSERVE, ONE, "queue.pg_default.queue_timeout=1ms")) {
      Rig.Gate gate = rig.gate();
      Stream.generate(() -> rig.submit(gate.sql)).limit(3).forEach(task -> {});

      Task.until("both timed out", () -> wouldRefuse(rig).equals(Map.of("queue_timeout", 2L)));
    }
  }

  @Test
  void aWaitThatWouldUseUpTheQueryTimeoutIsCounted() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, OBSERVE, ONE);
        Connection connection = rig.connect();
        Statement statement = connection.createStatement()) {
      rig.submit(rig.gate().sql);
      statement.setQueryTimeout(1);
      statement.execute(QUICK);

      Task.until("it timed out", () -> wouldRefuse(rig).equals(Map.of("statement_timeout", 1L)));
    }
  }

  @Test
  void waitersThatWouldHoldOverHalfOfAPoolAboveAreCounted() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, OBSERVE, ONE, "pool_size=4")) {
      Rig.Gate gate = rig.gate();
      Stream.generate(() -> rig.submit(gate.sql)).limit(5).forEach(task -> {});

      assertThat(wouldRefuse(rig)).isEqualTo(Map.of("full", 2L));
    }
  }

  @Test
  void onlyATenantOverItsLimitWouldWait() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, OBSERVE, "queue.pg_default.tenant_active_statements=1")) {
      Rig.Gate gate = rig.gate();
      for (String tenant : List.of("a", "b", "a", "c")) {
        submit(rig, Workload.current().withTenant(tenant), gate.sql);
      }
      assertThat(observed(rig, "pg_default").wouldWait()).isEqualTo(1);
    }
  }

  @Test
  void onlyTheTenSlowestShapesAreKept() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, OBSERVE);
        Connection connection = rig.connect()) {
      Rig.Gate gate = rig.gate();
      Task<String> slow = rig.submit(gate.sql);
      for (int i = 0; i < 50; i++) {
        Rig.query(connection, "select x as c" + i + " from system_range(1, 1)");
      }
      gate.open();
      slow.result();
      List<Statistics.SlowShape> slowest = observed(rig, "pg_default").slowest();
      assertThat(slowest).hasSize(10);
      assertThat(slowest.get(0).sql()).isEqualTo("select gate(?)");
    }
  }

  @Test
  void theFiguresStartAgainOnlyWhenTheQueueChanges() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, OBSERVE, ONE)) {
      rig.query(QUICK);
      rig.edit(OBSERVE, ONE, "queue.other.active_statements=1");
      assertThat(observed(rig, "pg_default").statements()).isEqualTo(1);
      rig.edit(OBSERVE, "queue.pg_default.active_statements=2");
      assertThat(observed(rig, "pg_default").statements()).isZero();
    }
  }
}
