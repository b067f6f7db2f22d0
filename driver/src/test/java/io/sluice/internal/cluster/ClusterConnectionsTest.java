package io.sluice.internal.cluster;

import static io.sluice.internal.cluster.Fleet.awaitShown;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Limits on held connections that count across a cluster. */
class ClusterConnectionsTest {
  private static final String QUICK = "select 7 from pg_class";
  private static final String ONE = "queue.q.max_connections=1";
  private static final Workload ELSEWHERE = Workload.current().withQueue("pg_default");

  private final Fleet fleet = new Fleet();
  private final List<Task<Connection>> checkouts = new ArrayList<>();

  ClusterConnectionsTest() throws Exception {
    fleet.redis.start();
  }

  @AfterEach
  void close() throws Exception {
    try (fleet) {
      Task.until(
          "every checkout ended",
          () -> {
            for (Task<Connection> checkout : List.copyOf(checkouts)) {
              if (checkout.isDone() && checkouts.remove(checkout)) {
                checkout.result().close();
              }
            }
            return checkouts.isEmpty();
          });
    }
  }

  private static String[] shared(String... more) {
    return Stream.concat(
            Stream.of("queue.q.scope=cluster", "queue.q.active_statements=9"), Stream.of(more))
        .toArray(String[]::new);
  }

  private Pod pod(String... settings) throws Exception {
    Pod pod = fleet.pooled(4, shared(settings));
    as(ELSEWHERE, () -> pod.query(QUICK));
    return pod;
  }

  private static <T> T as(Workload workload, Callable<T> work) throws Exception {
    try (var scope = workload.open()) {
      return work.call();
    }
  }

  private static Workload tenant(String name) {
    return Workload.current().withTenant(name);
  }

  /** On a thread of its own, which therefore holds no other connection. */
  private Task<Connection> checkOut(Pod pod, Workload workload) {
    Task<Connection> checkout = Task.start(() -> as(workload, pod::connect));
    checkouts.add(checkout);
    return checkout;
  }

  private Task<Connection> checkOut(Pod pod) {
    return checkOut(pod, Workload.current());
  }

  private static void awaitWaitingFor(Pod pod, String... limits) {
    Task.until(
        "the waiters were blocked on " + List.of(limits),
        () ->
            pod.engine.activity().stream()
                .flatMap(one -> Stream.ofNullable(one.blockedOn()))
                .map(Limit::name)
                .toList()
                .equals(List.of(limits)));
  }

  private static int lent(Pod pod) {
    return pod.pool.getHikariPoolMXBean().getActiveConnections();
  }

  @Test
  void aCheckoutWaitsWithNoConnectionForOneThatAnotherMemberHolds() throws Exception {
    Pod first = pod(ONE);
    Pod second = pod(ONE);
    Connection held = checkOut(first).result();
    Task<Connection> waiter = checkOut(second);
    awaitWaitingFor(second, "max_connections");
    assertThat(lent(second)).isZero();
    assertThat(List.of(second.show("connections"), second.show("cluster_connections")))
        .containsExactly("0", "1");

    held.close();
    assertThat(Rig.query(waiter.result(), QUICK)).isEqualTo("7");
    waiter.result().close();
    awaitShown(first, "cluster_connections", 0);
  }

  @Test
  void aTenantsConnectionsCountAcrossMembersAndApartFromItsStatements() throws Exception {
    String[] limits = {"queue.q.tenant_max_connections=1", "queue.q.tenant_active_statements=1"};
    Pod first = pod(limits);
    Pod second = pod(limits);
    Connection held = checkOut(first, tenant("a")).result();
    Task<Connection> waiter = checkOut(second, tenant("a"));
    awaitWaitingFor(second, "tenant_max_connections");

    assertThat(Rig.query(checkOut(second, tenant("b")).result(), QUICK)).isEqualTo("7");
    assertThat(as(tenant("a"), () -> Rig.query(held, QUICK))).isEqualTo("7");
    assertThat(waiter.isDone()).isFalse();
    held.close();
    assertThat(waiter.result().isClosed()).isFalse();
  }

