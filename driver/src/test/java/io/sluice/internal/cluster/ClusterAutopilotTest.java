package io.sluice.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.admission.Limit;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ClusterAutopilotTest {
  private static final String LOOKUP = "select oid from pg_database where oid = 1";
  private static final String[] ONE_CPU = {
    "autopilot=on",
    "database.scope=cluster",
    "database.cpus=1",
    "large_query_threshold=9m",
    "queue.q.active_statements=99"
  };

  private interface Jvm {
    String row(String sql) throws Exception;
  }

  private final Fleet fleet = new Fleet();

  ClusterAutopilotTest() throws Exception {
    fleet.redis.start();
  }

  @AfterEach
  void close() throws Exception {
    fleet.close();
  }

  /** One shape, whatever the gate and the seconds. */
  private static String report(Rig.Gate gate, double seconds) {
    return "select " + gate.call + ", pg_sleep(" + seconds + ")";
  }

  private static void runUntilBelieved(String pace, Jvm jvm, String sql) {
    Task.until(
        sql + " was " + pace,
        () -> {
          jvm.row(sql);
          return jvm.row("explain queue " + sql).contains("autopilot: " + pace);
        });
  }

  private static Limit limit(Pod pod, String name) {
    return pod.engine.limits().stream().filter(each -> each.name().equals(name)).findAny().get();
  }

  private void awaitWaiting(int count) {
    Task.until(
        count + " waited",
        () -> fleet.redis.cli("zcard", "{sluice}:sluice1:waiting").equals("" + count));
  }

  @Test
  void longStatementsOfTwoJvmsTakeTurnsWhileShortOnesRun() throws Exception {
    Node node = fleet.node(Fleet.PATIENT, List.of(), ONE_CPU);
    Pod pod = fleet.pod(ONE_CPU);
    Rig.Gate open = fleet.gate();
    Rig.Gate first = fleet.gate();
    Rig.Gate later = fleet.gate();
    open.open();
    try (Connection connection = pod.connect()) {
      List<Jvm> both = List.of(sql -> Node.row(connection, sql), node::query);
      both.forEach(jvm -> runUntilBelieved("long", jvm, report(open, 0.17)));

      node.submit(report(first, 0));
      fleet.awaitRunning(first, 1);
      node.submit(report(later, 0));
      pod.submit(report(later, 0));
      pod.submit(report(later, 0));
      awaitWaiting(3);
      for (Jvm jvm : both) {
        runUntilBelieved("short", jvm, LOOKUP);
        assertThat(jvm.row(LOOKUP)).isEqualTo("1");
      }
    }

    assertThat(pod.waitingFor()).hasSize(2).containsOnly("autopilot's long statements");
    assertThat(fleet.running(later)).isZero();
    first.open();
    awaitWaiting(2);
    fleet.awaitRunning(later, 1);
    later.open();
    awaitWaiting(0);
  }

  @Test
  void aSlowStatementElsewhereIsCountedHereAndKeepsLargeOnesFromBorrowingWorkers()
      throws Exception {
    Pod idle = fleet.pod(ONE_CPU);
    assertThat(limit(idle, "large workers").configuredCapacity()).isEqualTo(4);

    fleet.pod(ONE_CPU).submit(fleet.gate().sql);

    Limit slow = limit(idle, "autopilot's workers for slow statements");
    Task.until("it was counted", () -> slow.usedEverywhere() == 1);
    assertThat(slow.used()).isZero();
    Task.until("the loan ended", () -> limit(idle, "large workers").configuredCapacity() == 1);
  }
}
