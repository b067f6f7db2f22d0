package io.sluice.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.admin.Console.Setup;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** SET, RESET and SHOW for one connection. */
class ConnectionValueTest {
  @ParameterizedTest
  @MethodSource(Console.EVERYWHERE)
  void aValueHoldsForItsConnectionUntilItIsReset(Setup setup) throws Exception {
    try (Console console = setup.open()) {
      console.does(
          "SET statement_mem = '1GB';",
          "SET parallel_pipeline_task_num = 8;",
          "set session query_priority to high");
      console.gives(
          "SHOW statement_mem; SHOW query_priority; SHOW parallel_pipeline_task_num",
          "1024MB",
          "35",
          "8");
      console.gives("show variables like 'statement_mem'", "statement_mem|1024MB");
      console.gives("show global variables like 'statement_mem'", "statement_mem|125MB");
      console.gives(
          "EXPLAIN QUEUE select * from t",
          "pg_default|35|null|null|1024MB|8|queue from default_queue; priority from the connection|42a1c8aae6f133e9");
      assertThat(console.rig.query("SHOW statement_mem")).isEqualTo("125MB");

      console.does("RESET statement_mem;", "SET parallel_pipeline_task_num = DEFAULT");
      console.gives(
          "SHOW statement_mem; SHOW query_priority; SHOW parallel_pipeline_task_num",
          "125MB",
          "35",
          "");
      console.gives("SET statement_mem=1.5GB; SHOW statement_mem", "#0", "1536MB");

      console.fails("SET statement_mem = 5", "22023", "in kB, MB or GB");
      console.fails("SET statement_mem = '3GB'", "22023", "max_statement_mem of 2000MB");
      console.fails("SET query_priority = 40", "22023", "0 to 39");
      console.fails("SET parallel_pipeline_task_num = -1", "22023", "or auto");
      console.fails("SET LOCAL query_priority = 3", "HYC00", "SET LOCAL");
      console.fails("SET sluice.mode = off", "HYC00", "SET GLOBAL");
    }
  }

  @ParameterizedTest
  @MethodSource(Console.EVERYWHERE)
  void setAndResetCanSurroundAQueryInOneText(Setup setup) throws Exception {
    try (Console console = setup.open("queue.pg_default.memory_limit=1500MB")) {
      console.rig.database.execute(
          "create table test_adbpg(id int, col varchar(9))",
          "insert into test_adbpg values (2, 'adb4pg'), (1, 'adb4pg'), (3, 'other')");
      String script =
          """
          SET statement_mem = '1GB';
          SELECT * FROM test_adbpg WHERE col = 'adb4pg' ORDER BY id;
          RESET statement_mem;
          """;
      console.gives(script, "#0", "1|adb4pg", "2|adb4pg", "#0");
      console.fails(script.replace("1GB", "1600MB"), "22023", "above the memory_limit");
      console.gives("SHOW statement_mem", "125MB");

      assertThat(
              console.run(
                  "SET query_priority = ?; select id from test_adbpg where col = ?;"
                      + " SHOW query_priority",
                  7,
                  "other"))
          .containsExactly("#0", "3", "7");
      console.fails("select 1; DROP RESOURCE QUEUE q", "HYC00", "send this one by itself");
    }
  }

  @Test
  void theDatabasesStatementsInAScriptStayOneTransaction() throws Exception {
    try (Console console = new Setup(Server.POSTGRESQL, Way.URL, false).open()) {
      console.rig.database.execute("create table t(id serial, x int)");
      String script =
          "insert into t(x) values (1) -- one\n; SET query_priority=3; select 1/%d; SHOW query_priority";

      console.fails(script.formatted(0), "22012", "division by zero");
      console.gives("select count(*) from t; SHOW query_priority", "0", "");
      console.gives(script.formatted(1), "#1", "#0", "1", "3");

      try (Statement statement = console.connection.createStatement()) {
        String insert = "SET query_priority=4; insert into t(x) values (5), (6)";
        assertThat(statement.executeUpdate(insert, new String[] {"x"})).isEqualTo(2);
        assertThat(Console.rows(statement.getGeneratedKeys())).containsExactly("5", "6");
        ResultSet rows =
            statement.executeQuery(
                "SET statement_mem='7MB'; select current_setting('work_mem') from t limit 1");
        assertThat(Console.rows(rows)).containsExactly("7MB");
      }
      console.does("RESET ALL");
      console.gives("SHOW query_priority; SHOW statement_mem", "", "125MB");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "auto"})
  void aDegreeThatLacksTheCpusSaysSo(String degree) throws Exception {
    String set = "SET parallel_pipeline_task_num = " + degree;
    String hinted =
        "EXPLAIN QUEUE select /*+ SET_VAR(parallel_pipeline_task_num=%s) */ * from t"
            .formatted(degree);
    try (Console console = Setup.QUICKEST.open();
        Statement statement = console.connection.createStatement()) {
      assertThat(console.run(hinted).get(0)).contains("need database.cpus");
      statement.execute(set);
      assertThat((Throwable) statement.getWarnings())
          .hasMessageContaining(degree + " sets no degree until Sluice's database.cpus");
      statement.execute("SET query_priority = 0");
      assertThat((Throwable) statement.getWarnings()).isNull();

      console.does("SET GLOBAL sluice.database.cpus = 8");
      statement.execute(set);
      assertThat((Throwable) statement.getWarnings()).isNull();
      assertThat(console.run(hinted).get(0)).contains("|4|").doesNotContain("database.cpus");
    }
  }

  @Test
  void resetGoesBackToTheConnectionsOwnProperty() throws Exception {
    try (Rig rig = new Rig(Server.H2, Way.URL);
        Connection connection =
            DriverManager.getConnection(
                rig.database.sluiceUrl(rig.settings) + ";sluice.query_priority=12")) {
      Rig.query(connection, "SET query_priority = 30; RESET query_priority");
      assertThat(Rig.query(connection, "SHOW query_priority")).isEqualTo("12");
    }
  }

  @Test
  void aValueDoesNotReachThePoolsNextBorrower() throws Exception {
    try (Rig rig = new Rig(Server.H2, Way.DATA_SOURCE)) {
      assertThat(rig.query("SET query_priority = 30; select 1")).isEqualTo("0");
      assertThat(rig.query("SHOW query_priority")).isEmpty();
    }
  }
}
