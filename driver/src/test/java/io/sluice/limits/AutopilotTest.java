package io.sluice.limits;

import static io.sluice.limits.Items.LOOKUP;
import static io.sluice.limits.Items.blockedOn;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.api.Workload;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Autopilot through JDBC. How well it schedules is tested in simulated time. With no probe and few
 * lookups it has no measure of delay, so the limit stays at its first value.
 */
class AutopilotTest {
  private static final String LIMIT = "autopilot's limit";
  private static final String ON = "autopilot = on\nautopilot_probe = off";
  private static final String ONE = ON + "\ndatabase.cpus = 1";

  private static Rig rig(Way way, String... settings) throws Exception {
    return Items.rig(POSTGRESQL, way, settings);
  }

  /**
   * Starts statements of a new shape at a closed gate. Until one ends, each is expected to take as
   * long as the oldest has, so none overtakes.
   */
  private static List<Task<String>> flood(Rig rig, Rig.Gate gate, int count) {
    Task<String> first = rig.submit(gate.sql);
    awaitFlow(rig, gate.sql, "heavy");
    return Stream.concat(
            Stream.of(first), Stream.generate(() -> rig.submit(gate.sql)).limit(count - 1))
        .toList();
  }

  private static void awaitFlow(Rig rig, String sql, String flow) {
    Task.until(sql + " was " + flow, () -> reason(rig, sql).contains("autopilot: " + flow));
  }

  private static void teachThatLookupsAreLight(Rig rig) {
    Task.until(
        "lookups were light",
        () -> rig.query(LOOKUP).equals("5") && reason(rig, LOOKUP).contains("autopilot: light"));
  }

  private static String reason(Rig rig, String sql) throws SQLException {
    try (Connection connection = rig.connect();
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("explain queue " + sql)) {
      row.next();
      return row.getString("reason");
    }
  }

  private static List<Map<String, Object>> show(Rig rig, String what) throws SQLException {
    return Sluice.execute(rig.engine().monitor().name(), "show queue " + what);
  }

  @ParameterizedTest
  @EnumSource
  void heavyStatementsTakeTurnsWhileLightOnesPassThem(Way way) throws Exception {
    try (Rig rig = rig(way, ONE)) {
      teachThatLookupsAreLight(rig);
      Rig.Gate gate = rig.gate();
      List<Task<String>> reports = flood(rig, gate, 12);

      assertThat(blockedOn(rig)).hasSize(11).containsOnly(LIMIT);
      assertThat(rig.query(LOOKUP)).isEqualTo("5");
      gate.open();
      assertThat(reports).allMatch(report -> report.result().equals("" + gate.number));
    }
  }

