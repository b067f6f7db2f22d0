package io.sluice.monitoring;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.Workload;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class StatisticsTest {
  private static final String QUICK = "select count(*) from information_schema.schemata";

  private static Map<String, Object> row(Rig rig, String by, String column, Object value)
      throws SQLException {
    return rig.show("SHOW QUEUE STATISTICS BY " + by).stream()
        .filter(row -> Objects.equals(row.get(column), value))
        .findFirst()
        .orElseThrow();
  }

  private static Task<String> submit(Rig rig, Workload workload, String sql) {
    try (var unused = workload.open()) {
      return rig.submit(sql);
    }
  }

  @Test
  void withNoSettingsEveryStatementIsCounted() throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:sluice:h2:mem:statistics");
        Statement statement = connection.createStatement()) {
      statement.execute("create table t(x int)");
      for (int i = 0; i < 300; i++) {
        statement.execute("insert into t values (" + i + ")");
      }
      assertThatThrownBy(() -> statement.execute("select nothing from t"))
          .isInstanceOf(SQLException.class);

      Map<String, Long> calls = new HashMap<>();
      ResultSet rows = statement.executeQuery("show queue statistics");
      while (rows.next()) {
        calls.put(rows.getString("sql"), rows.getLong("calls"));
      }
      assertThat(calls)
          .isEqualTo(
              Map.of(
                  "create table t(x int)", 1L,
                  "insert into t values (?)", 300L,
                  "select nothing from t", 1L));
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void waitsAndRefusalsGoToTheirShapeTagTenantAndQueue(Way way) throws Exception {
    try (Rig rig =
        new Rig(H2, way, "queue.pg_default.active_statements=1", "queue.pg_default.max_queued=1")) {
      Rig.Gate gate = rig.gate();
      Workload acme = Workload.current().withTenant("acme").withTag("export");
      List<Task<String>> tasks = List.of(rig.submit(gate.sql), submit(rig, acme, QUICK));
      submit(rig, acme, QUICK).failure();
      Object digest = rig.show("SHOW QUEUE ACTIVITY").get(1).get("digest");
      gate.open();
      tasks.forEach(Task::result);

      Map<String, Object> expected = Map.of("calls", 1L, "waits", 1L, "refused", 1L);
      assertThat(row(rig, "DIGEST", "name", digest))
          .containsAllEntriesOf(expected)
          .containsEntry("sql", QUICK);
      assertThat(row(rig, "TAG", "name", "export")).containsAllEntriesOf(expected);
      assertThat(row(rig, "TENANT", "name", "acme")).containsAllEntriesOf(expected);
      assertThat(row(rig, "TENANT", "name", null)).containsEntry("waits", 0L);
      assertThat(row(rig, "QUEUE", "name", "pg_default")).containsEntry("calls", 2L);
      assertThat(rig.show("EXPLAIN QUEUE " + QUICK).get(0)).containsEntry("digest", digest);
      assertThat(rig.show("SHOW QUEUE STATISTICS").get(0).keySet())
          .containsExactly(
              "name", "sql", "calls", "total_time", "p50", "p99", "waits", "wait_time", "refused");
      assertThat(rig.show("SHOW QUEUE STATISTICS BY TAG").get(0).keySet())
          .doesNotContain("sql")
          .endsWith("connection_time");
    }
  }

  @Test
  void aHeldConnectionAndAWaitInThePoolItselfAreCounted() throws Exception {
    try (Rig rig = new Rig(H2, Way.DATA_SOURCE, "#")) {
      List<Connection> held = new ArrayList<>();
      long began = System.nanoTime();
      try (var unused = Workload.current().withTag("holder").open()) {
        while (held.size() < Rig.POOL_SIZE) {
          held.add(rig.connect());
        }
      }
      Task<String> waiter;
      try (var unused = Workload.current().withTag("waiter").open()) {
        waiter = Task.startInWorkload(() -> rig.query(QUICK));
      }
      Task.until("it waited", () -> rig.engine().activityAndPoolWaiters().size() == 1);
      long heldSince = System.nanoTime();
      Task.until("some time passed", () -> System.nanoTime() - heldSince > 20_000_000);
      for (Connection connection : held) {
        connection.close();
      }
      double longest = (System.nanoTime() - began) / 1e6;
      waiter.result();

      assertThat((Double) row(rig, "TAG", "name", "holder").get("connection_time"))
          .isBetween(Rig.POOL_SIZE * 20.0, Rig.POOL_SIZE * longest);
      assertThat((Double) row(rig, "TAG", "name", "waiter").get("wait_time")).isGreaterThan(20);
    }
  }

  @Test
  void namesAreShortAndHaveNoControlCharacters() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, "#")) {
      for (String name :
          List.of("a\n\033[2Jb", "x".repeat(127) + "😀", "y".repeat(500), "(other)")) {
        submit(rig, Workload.current().withTenant(name), QUICK).result();
      }

      assertThat(rig.show("SHOW QUEUE STATISTICS BY TENANT"))
          .extracting(row -> row.get("name"))
          .containsExactlyInAnyOrder("a  [2Jb", "x".repeat(127), "y".repeat(128), "\"(other)\"");
    }
  }

  @Test
  void whatIsNotKeptByNameMakesOneRow() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, "#");
        Connection connection = rig.connect()) {
      for (int i = 0; i < 1000; i++) {
        Rig.query(connection, "select x as c" + i + " from system_range(1, 1)");
      }

      List<Map<String, Object>> rows = rig.show("SHOW QUEUE STATISTICS");
      assertThat(rows).hasSize(251);
      assertThat(row(rig, "DIGEST", "name", "(other)")).containsEntry("calls", 750L);
      assertThat(rows.stream().map(row -> -(Double) row.get("total_time")).toList()).isSorted();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SHOW QUEUE STATISTICS BY DIGEST LAST 5m |
          show queue statistics by queue last '90 s' |
          SHOW QUEUE STATISTICS LAST 1 h |
          SHOW QUEUE ADVICE LAST 10min |
          SHOW QUEUE STATISTICS BY TAG | 42501
          SHOW QUEUE STATISTICS BY TENANT | 42501
          SHOW QUEUE ACTIVITY CLUSTER | 42501
          SHOW QUEUE STATISTICS BY USER | 42601
          SHOW QUEUE STATISTICS LAST | 42601
          SHOW QUEUE STATISTICS LAST 5 | 22023
          SHOW QUEUE STATISTICS LAST 2h | 22023
          """)
  void anyUserMayAskAllButWhoTheOthersAre(String sql, String state) throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, "#")) {
      String found = null;
      try {
        rig.query(sql);
      } catch (SQLException e) {
        found = e.getSQLState();
      }
      assertThat(found).isEqualTo(state);
    }
  }

  @Test
  void aRuleCanNameADigestInAnyLetterCase() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, "#")) {
      String digest =
          (String) rig.show("EXPLAIN QUEUE " + QUICK + " where 1 = 1").get(0).get("digest");
      rig.edit("rule.r.digest = " + digest.toUpperCase(Locale.ROOT), "rule.r.reject = no");

      assertThatThrownBy(() -> rig.query(QUICK + " where 2 = 3"))
          .hasMessageContaining("rule \"r\"");
      assertThat(rig.query(QUICK)).isNotNull();
      assertThatThrownBy(() -> rig.show("SET GLOBAL sluice.rule.r.digest = 'abc'"))
          .hasMessageContaining("expected 16 hex digits");
    }
  }

  /** Sluice's times include the round trip and the driver, so they are never the shorter. */
  @ParameterizedTest
  @EnumSource(Way.class)
  void callsAndTimesAgreeWithPgStatStatements(Way way) throws Exception {
    try (Rig rig = new Rig(POSTGRESQL, way, "queue.pg_default.active_statements=2");
        Connection raw = rig.database.connect()) {
      rig.database.execute(
          "create extension pg_stat_statements",
          "create table sale as select n id, n % 7 region from generate_series(1, 100000) n",
          "create index on sale(id)");
      Map<String, String> shapes =
          Map.of(
              "lookup", "select region as lookup from sale where id = %d",
              "report", "select count(*) as report from sale where id > %d group by region",
              "nap", "select pg_sleep(0.02) as nap, %d");
      Stream.generate(() -> Task.start(() -> runAll(rig, shapes.values())))
          .limit(4)
          .toList()
          .forEach(Task::result);

      for (String name : shapes.keySet()) {
        Map<String, Object> ours =
            rig.show("SHOW QUEUE STATISTICS").stream()
                .filter(row -> ((String) row.get("sql")).contains("as " + name))
                .findFirst()
                .orElseThrow();
        String theirs =
            " from pg_stat_statements join pg_database on dbid = oid"
                + " where datname = current_database() and query like '%as "
                + name
                + "%'";
        double time = Double.parseDouble(Rig.query(raw, "select sum(total_exec_time)" + theirs));
        assertThat(ours.get("calls")).hasToString(Rig.query(raw, "select sum(calls)" + theirs));
        assertThat((Double) ours.get("total_time")).isGreaterThan(time);
      }
    }
  }

  private static Object runAll(Rig rig, Collection<String> shapes) throws SQLException {
    try (Connection connection = rig.connect()) {
      for (int i = 0; i < 10; i++) {
        for (String shape : shapes) {
          Rig.query(connection, shape.formatted(i));
        }
      }
    }
    return null;
  }
}