  @Test
  void tenantMaxQueuedCountsTheWaitersOfEachMember() throws Exception {
    Pod first = pod(ONE, "queue.q.tenant_max_queued=1");
    Pod second = pod(ONE, "queue.q.tenant_max_queued=1");
    checkOut(first).result();
    checkOut(second, tenant("a"));
    awaitWaitingFor(second, "max_connections");

    assertThat(Task.start(() -> as(tenant("a"), second::connect)).failure())
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.reason()).isEqualTo(Refusal.Reason.FULL))
        .hasMessageContaining("no room in tenant_max_queued");
    checkOut(second, tenant("b"));
    checkOut(first, tenant("a"));
    awaitWaitingFor(second, "max_connections", "max_connections");
    awaitWaitingFor(first, "max_connections");
  }

  /** The queue q is not the default here, so that a statement can take its connection there. */
  private Pod podWithAnotherDefault() throws Exception {
    Pod pod = pod(ONE, "deadlock_timeout=60m");
    Sluice.execute(pod.engine.statistics().name(), "SET GLOBAL sluice.default_queue = pg_default");
    return pod;
  }

  @Test
  void aStatementGivesItsConnectionBackToWaitForAPlaceAndThenKeepsThat() throws Exception {
    Pod first = podWithAnotherDefault();
    Pod second = podWithAnotherDefault();
    Workload inQ = Workload.current().withQueue("q");
    Connection held = checkOut(first, inQ).result();
    Task<Connection> moved =
        Task.start(
            () -> {
              Connection connection = second.connect();
              assertThat(as(inQ, () -> Rig.query(connection, QUICK))).isEqualTo("7");
              return connection;
            });
    checkouts.add(moved);
    awaitWaitingFor(second, "max_connections");
    assertThat(lent(second)).isZero();

    held.close();
    moved.result();
    Task<Connection> next = checkOut(first, inQ);
    awaitWaitingFor(first, "max_connections");
    moved.result().close();
    assertThat(next.result().isClosed()).isFalse();
  }

  @Test
  void pinnedAndNestedConnectionsJoinOverTheLimitAndAreCounted() throws Exception {
    Pod first = podWithAnotherDefault();
    Pod second = podWithAnotherDefault();
    Workload inQ = Workload.current().withQueue("q");
    checkOut(first, inQ).result();
    try (Connection pinned = second.connect()) {
      pinned.setAutoCommit(false);
      Rig.query(pinned, QUICK);
      assertThat(as(inQ, () -> Rig.query(pinned, QUICK))).isEqualTo("7");
      awaitShown(first, "cluster_connections", 2);
      try (Connection nested = as(inQ, second::connect)) {
        awaitShown(first, "cluster_connections", 3);
      }
    }
    awaitShown(first, "cluster_connections", 1);
  }

  @Test
  void aWorkerPassesThePlaceOfTheThreadThatFeedsIt() throws Exception {
    Pod pod = pod(ONE, "deadlock_timeout=20ms");
    try (Connection feeder = pod.connect()) {
      assertThat(Task.start(Workload.current().wrap(() -> pod.query(QUICK))).result())
          .isEqualTo("7");
      awaitShown(pod, "cluster_connections", 1);
    }
  }

  @Test
  void aLimitThatOneMemberSetsCountsWhatAnotherHoldsAlready() throws Exception {
    Pod first = pod();
    Pod second = pod();
    Connection held = checkOut(first).result();
    Sluice.execute(
        second.engine.statistics().name(), "SET GLOBAL sluice.queue.q.max_connections = 1");
    awaitShown(second, "cluster_connections", 1);

    Task<Connection> waiter = checkOut(second);
    awaitWaitingFor(second, "max_connections");
    held.close();
    assertThat(waiter.result().isClosed()).isFalse();
  }

  @Test
  void thePlaceOfAKilledMemberReturns() throws Exception {
    Timing shortLease =
        new Timing(Duration.ofSeconds(3), Fleet.PATIENT.beat(), Fleet.PATIENT.timeout());
    Pod pod = pod(ONE);
    Node doomed = fleet.node(shortLease, List.of(), shared(ONE));
    doomed.submit(Node.HOLD);
    doomed.awaitOutput("holding");
    Task<Connection> waiter = checkOut(pod);
    awaitWaitingFor(pod, "max_connections");

    doomed.kill();
    assertThat(waiter.result().isClosed()).isFalse();
    awaitShown(pod, "cluster_connections", 1);
  }

  @Test
  void withoutRedisEachMemberKeepsToItsShareAndAnEmptyRedisLearnsWhatIsHeld() throws Exception {
    Pod first = pod("queue.q.max_connections=4");
    Pod second = pod("queue.q.max_connections=4");
    Connection held = checkOut(first).result();
    awaitShown(first, "jvms", 2);
    awaitShown(second, "jvms", 2);

    fleet.redis.kill();
    awaitShown(second, "scope", "degraded");
    Task.until(
        "the limit was divided",
        () -> second.engine.router().queue("q").limits().connections.localCapacity() == 2);
    checkOut(second).result();
    checkOut(second).result();
    Task<Connection> third = checkOut(second);
    awaitWaitingFor(second, "max_connections");

    fleet.redis.start();
    third.result();
    awaitShown(first, "cluster_connections", 4);
    Task<Connection> fourth = checkOut(second);
    awaitWaitingFor(second, "max_connections");
    held.close();
    assertThat(fourth.result().isClosed()).isFalse();
  }
}
