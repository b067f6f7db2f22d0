package io.sluice.internal.cluster;

import static io.sluice.internal.cluster.Fleet.awaitShown;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterLimitsTest {
  private static final String WORK = "select count(*) from pg_class";

  private final Fleet fleet = new Fleet();

  ClusterLimitsTest() throws Exception {
    fleet.redis.start();
  }

  private static String[] shared(int limit, String... more) {
    return Stream.concat(
            Stream.of("queue.q.scope=cluster", "queue.q.active_statements=" + limit),
            Stream.of(more))
        .toArray(String[]::new);
  }

  private static Task<String> submitAs(String tenant, Pod pod, String sql) {
    try (var ignored = Workload.current().withTenant(tenant).open()) {
      return pod.submit(sql);
    }
  }

  private String logging(String name) throws SQLException {
    fleet.rig.database.execute("create table if not exists log (n serial, name text)");
    return "insert into log (name) select '" + name + "'";
  }

  private static String order(Pod pod) throws SQLException {
    return pod.query("select string_agg(name, ' ' order by n) from log");
  }

  @AfterEach
  void close() throws Exception {
    fleet.close();
  }

  @Test
  void priorityThenAgeDecidesAcrossJvms() throws Exception {
    Node other = fleet.node(Fleet.PATIENT, List.of(), shared(1));
    Pod pod = fleet.pod(shared(1));
    Rig.Gate gate = fleet.gate();
    other.submit(gate.sql);
    fleet.awaitRunning(gate, 1);

    Task<String> last = pod.submit("/*+ query_priority=1 */" + logging("low"));
    other.submit(logging("first"));
    awaitShown(pod, "cluster_waiting", 2);
    pod.submit(logging("second"));
    other.submit("/*+ query_priority=39 */" + logging("high"));
    awaitShown(pod, "cluster_waiting", 4);

    assertThat(List.of(pod.show("running"), pod.show("waiting"), pod.show("cluster_running")))
        .containsExactly("0", "2", "1");
    assertThat(pod.show("jvms")).isEqualTo("2");
    try (Connection connection = pod.connect();
        var ignored = Workload.current().withQueue("pg_default").open()) {
      String sql = "select cluster_waiters from pg_resqueue_status where rsqname = 'q'";
      assertThat(Rig.query(connection, sql)).isEqualTo("4");
    }
    gate.open();
    last.result();
    assertThat(order(pod)).isEqualTo("high first second low");
  }

  @Test
  void aWaitEndsAsItDoesLocallyAndLeavesNothingBehind() throws Exception {
    Pod holder = fleet.pod(shared(1));
    Pod pod = fleet.pod(shared(1, "queue.q.max_queued=1"));
    Rig.Gate gate = fleet.gate();
    holder.submit(gate.sql);

    try (Connection connection = pod.connect();
        Statement statement = connection.createStatement()) {
      Task<String> cancelled = pod.submit(() -> "" + statement.execute(WORK));
      assertThat(pod.waitingFor()).containsExactly("active_statements");
      assertThat(pod.engine.statistics().queue("q").orElseThrow().waiting()).isOne();
      assertThatThrownBy(() -> pod.query(WORK)).hasMessageContaining("no room in max_queued");
      statement.cancel();
      assertThat(((Refusal) cancelled.failure()).reason()).isEqualTo(Refusal.Reason.CANCELLED);

      statement.setQueryTimeout(1);
      assertThatThrownBy(() -> statement.execute(WORK))
          .hasMessageContaining("for active_statements (1 of 1 in use)");
    }
    Task<String> interrupted = pod.submit(WORK);
    interrupted.interrupt();
    assertThat(interrupted.failure()).hasMessageContaining("interrupted");
    assertThat(pod.show("cluster_waiting")).isEqualTo("0");
    gate.open();
    awaitShown(pod, "cluster_running", 0);
  }

  @Test
  void aLargeChargeReservesMemoryAgainstSmallerOnes() throws Exception {
    String[] settings = shared(10, "queue.q.memory_limit=100MB");
    Pod a = fleet.pod(settings);
    Pod b = fleet.pod(settings);
    Rig.Gate gate = fleet.gate();
    a.submit("/*+ SET_VAR(statement_mem=60MB) */" + gate.sql);
    Task<String> large = b.submit("/*+ SET_VAR(statement_mem=95MB) */" + logging("large"));
    Task<String> small = a.submit(logging("small"));

    assertThat(a.waitingFor()).containsExactly("memory_limit");
    assertThat(b.show("cluster_memory")).isEqualTo("60MB");
    gate.open();
    large.result();
    small.result();
    assertThat(order(a)).isEqualTo("large small");
  }

  @Test
  void costsAddUpAcrossMembers() throws Exception {
    String[] settings = {"queue.q.scope=cluster", "queue.q.max_cost=20"};
    Rig.Gate gate = fleet.gate();
    String costly = "select max(g), " + gate.call + " from generate_series(1, 1000) g";
    fleet.pod(settings).submit(costly);
    Pod pod = fleet.pod(settings);
    pod.submit(costly);

    assertThat(pod.waitingFor()).containsExactly("max_cost");
    assertThat(Double.parseDouble(pod.show("cluster_cost"))).isBetween(10.0, 20.0);
    fleet.awaitRunning(gate, 1);
  }

  @Test
  void aTenantAtItsLimitHoldsUpNoOther() throws Exception {
    String[] settings = shared(2, "queue.q.tenant_active_statements=1");
    Pod a = fleet.pod(settings);
    Pod b = fleet.pod(settings);
    Rig.Gate gate = fleet.gate();
    submitAs("acme", a, gate.sql);
    Task<String> second = submitAs("acme", b, WORK);

    assertThat(submitAs("other", b, WORK).result()).isNotNull();
    assertThat(b.waitingFor()).containsExactly("tenant_active_statements");
    gate.open();
    second.result();
    awaitShown(b, "cluster_running", 0);
    assertThat(fleet.redis.cli("hkeys", "{sluice}:sluice1:counts")).doesNotContain("acme");
  }

  @Test
  void tenantsTakeTurns() throws Exception {
    Pod a = fleet.pod(shared(1));
    Pod b = fleet.pod(shared(1));
    Rig.Gate gate = fleet.gate();
    a.submit(gate.sql);
    List<Task<String>> all = new ArrayList<>();
    for (String name : List.of("a", "a", "a", "b", "b")) {
      all.add(submitAs(name, name.equals("a") ? a : b, logging(name)));
    }

    gate.open();
    all.forEach(Task::result);
    assertThat(order(a)).isEqualTo("a b a b a");
  }

  @Test
  void thoseThatWaitForALocalQueueHoldNoneOfTheClustersWorkers() throws Exception {
    String[] settings = {
      "database.scope=cluster",
      "database.cpus=1",
      "cpu_quota_concurrency=2",
      "large_query_threshold=-1",
      "queue.q.active_statements=1"
    };
    Pod a = fleet.pod(settings);
    Pod b = fleet.pod(settings);
    Pod c = fleet.pod(settings);
    Rig.Gate gate = fleet.gate();
    a.submit(gate.sql);
    a.submit(gate.sql);
    b.submit(gate.sql);
    Task<String> third = c.submit(WORK);

    fleet.awaitRunning(gate, 2);
    assertThat(a.waitingFor()).containsExactly("active_statements");
    assertThat(c.waitingFor()).containsExactly("active workers");
    gate.open();
    third.result();
  }

  @Test
  void aStatementThatTurnsLargeGivesItsWorkerToAnotherMember() throws Exception {
    String[] settings = {
      "database.scope=cluster",
      "database.cpus=1",
      "cpu_quota_concurrency=1",
      "large_query_threshold=200ms",
      "queue.q.active_statements=9"
    };
    Rig.Gate gate = fleet.gate();
    fleet.pod(settings).submit(gate.sql);

    assertThat(fleet.pod(settings).submit(WORK).result()).isNotNull();
    fleet.awaitRunning(gate, 1);
  }

  @Test
  void anUnreadStreamGivesItsSlotToAnotherJvmAndIsCountedAgainWhenRead() throws Exception {
    Pod reader = fleet.pod(shared(1));
    Pod other = fleet.pod(shared(1));
    Rig.Gate gate = fleet.gate();
    try (Connection connection = reader.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.setFetchSize(1);
      ResultSet rows = statement.executeQuery("select oid from pg_class");
      other.submit(gate.sql);
      assertThat(other.waitingFor()).containsExactly("active_statements");

      reader.engine.tick(System.nanoTime());
      reader.engine.tick(System.nanoTime() + TimeUnit.SECONDS.toNanos(31));

      fleet.awaitRunning(gate, 1);
      assertThat(rows.next()).isTrue();
      awaitShown(other, "cluster_running", 2);
    }
    awaitShown(other, "cluster_running", 1);
  }

  @Test
  void aQueryInALoopOverRowsPassesAndIsCounted() throws Exception {
    Pod pod = fleet.pod(shared(1, "queue.q.tenant_active_statements=1", "deadlock_timeout=5m"));
    try (var ignored = Workload.current().withTenant("acme").open();
        Connection connection = pod.connect();
        Statement outer = connection.createStatement();
        Statement inner = connection.createStatement()) {
      connection.setAutoCommit(false);
      for (Statement statement : List.of(outer, inner)) {
        statement.setFetchSize(1);
        statement.setQueryTimeout(30);
        ResultSet rows = statement.executeQuery("select oid from pg_class");
        assertThat(rows.next()).isTrue();
      }
      assertThat(pod.show("cluster_running")).isEqualTo("2");
    }
    assertThat(pod.show("cluster_running")).isEqualTo("0");
  }

  /** Where the database cannot say who waits for whom, the stalled limit lets it pass. */
  @ParameterizedTest
  @ValueSource(strings = {"deadlock_timeout=5m", "dialect=generic deadlock_timeout=100ms"})
  void aLockHolderPassesTheStatementThatWaitsForItOnAnotherMember(String settings)
      throws Exception {
    fleet.rig.database.execute("create table t (n int)", "insert into t values (0)");
    Pod a = fleet.pod(shared(1, settings.split(" ")));
    Pod b = fleet.pod(shared(1));
    try (Connection connection = a.connect()) {
      connection.setAutoCommit(false);
      Rig.query(connection, "update t set n = 1");
      awaitShown(a, "cluster_running", 0);
      Task<String> blocked = b.submit("update t set n = n + 1");

      assertThat(Task.start(() -> Rig.query(connection, "select n from t")).result())
          .isEqualTo("1");
      connection.commit();
      blocked.result();
    }
  }

  @Test
  void aWaiterHoldsNoConnectionAndOneThatLacksAConnectionKeepsNoSlot() throws Exception {
    Pod other = fleet.pod(shared(1));
    Pod pod = fleet.pooled(2, shared(1));
    Rig.Gate gate = fleet.gate();
    other.submit(gate.sql);
    Task<String> waiter;

    try (Connection refused = pod.connect();
        Statement statement = refused.createStatement()) {
      statement.setQueryTimeout(1);
      assertThatThrownBy(() -> statement.execute(WORK)).isInstanceOf(SQLTimeoutException.class);
      waiter = pod.submit(WORK);
      try (Connection first = pod.connect()) {
        refused.setSchema("public"); // Takes the connection that was kept for waiters.
        gate.open();
        Task.until("it lacked a connection", () -> !pod.waitingFor().contains("active_statements"));

        assertThat(other.submit(WORK).result()).isNotNull();
        assertThat(waiter.isDone()).isFalse();
      }
    }
    assertThat(waiter.result()).isNotNull();
  }

  @Test
  void statementsBackToBackLetAnotherMemberInAndTheLastGivesItsSlotBack() throws Exception {
    // No heartbeat comes to carry the news.
    fleet.use(new Timing(Duration.ofHours(1), Duration.ofMinutes(9), Fleet.PATIENT.timeout()));
    Pod other = fleet.pod(shared(1));
    try (Connection busy = fleet.pod(shared(1)).connect()) {
      for (int round = 0; round < 5; round++) {
        Task<String> waiter = Task.start(() -> other.query(WORK));
        for (int i = 0; !waiter.isDone(); i++) {
          assertThat(i).as("statements that went first").isLessThan(100_000);
          Rig.query(busy, "select 1 from pg_am");
        }
        waiter.result();

        for (int i = 0; i < 10; i++) {
          Rig.query(busy, "select 1 from pg_am");
        }
        assertThat(other.submit(WORK).result()).isNotNull();
      }
    }
  }

  @Test
  void aStatementUnderLocalLimitsNeverWaitsForRedis() throws Exception {
    Pod pod = fleet.pod("queue.q.active_statements=1");
    fleet.redis.signal("STOP");

    assertThat(pod.query(WORK)).isNotNull();
    assertThat(pod.engine.cluster().isDegraded()).isFalse();
  }

  @Test
  void manyThreadsWithTimeoutsNeverPassTheLimitAndLeaveNoCount() throws Exception {
    fleet.rig.database.execute(
        """
        create function crowd() returns bigint language plpgsql as $$ begin
          perform pg_advisory_xact_lock_shared(7), pg_sleep(0.002);
          return (select count(*) from pg_locks where locktype = 'advisory' and objid = 7 and
            database = (select oid from pg_database where datname = current_database()));
        end $$""");
    List<Pod> pods =
        List.of(
            fleet.pod(shared(3)),
            fleet.pooled(2, shared(3)),
            fleet.pod(shared(3, "queue.q.queue_timeout=5ms")));
    List<Task<Long>> threads = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      Pod pod = pods.get(i % 3);
      threads.add(Task.start(() -> peakSeenBy(pod)));
    }

    assertThat(threads.stream().mapToLong(Task::result).max().orElseThrow()).isBetween(2L, 3L);
    awaitShown(pods.get(0), "cluster_running", 0);
    awaitShown(pods.get(0), "cluster_waiting", 0);
  }

  private static long peakSeenBy(Pod pod) throws SQLException {
    long peak = 0;
    try (Connection connection = pod.connect()) {
      for (int i = 0; i < 50; i++) {
        try {
          peak = Math.max(peak, Long.parseLong(Rig.query(connection, "select crowd()")));
        } catch (SQLException e) {
          assertThat(e.getSQLState()).isIn("57014", "53400");
        }
      }
    }
    return peak;
  }
}
