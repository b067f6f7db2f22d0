package io.sluice.limits;

import static io.sluice.limits.Items.LOOKUP;
import static io.sluice.limits.Items.blockedOn;
import static io.sluice.limits.Items.execute;
import static io.sluice.limits.Items.rig;
import static io.sluice.limits.Items.used;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.internal.execution.Session;
import io.sluice.internal.jdbc.SluiceConnection;
import io.sluice.internal.latency.RecentLatencies;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The degree of parallelism, as PostgreSQL gets it and as the target counts it. */
class ParallelismTest {
  private static final String WORKERS = "current_setting('max_parallel_workers_per_gather')::int";
  private static final String DEGREE = "select " + WORKERS + " + 1 from item";
  private static final String TARGET = "parallel_servers_target";

  private static String hint(Object degree) {
    return "/*+ SET_VAR(parallel_pipeline_task_num=" + degree + ") */ ";
  }

  @ParameterizedTest
  @EnumSource
  void theHintBeatsTheConnectionWhichBeatsTheGlobalSetting(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way, "parallel_pipeline_task_num = 4", "superusers = sluice");
        Connection connection = rig.connect()) {
      assertThat(Rig.query(connection, DEGREE)).isEqualTo("4");
      execute(connection, "set global parallel_pipeline_task_num = 5");
      assertThat(Rig.query(connection, DEGREE)).isEqualTo("5");
      execute(connection, "set parallel_pipeline_task_num = 6");
      assertThat(Rig.query(connection, DEGREE)).isEqualTo("6");
      assertThat(Rig.query(connection, hint(7) + DEGREE)).isEqualTo("7");
      assertThat(rig.query(DEGREE)).isEqualTo("5");
      execute(connection, "reset parallel_pipeline_task_num");
      assertThat(Rig.query(connection, DEGREE)).isEqualTo("5");
    }
  }

  @ParameterizedTest
  @CsvSource({"URL, true", "DATA_SOURCE, true", "DATA_SOURCE, false"})
  void aStatementThatAbortsItsTransactionLeavesNoPlanWithItsDegree(Way way, boolean rollsBack)
      throws Exception {
    String sum = "select sum(n) + (select 1 / min(d) from divisor) from item";
    try (Rig rig = rig(POSTGRESQL, way)) {
      rig.database.execute("create table divisor as select 0 d");
      if (rig.pool != null) {
        rig.pool.setMaximumPoolSize(1);
      }
      Connection connection = rig.connect();
      execute(
          connection,
          "alter table item set (parallel_workers = 8)",
          "set parallel_setup_cost = 0; set parallel_tuple_cost = 0",
          "prepare total as " + sum,
          "create function total() returns text language plpgsql as"
              + " $$ declare n text; begin execute 'execute total' into n; return n; end $$");
      connection.setAutoCommit(false);
      Connection failing = connection;
      assertThatThrownBy(() -> execute(failing, hint(6) + "select total()"))
          .hasMessageContaining("division by zero");
      if (rollsBack) {
        connection.rollback();
      } else {
        connection.close();
        connection = rig.connect();
      }

      assertThat(Rig.query(connection, "explain (format json) execute total"))
          .contains("\"Workers Planned\": 2")
          .doesNotContain("\"Workers Planned\": 5");
      connection.close();
    }
  }

  @ParameterizedTest
  @EnumSource
  void zeroIsHalfTheCpusAndAutoFollowsTheQueryAndTheLoad(Way way) throws Exception {
    String aggregate = hint("auto") + "select max(" + WORKERS + ") + 1 from item";
    try (Rig rig = rig(POSTGRESQL, way, "database.cpus = 8", TARGET + " = 12")) {
      assertThat(rig.query(DEGREE)).as("the server's own").isEqualTo("3");
      assertThat(rig.query("/*+ PARALLEL(6) */ " + DEGREE)).as("not handed over").isEqualTo("3");
      assertThat(rig.query(hint(0) + DEGREE)).isEqualTo("4");
      assertThat(rig.query(hint(64) + DEGREE)).as("cut to the target").isEqualTo("12");
      assertThat(rig.query(hint("auto") + DEGREE + " where id = 5")).isEqualTo("1");
      assertThat(rig.query(hint("auto") + DEGREE)).isEqualTo("4");
      assertThat(rig.query(aggregate)).isEqualTo("8");

      Rig.Gate gate = rig.gate();
      for (int i = 0; i < 8; i++) {
        rig.submit(gate.sql);
      }
      assertThat(rig.query(aggregate)).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @EnumSource
  void autoSendsNothingForAPointQueryWhileItIsAlwaysInstant(Way way) throws Exception {
    String point = DEGREE + " where id = 5";
    try (Rig rig = rig(POSTGRESQL, way, "database.cpus = 8", "parallel_pipeline_task_num = auto");
        Connection connection = rig.connect()) {
      Session session = connection.unwrap(SluiceConnection.class).session();
      RecentLatencies latencies = session.shapes().plain(point).stats().runs(false).latencies();
      while (!latencies.isAlwaysUnderAMillisecond()) {
        latencies.record(1);
      }
      assertThat(Rig.query(connection, point)).as("the server's own").isEqualTo("3");
      latencies.record(RecentLatencies.BRIEF_NANOS);
      assertThat(Rig.query(connection, point)).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @MethodSource("io.sluice.limits.Items#everywhere")
  void parallelStatementsShareTheTargetAndSerialOnesPassIt(Server server, Way way)
      throws Exception {
    try (Rig rig = rig(server, way, TARGET + " = 8")) {
      Rig.Gate first = rig.gate();
      Rig.Gate second = rig.gate();
      rig.submit(hint(4) + first.sql);
      rig.submit("/*+ PARALLEL(item 3) */ " + first.sql);
      rig.submit("/*+ parallel(100) */ " + second.sql);
      assertThat(used(rig, TARGET)).isEqualTo(7);
      assertThat(blockedOn(rig)).containsExactly(TARGET);
      assertThat(rig.query(hint(1) + LOOKUP)).isEqualTo("5");

      first.open();
      Task.until("it had the whole target", () -> used(rig, TARGET) == 8);
    }
  }

  @ParameterizedTest
  @CsvSource({"URL, true", "URL, false", "DATA_SOURCE, true", "DATA_SOURCE, false"})
  void theWorkersOfAPreparedStatementChangeOnItsTenthRun(Way way, boolean autoCommit)
      throws Exception {
    try (Rig rig = rig(POSTGRESQL, way);
        Connection connection = rig.connect();
        PreparedStatement query =
            connection.prepareStatement("select sum(n) from item where pause(id)")) {
      rig.database.execute(
          "alter table item set (parallel_workers = 8)",
          "create function pause(int) returns boolean parallel safe language plpgsql as"
              + " $$ begin perform pg_advisory_xact_lock_shared(7); return true; end $$");
      execute(connection, "set parallel_setup_cost = 0", "set max_parallel_workers_per_gather = 1");
      connection.setAutoCommit(autoCommit);
      for (int run = 1; run < 9; run++) {
        query.executeQuery().close();
      }
      assertWorkers(1, rig, query);

      execute(connection, "set parallel_pipeline_task_num = 4");
      assertWorkers(3, rig, query);
      execute(connection, "set parallel_pipeline_task_num = 1");
      assertWorkers(0, rig, query);
      execute(connection, "reset parallel_pipeline_task_num");
      assertWorkers(1, rig, query);
    }
  }

  /** Counts the processes of a run while a lock holds up each of them. */
  private static void assertWorkers(int workers, Rig rig, PreparedStatement query)
      throws SQLException {
    if (!query.getConnection().getAutoCommit()) {
      query.getConnection().commit(); // Gives up the lock that the last run took.
    }
    String processes = "select count(*) from pg_stat_activity where datname = current_database()";
    Task<Boolean> run;
    try (Connection holder = rig.database.connect()) {
      execute(holder, "select pg_advisory_lock(7)");
      run = Task.start(query::execute);
      Task.until(
          "the leader and " + workers + " workers ran",
          () ->
              rig.database.queryLong(processes + " and wait_event = 'advisory'") == workers + 1
                  && rig.database.queryLong(processes + " and backend_type = 'parallel worker'")
                      == workers);
    }
    assertThat(run.result()).isTrue();
  }
}
