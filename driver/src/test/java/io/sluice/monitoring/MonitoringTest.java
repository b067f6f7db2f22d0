package io.sluice.monitoring;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.POSTGRESQL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.Refusal;
import io.sluice.api.Statistics;
import io.sluice.internal.admin.Admin;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.monitor.Listener;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Statistics, the log and the flight recorder. */
class MonitoringTest {
  private static final String QUICK = "select x from system_range(1, 1)";
  private static final String ONE = "queue.pg_default.active_statements=1";

  private static Statistics.Queue statistics(Rig rig) {
    return rig.engine().statistics().queue("PG_DEFAULT").orElseThrow();
  }

  @Test
  void aWaitAndARefusalAreCountedAndRecorded(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("sluice.jfr");
    try (Rig rig = new Rig(H2, Way.URL, ONE, "queue.pg_default.max_queued=1");
        Recording recording = new Recording()) {
      recording.start();
      Rig.Gate gate = rig.gate();
      rig.submit(gate.sql);
      Task<String> waiter = rig.submit("/*+ query_priority=7 */ " + QUICK);
      assertThatThrownBy(() -> rig.query(QUICK + " where x = 5")).isInstanceOf(Refusal.class);
      assertThat(statistics(rig).running()).isEqualTo(1);
      assertThat(statistics(rig).waiting()).isEqualTo(1);
      gate.open();
      waiter.result();
      recording.dump(file);

      assertThat(statistics(rig).waits()).isEqualTo(1);
      assertThat(statistics(rig).waitTime()).isPositive();
      assertThat(statistics(rig).refused()).containsEntry("full", 1L).containsEntry("cost", 0L);
    }
    RecordedEvent wait = only(file, "io.sluice.Wait");
    assertThat(wait.getString("queue")).isEqualTo("pg_default");
    assertThat(wait.getString("waitingFor")).isEqualTo("active_statements");
    assertThat(wait.getInt("priority")).isEqualTo(7);
    assertThat(wait.getBoolean("started")).isTrue();
    assertThat(wait.getDuration()).isPositive();
    RecordedEvent refusal = only(file, "io.sluice.Refusal");
    assertThat(refusal.getString("reason")).isEqualTo("full");
    assertThat(refusal.getString("sql")).endsWith("where x = ?");
  }

  private static RecordedEvent only(Path file, String name) throws Exception {
    List<RecordedEvent> events =
        RecordingFile.readAllEvents(file).stream()
            .filter(event -> event.getEventType().getName().equals(name))
            .toList();
    assertThat(events).hasSize(1);
    return events.get(0);
  }

  @Test
  void aStoppedStatementOrStreamCountsOnceAndTheDatabasesErrorsNever() throws Exception {
    try (Rig rig = new Rig(POSTGRESQL, Way.URL, "# none");
        Connection connection = rig.connect();
        Statement statement = connection.createStatement()) {
      assertThatThrownBy(() -> rig.query("select make_date(1, 13, 1) from pg_database"))
          .isInstanceOf(SQLException.class);
      connection.setAutoCommit(false);
      statement.setFetchSize(1);
      ResultSet rows = statement.executeQuery("select generate_series(1, 10)");
      rig.engine().executions().get(0).cancelByOperator();
      assertThatThrownBy(rows::next).isInstanceOf(Refusal.class);
      rig.edit("queue.pg_default.statement_timeout=20ms");
      assertThatThrownBy(() -> rig.query(rig.gate().sql)).isInstanceOf(Refusal.class);

      assertThat(statistics(rig).refused())
          .containsEntry("cancelled", 1L)
          .containsEntry("statement_timeout", 1L)
          .containsEntry("bad_value", 0L);
    }
  }

  @Test
  void aStormOfRefusalsLogsTwoLinesAtMostWithShapesOnly() throws Exception {
    PrintStream err = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try (Rig rig = new Rig(H2, Way.URL, "rule.no.sql_like=%storm%", "rule.no.reject=no")) {
      try (Connection connection = rig.connect()) {
        for (int i = 0; i < 1000; i++) {
          assertThatThrownBy(() -> Rig.query(connection, "select 'secret' from \"storm\nforged\""))
              .isInstanceOf(Refusal.class);
        }
      }
      Task.until("all were logged", () -> refusalsIn(stormLines(log)) == 1000);
    } finally {
      System.setErr(err);
    }
    assertThat(stormLines(log))
        .hasSizeLessThanOrEqualTo(2)
        .allMatch(
            line ->
                line.endsWith(
                    "The latest: select ? from \"storm forged\" (digest 45b26b60fa694001)"));
    assertThat(log.toString(UTF_8)).doesNotContain("secret");
  }

  private static List<String> stormLines(ByteArrayOutputStream log) {
    return log.toString(UTF_8).lines().filter(line -> line.contains("forged")).toList();
  }

  private static long refusalsIn(List<String> lines) {
    return lines.stream()
        .mapToLong(line -> Long.parseLong(line.replaceAll(".*rule=(\\d+).*", "$1")))
        .sum();
  }

  @Test
  void aFaultInAMetricsLibraryFailsNoStatement() throws Exception {
    Listener faulty =
        new Listener() {
          @Override
          public boolean wantsRuns() {
            return true;
          }

          @Override
          public void ran(String queue, long nanos) {
            throw new IllegalStateException("expected by this test");
          }
        };
    Engines.listeners().add(faulty);

    try (Rig rig = new Rig(H2, Way.URL, ONE)) {
      assertThat(rig.query(QUICK)).isEqualTo("1");
    } finally {
      Engines.listeners().remove(faulty);
    }
  }

  @Test
  void anErrorFromAListenerLosesNoSlot() throws Exception {
    Listener broken =
        new Listener() {
          @Override
          public boolean wantsRuns() {
            return true;
          }

          @Override
          public void ran(String queue, long nanos) {
            throw new NoClassDefFoundError("expected by this test");
          }
        };
    try (Rig rig = new Rig(H2, Way.URL, ONE)) {
      Engines.listeners().add(broken);
      try {
        assertThatThrownBy(() -> rig.query(QUICK)).isInstanceOf(NoClassDefFoundError.class);
      } finally {
        Engines.listeners().remove(broken);
      }
      assertThat(rig.running("pg_default")).isZero();
    }
  }

  @Test
  void anIdThatWasNeverShownCancelsNothing() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, "bands=on")) {
      Rig.Gate gate = rig.gate();
      rig.submit(gate.sql);
      long shown = Engines.idOf(rig.engine().executions().get(0));
      rig.submit(gate.sql);
      assertThat(new Admin(rig.engine()).cancel(shown + 1)).isFalse();
    }
  }
}
