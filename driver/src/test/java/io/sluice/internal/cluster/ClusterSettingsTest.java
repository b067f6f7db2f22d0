package io.sluice.internal.cluster;

import static io.sluice.internal.cluster.Fleet.awaitShown;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ClusterSettingsTest {
  private static final String[] ONE = {"queue.q.scope=cluster", "queue.q.active_statements=1"};

  private final Fleet fleet = new Fleet();

  ClusterSettingsTest() throws Exception {
    fleet.redis.start();
  }

  @AfterEach
  void close() throws Exception {
    fleet.close();
  }

  @Test
  void aRaisedLimitStartsAnotherJvmsWaiterAndReachesALateStarter() throws Exception {
    Node other = fleet.node(Fleet.PATIENT, List.of(), ONE);
    Pod pod = fleet.pod(ONE);
    Rig.Gate gate = fleet.gate();
    other.submit(gate.sql);
    other.submit(gate.sql);
    awaitShown(pod, "cluster_waiting", 1);

    pod.query("ALTER RESOURCE QUEUE q WITH (ACTIVE_STATEMENTS=2)");

    fleet.awaitRunning(gate, 2);
    assertThat(fleet.pod(ONE).show("active_statements")).isEqualTo("2");
  }

  @Test
  void changesMadeAtOnceOnTwoMembersAllHold() throws Exception {
    List<Pod> pods = List.of(fleet.pod(ONE), fleet.pod(ONE));
    String create = "CREATE RESOURCE QUEUE n%d WITH (ACTIVE_STATEMENTS=1)";

    IntStream.range(0, 8)
        .mapToObj(n -> Task.start(() -> pods.get(n % 2).query(create.formatted(n))))
        .toList()
        .forEach(Task::result);

    assertThat(fleet.pod(ONE).engine.router().queues()).hasSize(10);
  }

  @Test
  void withoutRedisAChangeIsRefusedAndAfterAnEmptyRestartTheEarlierOnesReturn() throws Exception {
    Pod pod = fleet.pod(ONE);
    pod.query("SET GLOBAL sluice.queue.q.active_statements = 3");
    fleet.redis.kill();
    awaitShown(pod, "scope", "degraded");

    assertThatThrownBy(() -> pod.query("SET GLOBAL sluice.queue.q.active_statements = 4"))
        .isInstanceOf(SQLTransientException.class)
        .hasMessageContaining("nothing has changed");

    fleet.redis.start();
    awaitShown(pod, "scope", "cluster");
    assertThat(fleet.pod(ONE).show("active_statements")).isEqualTo("3");
  }

  @Test
  void aWaiterFollowsItsQueueOutOfTheCluster() throws Exception {
    Rig.Gate gate = fleet.gate();
    Pod a = fleet.pod(ONE);
    a.submit(gate.sql);
    fleet.pod(ONE).submit(gate.sql);

    a.query("SET GLOBAL sluice.queue.q.scope = local");

    fleet.awaitRunning(gate, 2);
  }

  @Test
  void clustersOfDifferentNamesShareNothing() throws Exception {
    Rig.Gate gate = fleet.gate();
    Pod a = fleet.pod(ONE);
    a.query("SET GLOBAL sluice.queue.q.max_queued = 7");
    a.submit(gate.sql);
    Pod b = fleet.pod(ONE[0], ONE[1], "cluster.name=other");
    b.submit(gate.sql);

    fleet.awaitRunning(gate, 2);
    assertThat(b.show("max_queued")).isNull();
  }

  @Test
  void sqlCannotMoveAMemberToAnotherCluster() throws Exception {
    Pod pod = fleet.pod(ONE);

    String uri = "redis://:hunter2@127.0.0.1:" + fleet.redis.port();

    for (String change : List.of("name = 'x'", "redis = '" + uri + "'")) {
      assertThatThrownBy(() -> pod.query("SET GLOBAL sluice.cluster." + change))
          .hasMessageContaining("can be set only in the file")
          .hasMessageNotContaining("hunter2");
    }
  }
}
