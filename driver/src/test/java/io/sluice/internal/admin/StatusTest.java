package io.sluice.internal.admin;

import static io.sluice.internal.sql.Values.UNSET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.internal.admin.Console.Setup;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.TestSettings;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.sql.Lexicon;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The statements that show what happens, and the one that stops it. */
class StatusTest {
  private static final String ONE = "queue.pg_default.active_statements=1";

  @ParameterizedTest
  @MethodSource(Console.EVERYWHERE)
  void aFullQueueIsShownAndItsStatementsCancelled(Setup setup) throws Exception {
    try (Console console = setup.open(ONE, "queue.pg_default.memory_limit=1MB")) {
      Rig rig = console.rig;
      Task<String> runner = rig.submit(Console.endless(rig));
      Task.until("it ran", () -> rig.isRunning(1));
      Task<String> waiter;
      try (var ignored =
          Workload.current().withTenant("acme").withTag("x").withPriority(3).open()) {
        waiter = rig.submit("select gate(0), 'secret' /* secret */");
      }

      List<String> rows = console.run("SHOW QUEUE ACTIVITY");
      assertThat(rows).hasSize(2);
      assertThat(rows.get(0))
          .matches(
              "\\d+,pg_default,running,25,null,\\d+,null,null,Thread-\\d+,select .*"
                  .replace(",", "\\|"));
      assertThat(rows.get(1))
          .contains("|pg_default|waiting|3|active_statements|", "|acme|x|Thread-")
          .endsWith("|select gate(?), ?|null|0e9710dd741741d3");
      assertThat(console.run("SHOW RESOURCE QUEUES").get(0))
          .startsWith("pg_default|enforce|medium|1|1|")
          .contains("|1|null|null|null|1MB|1MB|");
      console.gives(
          "select rsqcountvalue, rsqholders, rsqwaiters, rsqmemoryvalue"
              + " from gp_toolkit.gp_resqueue_status",
          "1|1|1|1048576");

      long waiterId = Long.parseLong(rows.get(1).split("\\|", 2)[0]);
      assertThat(console.run("CANCEL STATEMENT ?", waiterId)).containsExactly("#1");
      assertThat(((Refusal) waiter.failure()).reason()).isEqualTo(Refusal.Reason.CANCELLED);
      console.gives("CANCEL STATEMENT " + waiterId, "#0");
      assertThat(runner.isDone()).isFalse();

      console.gives("CANCEL STATEMENT " + rows.get(0).split("\\|", 2)[0], "#1");
      Task.until("the running statement ended", runner::isDone);
      console.gives("SHOW QUEUE ACTIVITY");
    }
  }