  @Test
  void withNoCpuCountHeavyStatementsLeaveThePoolsReserve() throws Exception {
    try (Rig rig = rig(Way.DATA_SOURCE, ON)) {
      teachThatLookupsAreLight(rig);
      flood(rig, rig.gate(), 12);

      assertThat(rig.query(LOOKUP)).isEqualTo("5");
      assertThat(blockedOn(rig)).hasSize(4).containsOnly("autopilot's reserve");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aNewShapeDoesNotWaitForReportsThatNeverEnd(Way way) throws Exception {
    try (Rig rig = rig(way, ONE)) {
      flood(rig, rig.gate(), 3);

      assertThat(rig.query(LOOKUP)).isEqualTo("5");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aHeavyStatementOvertakesFarLongerOnes(Way way) throws Exception {
    try (Rig rig = rig(way, ONE)) {
      String medium = "select 7 from pg_sleep(0.1)";
      rig.query(medium);
      awaitFlow(rig, medium, "heavy");
      flood(rig, rig.gate(), 3);

      assertThat(rig.query(medium)).isEqualTo("7");
      assertThat(blockedOn(rig)).hasSize(2);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aWaiterIsRefusedByNoLimitOfItsQueue(Way way) throws Exception {
    String queue = "queue.pg_default.";
    try (Rig rig = rig(way, ONE, queue + "max_queued = 1", queue + "queue_timeout = 100ms")) {
      Rig.Gate gate = rig.gate();
      List<Task<String>> reports = flood(rig, gate, 4);
      Task<Boolean> withTimeout =
          Task.start(
              () -> {
                try (Connection connection = rig.connect();
                    Statement statement = connection.createStatement()) {
                  statement.setQueryTimeout(2);
                  return statement.execute(gate.sql);
                }
              });
      Task.until(
          "all had waited for over 2 s",
          () ->
              show(rig, "activity").stream()
                      .filter(row -> row.get("age") instanceof Long age && age > 2100)
                      .count()
                  == 5);

      gate.open();
      assertThat(reports).allMatch(report -> report.result().equals("" + gate.number));
      assertThat(withTimeout.result()).isTrue();
    }
  }

  @Test
  void thePoolsTimeoutEndsOnlyTheWaitsThatTheBarePoolWouldHaveEnded() throws Exception {
    try (Rig rig = rig(Way.DATA_SOURCE, ONE)) {
      rig.pool.setConnectionTimeout(1000);
      Rig.Gate gate = rig.gate();
      List<Task<String>> reports = flood(rig, gate, Rig.POOL_SIZE + 1);

      assertThat(reports.get(Rig.POOL_SIZE).failure())
          .isInstanceOf(SQLTransientConnectionException.class)
          .hasMessageContaining("for autopilot's limit (1 of 1 in use)");
      gate.open();
      assertThat(reports.subList(0, Rig.POOL_SIZE))
          .allMatch(report -> report.result().equals("" + gate.number));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionThatHasWrittenDoesNotWait(Way way) throws Exception {
    try (Rig rig = rig(way, ONE, "deadlock_timeout = 9m");
        Connection connection = rig.connect()) {
      connection.setAutoCommit(false);
      Rig.query(connection, "update item set n = 9 where id = 5");
      Rig.Gate gate = rig.gate();
      flood(rig, gate, 2);

      Task<String> report = Task.start(() -> Rig.query(connection, gate.sql));
      Task.until("it ran", () -> rig.isRunning(2));
      assertThat(blockedOn(rig)).containsExactly(LIMIT);
      gate.open();
      assertThat(report.result()).isEqualTo("" + gate.number);
    }
  }

  @Test
  void aTransactionThatHasWrittenTakesNoSlotFromThoseThatWait() throws Exception {
    try (Rig rig = rig(Way.URL, ONE);
        Connection connection = rig.connect()) {
      connection.setAutoCommit(false);
      Rig.query(connection, "update item set n = 9 where id = 5");
      Rig.Gate gate = rig.gate();
      Task<String> report = Task.start(() -> Rig.query(connection, gate.sql));
      awaitFlow(rig, gate.sql, "heavy");

      rig.submit(gate.sql);
      assertThat(rig.waiting()).isZero();
      gate.open();
      assertThat(report.result()).isEqualTo("" + gate.number);
    }
  }

  @Test
  void aQueuesOwnLimitServesHeavyAndLightStatementsInTheirOrder() throws Exception {
    try (Rig rig = rig(Way.URL, ON, "queue.pg_default.active_statements = 1")) {
      teachThatLookupsAreLight(rig);
      Rig.Gate first = rig.gate();
      List<Task<String>> earlier = flood(rig, first, 2);
      Task<String> last = rig.submit(rig.gate().sql);
      Task<String> lookup = rig.submit(LOOKUP);

      first.open();
      earlier.forEach(Task::result);
      Task.until("the last report ran", () -> rig.waiting() < 2 && rig.isRunning(1));
      assertThat(rig.waiting()).isEqualTo(1);
      assertThat(List.of(last, lookup)).noneMatch(Task::isDone);
    }
  }

  @Test
  void aWaitThatEndsByOvertakingIsNotPartOfTheQueryTimeout() throws Exception {
    try (Rig rig = rig(Way.URL, ONE);
        Connection connection = rig.connect();
        Statement statement = connection.createStatement()) {
      String medium = "select 7 from pg_sleep(0.5)";
      statement.execute(medium);
      flood(rig, rig.gate(), 1);

      statement.setQueryTimeout(2); // It waits until the report is four times as old: 2 s.
      assertThat(statement.execute(medium)).isTrue();
    }
  }

  @Test
  void withNoProbeTheQuickestReadGivesTheRoundTrip() throws Exception {
    try (Rig rig = rig(Way.URL, ON)) {
      teachThatLookupsAreLight(rig);

      assertThat(show(rig, "autopilot").get(0).get("round_trip")).isNotNull();
    }
  }

  @ParameterizedTest
  @EnumSource
  void slowValuesGetAFlowOfTheirOwnWhetherBoundOrWritten(Way way) throws Exception {
    String sql = "select pg_sleep(%s)";
    try (Rig rig = rig(way, ON);
        Connection connection = rig.connect();
        PreparedStatement statement = connection.prepareStatement(sql.formatted("?"))) {
      Task.until(
          "the values were told apart",
          () -> {
            for (double seconds : new double[] {0.1, 0.1, 0, 0, 0}) {
              statement.setDouble(1, seconds);
              statement.execute();
            }
            return reason(rig, sql.formatted(0.1)).contains("heavy for these values")
                && reason(rig, sql.formatted(0)).contains("autopilot: light");
          });
    }
  }

  @Test
  void aSlowTenantGetsAFlowOfItsOwn() throws Exception {
    String sql = "select pg_sleep(seconds) from nap";
    try (Rig rig = rig(Way.URL, ON)) {
      rig.database.execute("create table nap as select 0.0 as seconds");
      Task.until(
          "the tenants were told apart",
          () ->
              flowAfterRuns(rig, "small", 0, sql).contains("autopilot: light")
                  && flowAfterRuns(rig, "whale", 0.1, sql).contains("heavy for these values")
                  && flowAfterRuns(rig, "small", 0, sql).contains("autopilot: light"));
    }
  }

  private static String flowAfterRuns(Rig rig, String tenant, double seconds, String sql)
      throws SQLException {
    rig.database.execute("update nap set seconds = " + seconds);
    try (var ignored = Workload.current().withTenant(tenant).open();
        Connection connection = rig.connect()) {
      Items.execute(connection, sql, sql, sql, sql);
      return reason(rig, sql);
    }
  }

  @ParameterizedTest
  @EnumSource
  void theProbeMeasuresWhileOnlyHeavyStatementsRun(Way way) throws Exception {
    try (Rig rig = rig(way, "autopilot = on")) {
      flood(rig, rig.gate(), 1);

      Task.until("it measured", () -> show(rig, "autopilot").get(0).get("round_trip") != null);
    }
  }

  @ParameterizedTest
  @EnumSource
  void turningItOffStartsItsWaiters(Way way) throws Exception {
    try (Rig rig = rig(way, ONE)) {
      flood(rig, rig.gate(), 3);
      assertThat(rig.waiting()).isEqualTo(2);

      rig.edit("autopilot = off");
      Task.until("all ran", () -> rig.isRunning(3));
      assertThat(reason(rig, LOOKUP)).doesNotContain("autopilot");
      assertThat(show(rig, "autopilot")).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource
  void observeModeLearnsAndDelaysNothing(Way way) throws Exception {
    try (Rig rig = rig(way, ONE, "mode = observe")) {
      flood(rig, rig.gate(), 3);

      assertThat(rig.isRunning(3)).isTrue();
    }
  }

  @Test
  void theViewsTellTheFlowAndTheLimit() throws Exception {
    try (Rig rig = rig(Way.URL, ONE)) {
      Rig.Gate gate = rig.gate();
      assertThat(reason(rig, gate.sql))
          .endsWith(
              "autopilot: new, since its shape has not run yet; the limit is 1: it has not moved");

      flood(rig, gate, 3);
      assertThat(reason(rig, gate.sql))
          .containsPattern("autopilot: heavy, and its runs take about [\\d.]+ ms; the limit is 1");
      assertThat(show(rig, "activity")).extracting(row -> row.get("flow")).containsOnly("heavy");
      Task.until("they were seen", () -> show(rig, "autopilot").get(0).get("waiting").equals(2L));
      assertThat(show(rig, "autopilot").get(0))
          .containsEntry("limit", 1L)
          .containsEntry("running", 1L)
          .containsEntry("round_trip", null)
          .containsEntry("reason", "it has not moved");
    }
  }
}
