package io.sluice.internal.cluster;

import static io.sluice.internal.cluster.Fleet.awaitShown;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.Workload;
import io.sluice.internal.admin.Admin;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What an operator on one JVM sees of the others, and does to them. */
class ClusterReportTest {
  private static final String ONE = "queue.q.active_statements=5\nqueue.q.scope=cluster";

  private final Fleet fleet = new Fleet();

  ClusterReportTest() throws Exception {
    fleet.redis.start();
  }

  @AfterEach
  void close() throws Exception {
    fleet.close();
  }

  private static List<Map<String, Object>> show(Pod pod, String sql) throws SQLException {
    return new Admin(pod.engine).execute(sql).get(0).rows().asMaps();
  }

  @Test
  void aCancelReachesTheJvmWithThatIdAndSparesTheOther() throws Exception {
    Node other = fleet.node(Fleet.PATIENT, List.of(), ONE);
    Pod pod = fleet.pod(ONE);
    Rig.Gate gate = fleet.gate();
    other.submit(gate.sql + " as theirs");
    Task<String> own = pod.submit(gate.sql + " as ours");
    fleet.awaitRunning(gate, 2);

    List<Map<String, Object>> rows = show(pod, "SHOW QUEUE ACTIVITY CLUSTER");
    assertThat(rows).extracting(row -> row.get("jvm")).hasSize(2).doesNotHaveDuplicates();
    long[] ids =
        rows.stream()
            .sorted(Comparator.comparing(row -> (String) row.get("sql")))
            .mapToLong(row -> (Long) row.get("id"))
            .toArray();
    assertThat(Math.abs(ids[0] - ids[1])).isGreaterThan(1_000_000);
    assertThat(Math.max(ids[0], ids[1])).isLessThan(1L << 53);

    assertThat(pod.query("CANCEL STATEMENT " + ids[1])).isEqualTo("1");
    other.awaitOutput("57014");
    assertThat(own.isDone()).isFalse();
    assertThat(pod.query("CANCEL STATEMENT 17")).isEqualTo("0");
  }

  @Test
  void eachShowGathersFromAllJvms() throws Exception {
    Pod pod = fleet.pod(ONE);
    Pod other = fleet.pod(ONE);
    try (var unused = Workload.current().withTenant("größe 😀").open()) {
      other.query("select pg_sleep(0.01)");
    }

    assertThat(show(pod, "SHOW RESOURCE QUEUES CLUSTER")).hasSize(4);
    assertThat(show(pod, "SHOW QUEUE STATISTICS BY TENANT LAST 5m CLUSTER"))
        .singleElement()
        .satisfies(
            row ->
                assertThat(row)
                    .containsAllEntriesOf(show(other, "SHOW QUEUE STATISTICS BY TENANT").get(0))
                    .containsKey("jvm"));
    for (String view : List.of("CONNECTIONS", "AUTOPILOT", "ADVICE")) {
      assertThat(show(pod, "SHOW QUEUE " + view + " CLUSTER")).isEmpty();
    }
    assertThat(new Admin(pod.engine).console("1m").toString()).contains("größe");
  }

  @Test
  void aJvmThatDoesNotAnswerIsReported() throws Exception {
    fleet.member();
    Pod pod = fleet.pod(ONE);
    awaitShown(pod, "jvms", 2);

    try (Connection connection = pod.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("SHOW QUEUE ACTIVITY CLUSTER");
      assertThat(statement.getWarnings().getMessage()).contains("Only 1 of the cluster's 2 JVMs");
    }
  }

  @Test
  void withoutRedisTheClusterCannotBeShownButThisJvmCan() throws Exception {
    Pod pod = fleet.pod(ONE);
    Task<String> own = pod.submit(fleet.gate().sql);
    fleet.redis.kill();
    awaitShown(pod, "scope", "degraded");

    assertThatThrownBy(() -> pod.query("SHOW QUEUE ACTIVITY CLUSTER"))
        .hasMessageContaining("cannot be reached");
    assertThat(new Admin(pod.engine).console("1m").get("warning").toString())
        .startsWith("This JVM alone");
    pod.query("CANCEL STATEMENT " + show(pod, "SHOW QUEUE ACTIVITY").get(0).get("id"));
    assertThat(own.failure()).isInstanceOf(SQLException.class);
  }
}
