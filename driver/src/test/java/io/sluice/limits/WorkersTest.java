package io.sluice.limits;

import static io.sluice.limits.Items.LOOKUP;
import static io.sluice.limits.Items.blockedOn;
import static io.sluice.limits.Items.rig;
import static io.sluice.limits.Items.submit;
import static io.sluice.limits.Items.used;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The limits that queues share, and who gets them. */
class WorkersTest {
  private static final String ACTIVE = "active workers";
  private static final String LARGE = "large workers";
  private static final String ALL = "all workers";

  /** Three active workers, of which large statements get one, and five in all. */
  private static Rig withWorkers(Way way, String threshold) throws Exception {
    return rig(
        POSTGRESQL,
        way,
        "database.cpus = 1",
        "cpu_quota_concurrency = 3",
        "workers_per_cpu_quota = 5",
        "large_query_worker_percentage = 34",
        "large_query_threshold = " + threshold);
  }

  private static List<Task<String>> submitAll(Rig rig, int count, String sql) {
    return Stream.generate(() -> rig.submit(sql)).limit(count).toList();
  }

  @ParameterizedTest
  @EnumSource
  void smallStatementsShareTheActiveWorkers(Way way) throws Exception {
    try (Rig rig = withWorkers(way, "9m")) {
      submitAll(rig, 4, rig.gate().sql);

      assertThat(used(rig, ACTIVE)).isEqualTo(3);
      assertThat(blockedOn(rig)).containsExactly(ACTIVE);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aStatementThatOutrunsTheThresholdFreesItsActiveWorkerUpToAllWorkers(Way way)
      throws Exception {
    try (Rig rig = withWorkers(way, "50ms")) {
      submitAll(rig, 6, rig.gate().sql);

      Task.until("five were large", () -> used(rig, LARGE) == 5);
      assertThat(used(rig, ACTIVE)).isZero();
      assertThat(blockedOn(rig)).containsExactly(ALL);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aShapeThatWasLargeWaitsAsLargeAndIsLentTheWorkersThatNobodyWants(Way way) throws Exception {
    try (Rig rig = withWorkers(way, "300ms")) {
      Rig.Gate lesson = rig.gate();
      Task<String> first = rig.submit(lesson.sql);
      Task.until("it was large", () -> used(rig, LARGE) == 1);
      lesson.open();
      first.result();

      Limit large =
          rig.engine().limits().stream()
              .filter(l -> l.name().equals(LARGE))
              .findAny()
              .orElseThrow();
      Task.until("all active workers were lent", () -> large.configuredCapacity() == 3);
      Rig.Gate gate = rig.gate();
      submitAll(rig, 4, gate.sql);
      assertThat(used(rig, LARGE)).isEqualTo(3);
      assertThat(blockedOn(rig)).containsExactly(LARGE);

      Task.until(
          "a small one took them back",
          () -> rig.query(LOOKUP).equals("5") && large.configuredCapacity() == 1);
      assertThat(blockedOn(rig)).containsExactly(LARGE);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTenantAtItsLimitHoldsUpNoOtherTenant(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way, "queue.pg_default.tenant_active_statements = 2")) {
      Workload acme = Workload.current().withTenant("acme");
      Rig.Gate gate = rig.gate();
      submit(rig, acme, gate.sql);
      submit(rig, acme, gate.sql);
      Task<String> third = submit(rig, acme, LOOKUP);

      assertThat(submit(rig, acme.withTenant("initech"), LOOKUP).result()).isEqualTo("5");
      assertThat(rig.query(LOOKUP)).isEqualTo("5");
      assertThat(blockedOn(rig)).singleElement().asString().contains("tenant_active_statements");

      gate.open();
      assertThat(third.result()).isEqualTo("5");
    }
  }

  @Test
  void priorityPicksTheQueueThatGetsThePoolsConnection() throws Exception {
    try (Rig rig =
        rig(
            POSTGRESQL,
            Way.DATA_SOURCE,
            "queue.batch.active_statements = 9",
            "queue.batch.priority = min",
            "queue.web.active_statements = 9",
            "queue.web.priority = max")) {
      rig.pool.setMaximumPoolSize(1);
      rig.database.execute("create table started (n serial, queue text)");
      Rig.Gate gate = rig.gate();
      rig.submit(gate.sql);
      List<Task<String>> waiters = new ArrayList<>();
      for (String queue : List.of("batch", "web")) {
        // Batch's statements are the older and the more urgent, which counts only within a queue.
        Workload workload =
            Workload.current().withQueue(queue).withPriority(queue.equals("web") ? 0 : 39);
        for (int i = 0; i < 4; i++) {
          waiters.add(
              submit(rig, workload, "insert into started (queue) values ('" + queue + "')"));
        }
      }
      assertThat(rig.engine().pendingCheckouts()).isEqualTo(8);

      gate.open();
      waiters.forEach(Task::result);

      // Neither has used any time yet, so one of batch's may come before or among them.
      assertThat(rig.database.queryLong("select max(n) from started where queue = 'web'"))
          .isLessThanOrEqualTo(5);
    }
  }
}