  @ParameterizedTest
  @MethodSource(Console.EVERYWHERE)
  void theViewsTakeAnyQuery(Setup setup) throws Exception {
    try (Console console =
        setup.open(
            "queue.adhoc.active_statements=3",
            "queue.bi.max_cost=2.5",
            "queue.bi.cost_overcommit=on")) {
      assertThat(console.run("SELECT * FROM pg_resqueue WHERE rsqname = 'adhoc';").get(0))
          .matches("(?i)adhoc\\|3\\|-1(.0)?\\|(f|false|0)\\|0(.0)?");
      console.gives(
          "select rsqname, rsqcostlimit from pg_catalog.pg_resqueue where rsqovercommit", "bi|2.5");
      console.gives(
          "select rsqname from PG_RESQUEUE_STATUS order by rsqcountlimit desc",
          "pg_default",
          "adhoc",
          "bi");
      console.gives(
          "with mine(n) as (select 3) select q.rsqname from mine, pg_resqueue q"
              + " join pg_resqueue_status s on s.rsqname = q.rsqname where q.rsqcountlimit = n",
          "adhoc");
      console.gives("select (select count(*) from pg_resqueue) -- all", "3");

      String sql = "select rsqcountlimit from pg_resqueue where rsqname = ?";
      try (PreparedStatement statement = console.connection.prepareStatement(sql)) {
        statement.setString(1, "adhoc");
        assertThat(Console.rows(statement.executeQuery())).containsExactly("3");
        console.does("ALTER RESOURCE QUEUE adhoc WITH (ACTIVE_STATEMENTS=4)");
        assertThat(Console.rows(statement.executeQuery())).containsExactly("4");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MYSQL"})
  void aPlainQueryOfAViewKeepsItsOperatorsAndOptions(Server server) throws Exception {
    try (Console console = new Setup(server, Way.DATA_SOURCE, false).open("queue.a.max_cost=1");
        Statement statement = console.connection.createStatement()) {
      statement.setMaxRows(1);
      String condition = server == Server.POSTGRESQL ? "'[\"k\"]'::jsonb ? 'k'" : "'?' = '?'";
      assertThat(
              Console.rows(
                  statement.executeQuery(
                      "select rsqname from pg_resqueue where " + condition + " order by 1")))
          .containsExactly("a");
    }
  }

  @ParameterizedTest
  @MethodSource(Console.EVERYWHERE)
  void explainQueueGivesTheCostAndRunsNothing(Setup setup) throws Exception {
    try (Console console =
        setup.open("queue.w.max_cost=0.001", "rule.r.kind=delete", "rule.r.queue=w")) {
      console.rig.database.execute("create table t(x int)", "insert into t values (1), (2)");
      for (List<String> rows :
          List.of(
              console.run("EXPLAIN QUEUE /*+ query_priority=LOW */ delete from t where x > 0"),
              console.run(
                  "/*+ query_priority=LOW */ EXPLAIN QUEUE delete from t where x > ?", 0))) {
        assertThat(rows.get(0))
            .matches("w\\|15\\|null\\|[\\d.]+\\|null\\|null\\|.*")
            .contains(
                "queue from rule", "priority from the hint; over max_cost, so it is rejected");
      }
      assertThat(console.rig.database.queryLong("select count(*) from t")).isEqualTo(2);
      console.gives(
          "EXPLAIN QUEUE drop table t",
          "null|null|null|null|null|null|not queued: such a statement never is|d3f4c50291b4c8b6");
    }
  }

  @Test
  void aStatementThatTakesNoSlotRunsInTheTableAndTheStatisticsAlike() throws Exception {
    try (Console console = Setup.QUICKEST.open("queue.pg_default.min_cost=1e9")) {
      Rig rig = console.rig;
      rig.submit(rig.gate().sql + " from system_range(1, 1)");
      Task.until("it ran", () -> rig.isRunning(1));
      assertThat(rig.running("pg_default")).isZero();
      assertThat(console.run("SHOW RESOURCE QUEUES").get(0)).contains("|medium|1|0|");
      assertThat(rig.engine().statistics().queues().get(0).running()).isEqualTo(1);
    }
  }

  @Test
  void anOperatorNeedsNoConnection() throws Exception {
    try (Rig rig = new Rig(Server.H2, Way.URL, ONE)) {
      Admin admin = new Admin(rig.engine());
      Task<String> runner = rig.submit(Console.endless(rig));

      assertThat(
              admin
                  .execute("CREATE RESOURCE QUEUE a WITH (MAX_COST=1); SHOW RESOURCE QUEUES")
                  .get(1)
                  .rows())
          .isEqualTo(admin.queues());
      assertThat(admin.queues().rows()).hasSize(2);
      assertThat(admin.cancel((Long) admin.activity().rows().get(0).get(0))).isTrue();
      assertThat(runner.failure()).isInstanceOf(SQLException.class);
      assertThatThrownBy(() -> admin.execute("select 1")).hasMessageContaining("not one of");
      assertThatThrownBy(() -> admin.execute("SET query_priority=1"))
          .hasMessageContaining("needs a connection");
    }
  }

  @Test
  void aStatementIsExplainedFromTheSettingsAlone() {
    Settings settings =
        TestSettings.of(
            Map.of(
                "queue.q.active_statements", "20",
                "queue.q.memory_limit", "2000MB",
                "band.lowest.max_queued", "9",
                "role.ann.queue", "q",
                "rule.no.table", "audit",
                "rule.no.reject", "Ask first"));
    SessionSettings ann = new SessionSettings("ann", null, null, UNSET, UNSET, UNSET);
    String sql = "insert /*+ SET_VAR(parallel_pipeline_task_num=4) */ into t select * from audit";

    assertThat(
            Admin.explain(settings, Lexicon.POSTGRESQL, sql, ann, Workload.current())
                .without("digest")
                .rows()
                .get(0))
        .containsExactly(
            "q",
            5L,
            "lowest",
            null,
            "100MB",
            4L,
            "rejected by rule \"no\": Ask first; queue from the role; priority from its kind");
  }

  @Test
  void aParallelHintIsExplainedByWhatItIsCharged() {
    Settings settings = TestSettings.of(Map.of("parallel_servers_target", "6"));
    SessionSettings ann = new SessionSettings("ann", null, null, UNSET, UNSET, UNSET);
    String sql = "select /*+ PARALLEL(t 8) */ * from t";

    assertThat(Admin.explain(settings, Lexicon.H2, sql, ann, Workload.current()).asMaps().get(0))
        .containsEntry("parallelism", 6L);
  }
}
