package io.sluice.internal.cluster;

import static io.sluice.internal.cluster.Fleet.awaitShown;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.internal.config.ReleasedFormatsTest;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

  @Test
  void whatSluice01LeftInRedisOpensWhole(@TempDir Path folder) throws Exception {
    fleet.redis.cli(
        "HSET",
        "{sluice}:sluice1:settings",
        "version",
        "1799123712005",
        "text",
        ReleasedFormatsTest.sample("redis-settings.txt"));
    Path file =
        Files.writeString(
            folder.resolve("sluice.properties"),
            ReleasedFormatsTest.sample("sluice.properties")
                + "cluster.redis = "
                + fleet.redis.uri());

    try (Pod pod = new Pod(fleet.rig.database, file, 0)) {
      Task.until("it heard from Redis", () -> pod.engine.router().queue("etl") == null);
      ReleasedFormatsTest.assertWhole(pod.engine.router().settings());
    }
  }

  @Test
  void aRuleACancelAndAResetReachTheOtherJvm() throws Exception {
    Node other = fleet.node(Fleet.PATIENT, List.of(), ONE);
    Pod pod = fleet.pod(ONE);
    Rig.Gate gate = fleet.gate();
    other.submit(gate.sql);
    fleet.awaitRunning(gate, 1);
    other.submit("select count(*) from pg_class");
    awaitShown(pod, "cluster_waiting", 1);

    pod.query("CREATE QUEUE RULE r WITH (TABLE=pg_class, REJECT='Not now') FOR 1h");
    other.awaitOutput("Not now");
    assertThat(pod.query("CANCEL STATEMENTS WHERE queue = q")).isEqualTo("1");
    other.awaitOutput("57014");

    pod.query("ALTER RESOURCE QUEUE q WITH (ACTIVE_STATEMENTS=7); RESET GLOBAL ALL");
    Pod later = fleet.pod("queue.q.scope=cluster", "queue.q.active_statements=2");
    assertThat(later.show("active_statements")).isEqualTo("2");
    assertThat(later.engine.router().rules()).isEmpty();
  }

  @Test
  void aParentsLimitIsSharedAcrossTheClusterAndABudgetIsNot() throws Exception {
    String[] family = {
      "queue.all.scope=cluster",
      "queue.all.active_statements=1",
      "queue.q.parent=all",
      "queue.q.time_budget=1h/1h"
    };
    Rig.Gate gate = fleet.gate();
    Pod first = fleet.pod(family);
    Pod second = fleet.pod(family);
    first.submit(gate.sql);

    Task<String> waiter = second.submit(gate.sql);

    assertThat(second.waitingFor()).containsExactly("active_statements");
    assertThat(fleet.redis.cli("HKEYS", "{sluice}:sluice1:counts"))
        .contains("q:all:active_statements")
        .doesNotContain("budget");
    gate.open();
    waiter.result();
  }

  @Test
  void aPausedStatementKeepsNoSlotOfItsParents() throws Exception {
    Pod pod =
        fleet.pod(
            "queue.all.scope=cluster",
            "queue.all.active_statements=1",
            "queue.q.parent=all",
            "queue.q.pause_when=select true");

    pod.submit("select count(*) from pg_class");

    assertThat(pod.waitingFor()).containsExactly("pause_when");
    assertThat(fleet.redis.cli("HKEYS", "{sluice}:sluice1:counts")).doesNotContain("q:all");
    pod.query("CANCEL STATEMENTS WHERE queue = q");
  }
}
