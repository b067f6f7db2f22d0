package io.sluice.limits;

import static io.sluice.limits.Items.LOOKUP;
import static io.sluice.limits.Items.blockedOn;
import static io.sluice.limits.Items.used;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.Workload;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Autopilot through JDBC. How well it schedules is tested in simulated time. */
class AutopilotTest {
  private static final String LONG = "autopilot's long statements";
  private static final String OVERRUNNING = "autopilot's overrunning statements";
  private static final String CPUS = "database.cpus = 1";

  private static Rig rig(Way way, String threshold, String more) throws Exception {
    return Items.rig(
        POSTGRESQL, way, CPUS, "autopilot = on", "large_query_threshold = " + threshold, more);
  }

  /** One shape, whatever the gate and the seconds. */
  private static String report(Rig.Gate gate, double seconds) {
    return "select " + gate.call + ", pg_sleep(" + seconds + ")";
  }

  private static void teachThatReportsAreLong(Rig rig) throws SQLException {
    Rig.Gate open = rig.gate();
    open.open();
    rig.query(report(open, 0.17));
    rig.query(report(open, 0.17));
  }

  private static void teachThatLookupsAreShort(Rig rig) {
    Task.until(
        "lookups were short",
        () -> rig.query(LOOKUP).equals("5") && reason(rig, LOOKUP).contains("autopilot: short"));
  }

  private static String reason(Rig rig, String sql) throws SQLException {
    try (Connection connection = rig.connect();
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("explain queue " + sql)) {
      row.next();
      return row.getString("reason");
    }
  }

  private static List<Task<String>> submitAll(Rig rig, int count, String sql) {
    return Stream.generate(() -> rig.submit(sql)).limit(count).toList();
  }

  @ParameterizedTest
  @EnumSource
  void longStatementsTakeTurnsWhileOthersPassThem(Way way) throws Exception {
    try (Rig rig = rig(way, "9m", "")) {
      teachThatReportsAreLong(rig);
      Rig.Gate gate = rig.gate();
      List<Task<String>> reports = submitAll(rig, 8, report(gate, 0));

      assertThat(blockedOn(rig)).hasSize(7).containsOnly(LONG);
      assertThat(rig.query(LOOKUP)).isEqualTo("5");
      gate.open();
      assertThat(reports).allMatch(report -> report.result().equals("" + gate.number));
    }
  }

  @ParameterizedTest
  @EnumSource
  void oneStatementOfALongShapeThatComesInARushGoesPastItsLine(Way way) throws Exception {
    try (Rig rig = rig(way, "9m", "")) {
      teachThatReportsAreLong(rig);
      Rig.Gate open = rig.gate();
      open.open();
      submitAll(rig, 9, report(rig.gate(), 0));

      assertThat(rig.query(report(open, 0))).isEqualTo("" + open.number);
      assertThat(blockedOn(rig)).hasSize(8).containsOnly(LONG);
    }
  }

  @Test
  void newShapesLeaveShortStatementsAFifthOfThePool() throws Exception {
    try (Rig rig = rig(Way.DATA_SOURCE, "9m", "workers_per_cpu_quota = 20")) {
      teachThatLookupsAreShort(rig);
      submitAll(rig, 12, rig.gate().sql);

      assertThat(rig.query(LOOKUP)).isEqualTo("5");
      assertThat(blockedOn(rig))
          .hasSize(4)
          .containsOnly("autopilot's connections for slow statements");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aShortShapeThatTurnsSlowGivesBackItsActiveWorkersAndIsDoubted(Way way) throws Exception {
    try (Rig rig = rig(way, "9m", "")) {
      Rig.Gate open = rig.gate();
      open.open();
      Task.until(
          "it was short",
          () -> rig.query(open.sql) != null && reason(rig, open.sql).contains("autopilot: short"));
      submitAll(rig, 4, rig.gate().sql);

      Task.until("all overran", () -> used(rig, OVERRUNNING) == 4);
      assertThat(used(rig, "active workers")).isZero();
      Task.until("it was doubted", () -> reason(rig, open.sql).contains("autopilot: mixed"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aLongStatementThatTurnsLargeMakesRoomForTheNext(Way way) throws Exception {
    try (Rig rig = rig(way, "9m", "")) {
      teachThatReportsAreLong(rig);
      rig.edit(CPUS, "autopilot = on", "large_query_threshold = 1s");
      submitAll(rig, 2, report(rig.gate(), 0));

      Task.until("both ran", () -> rig.isRunning(2));
    }
  }

  @ParameterizedTest
  @EnumSource
  void waitersMoveWhenTheirShapeTurnsOutQuicker(Way way) throws Exception {
    try (Rig rig = rig(way, "9m", "queue.free.active_statements = 1\nqueue.free.mode = observe")) {
      teachThatReportsAreLong(rig);
      Rig.Gate open = rig.gate();
      open.open();
      rig.submit(report(rig.gate(), 0));
      Task<String> waiter = rig.submit(report(open, 0));
      assertThat(blockedOn(rig)).containsExactly(LONG);

      // An observed queue runs the shape past the limit, and so teaches it.
      try (var ignored = Workload.current().withQueue("free").open()) {
        Task.until("the waiter ran", () -> rig.query(report(open, 0)) != null && waiter.isDone());
      }
      assertThat(waiter.result()).isEqualTo("" + open.number);
    }
  }

  @ParameterizedTest
  @EnumSource
  void turningItOffStartsItsWaiters(Way way) throws Exception {
    try (Rig rig = rig(way, "9m", "")) {
      teachThatReportsAreLong(rig);
      submitAll(rig, 3, report(rig.gate(), 0));
      assertThat(rig.waiting()).isEqualTo(2);

      rig.edit(CPUS, "large_query_threshold = 9m");
      Task.until("all ran", () -> rig.isRunning(3));
      assertThat(reason(rig, LOOKUP)).doesNotContain("autopilot");
    }
  }

  @ParameterizedTest
  @EnumSource
  void observeModeLearnsAndDelaysNothing(Way way) throws Exception {
    try (Rig rig = rig(way, "9m", "mode = observe")) {
      teachThatReportsAreLong(rig);
      String report = report(rig.gate(), 0);
      submitAll(rig, 3, report);

      assertThat(rig.isRunning(3)).isTrue();
      assertThat(reason(rig, report)).contains("autopilot: long");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionThatHasWrittenPassesTheLimitsOfNewShapes(Way way) throws Exception {
    try (Rig rig = rig(way, "9m", "workers_per_cpu_quota = 5");
        Connection connection = rig.connect()) {
      connection.setAutoCommit(false);
      Rig.query(connection, "update item set n = 9 where id = 5");
      submitAll(rig, 2, rig.gate().sql);
      assertThat(blockedOn(rig)).containsExactly("autopilot's workers for slow statements");

      assertThat(Rig.query(connection, LOOKUP)).isEqualTo("9");
    }
  }

  @Test
  void explainQueueTellsWhatItBelieves() throws Exception {
    try (Rig rig = rig(Way.URL, "9m", "")) {
      String report = report(rig.gate(), 0);
      assertThat(reason(rig, report)).endsWith("autopilot: unsure, since it has not run yet");

      teachThatReportsAreLong(rig);
      assertThat(reason(rig, report))
          .containsPattern(
              "autopilot: long, since its recent runs took about \\d{3,} ms, and such statements"
                  + " run 1 at a time");
    }
  }
}
