package io.sluice.faults;

import static io.sluice.testing.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.Sluice;
import io.sluice.SluiceDataSource;
import io.sluice.api.Refusal;
import io.sluice.api.Refusal.Reason;
import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Programs that finish on the bare pool also finish under limits on connections. No timeout is
 * short enough to end a hang, and {@code deadlock_timeout} is short only where it is the way out.
 */
class ConnectionHangTest {
  private static final String LOOKUP = "select n from t";
  private static final String REPORT = "select n as report from t";
  private static final String ONE = "queue.reports.max_connections=1";
  private static final String QUICK_FALLBACK = "deadlock_timeout=20ms";
  private static final Workload REPORTS = Workload.current().withQueue("reports").withTenant("a");
  private static final Workload AUDIT = Workload.current().withQueue("audit");

  /** Each leaves room for one connection of {@link #REPORTS} in a pool of four. */
  enum Bound {
    QUEUE(ONE, "max_connections"),
    TENANT("queue.reports.tenant_max_connections=1", "tenant_max_connections"),
    RESERVE("pool_reserve=3", "pool_reserve");

    final String setting;
    final String limit;

    Bound(String setting, String limit) {
      this.setting = setting;
      this.limit = limit;
    }
  }

  /** What another thread can do to a connection. */
  enum Ending {
    CLOSE,
    CLOSE_TWICE,
    ABORT,
    EVICT;

    void apply(Connection connection) throws SQLException {
      switch (this) {
        case CLOSE -> connection.close();
        case CLOSE_TWICE -> {
          connection.close();
          connection.close();
        }
        case ABORT -> connection.abort(Runnable::run);
        case EVICT -> SluiceDataSource.evict(connection);
      }
    }
  }

  private Rig rig;

  private void start(int poolSize, String... settings) throws Exception {
    start(Server.H2, poolSize, settings);
  }

  private void start(Server server, int poolSize, String... settings) throws Exception {
    Map<String, String> byKey = new HashMap<>();
    Stream.concat(
            Stream.of(
                "queue.reports.active_statements=1",
                "rule.r.sql_like=%report%",
                "rule.r.queue=reports",
                "deadlock_timeout=60m"),
            Stream.of(settings))
        .forEach(line -> byKey.put(line.split("=", -1)[0], line));
    rig = new Rig(server, Way.DATA_SOURCE, byKey.values().toArray(String[]::new));
    rig.pool.setMaximumPoolSize(poolSize);
    rig.pool.setConnectionTimeout(600_000);
    rig.database.execute("create table t(n int)", "insert into t values (7)");
    rig.engine();
  }

  @AfterEach
  void close() throws Exception {
    rig.close();
  }

  private static <T> T in(Workload workload, Callable<T> work) throws Exception {
    try (var scope = workload.open()) {
      return work.call();
    }
  }

  /** A connection of another thread's, so that the test's own holds none. */
  private Connection hold(Workload workload) {
    return Task.start(() -> in(workload, rig::connect)).result();
  }

  private Task<String> checkOut(Workload workload) {
    return Task.start(() -> in(workload, () -> rig.query(LOOKUP)));
  }

  /** Its connection begins in the default queue, and its statement takes it along. */
  private Task<String> moveToReports() {
    return Task.start(() -> in(Workload.current().withTenant("a"), () -> rig.query(REPORT)));
  }

  private void awaitWaitingFor(String... limits) {
    Task.until(
        "the waiters were blocked on " + List.of(limits),
        () ->
            rig.engine().activity().stream()
                .flatMap(one -> Stream.ofNullable(one.blockedOn()))
                .map(Limit::name)
                .toList()
                .equals(List.of(limits)));
  }

  private long counted(String queue) {
    return rig.engine().router().queue(queue).limits().connections.used();
  }

  private int lent() {
    return rig.pool.getHikariPoolMXBean().getActiveConnections();
  }

  private static Reason reasonOf(Task<?> task) {
    return ((Refusal) task.failure()).reason();
  }

  // Nested checkouts.

  @ParameterizedTest
  @EnumSource
  void aNestedCheckoutPassesTheLimitAndItsWaiters(Bound bound) throws Exception {
    start(4, bound.setting);
    Task<String> waiter;
    try (Connection outer = in(REPORTS, rig::connect)) {
      waiter = checkOut(REPORTS);
      awaitWaitingFor(bound.limit);
      try (Connection inner = in(REPORTS, rig::connect);
          Connection moved = rig.connect()) {
        assertThat(query(inner, REPORT)).isEqualTo("7");
        assertThat(in(REPORTS, () -> query(moved, REPORT))).isEqualTo("7");
        assertThat(lent()).isEqualTo(3);
      }
      awaitWaitingFor(bound.limit);
    }
    assertThat(waiter.result()).isEqualTo("7");
  }

  @Test
  void aThreadDoesNotWaitForThePlaceOfAConnectionThatItHasGivenBack() throws Exception {
    start(4, "queue.reports.max_connections=2");
    Rig.Gate gate = rig.gate();
    Task<String> running = in(REPORTS, () -> rig.submit(gate.sql));
    CompletableFuture<Statement> refused = new CompletableFuture<>();
    Task<String> nested =
        Task.start(
            () -> {
              try (Connection outer = in(REPORTS, rig::connect);
                  Statement statement = outer.createStatement()) {
                refused.complete(statement);
                assertThatThrownBy(() -> statement.execute(REPORT)).isInstanceOf(Refusal.class);
                return rig.query(REPORT);
              }
            });
    awaitWaitingFor("active_statements");
    refused.get().cancel();

    Task.until("the inner connection was counted", () -> counted("reports") == 3);
    gate.open();
    assertThat(running.result()).isEqualTo("" + gate.number);
    assertThat(nested.result()).isEqualTo("7");
  }

  // REQUIRES_NEW.

  @Test
  void transactionsThatEachBeginAnotherInTheOthersFullQueueBothCommit() throws Exception {
    start(3, ONE, "queue.audit.max_connections=1", "queue.audit.active_statements=1");
    CyclicBarrier bothHold = new CyclicBarrier(2);
    List<Task<Object>> tasks =
        Stream.of(List.of(REPORTS, AUDIT), List.of(AUDIT, REPORTS))
            .map(
                queues ->
                    Task.start(
                        () ->
                            transaction(
                                queues.get(0),
                                () -> {
                                  bothHold.await();
                                  return transaction(queues.get(1), () -> null);
                                })))
            .toList();
    tasks.forEach(Task::result);
    assertThat(rig.query("select count(*) from t")).isEqualTo("9");
  }

  private Object transaction(Workload workload, Callable<Object> inside) throws Exception {
    try (var scope = workload.open();
        Connection connection = rig.connect()) {
      connection.setAutoCommit(false);
      query(connection, "insert into t values (1)");
      Object result = inside.call();
      query(connection, "insert into t values (2)");
      connection.commit();
      return result;
    }
  }

  // Long-lived connections.

  @ParameterizedTest
  @EnumSource
  void aReportPassesALongLivedConnectionThatOnceRanOne(Bound bound) throws Exception {
    start(4, bound.setting, QUICK_FALLBACK);
    try (Connection longLived = rig.connect()) {
      in(REPORTS, () -> query(longLived, REPORT));
      assertThat(moveToReports().result()).isEqualTo("7");
    }
  }

  @Test
  void aLongLivedConnectionNeverWaitsForThePlaceThatItHas() throws Exception {
    start(4, ONE);
    Task<String> waiter;
    try (Connection longLived = rig.connect()) {
      query(longLived, REPORT);
      waiter = checkOut(REPORTS);
      awaitWaitingFor("max_connections");
      assertThat(List.of(query(longLived, LOOKUP), query(longLived, REPORT))).containsOnly("7");
      assertThat(counted("reports")).isOne();
    }
    assertThat(waiter.result()).isEqualTo("7");
  }

  // Workers fed by a cursor.

  @ParameterizedTest
  @EnumSource
  void workersGetPastTheCursorThatFeedsThem(Bound bound) throws Exception {
    start(4, bound.setting, QUICK_FALLBACK);
    List<String> results = new ArrayList<>();
    try (Connection feeder = in(REPORTS, rig::connect);
        Statement cursor = feeder.createStatement()) {
      cursor.execute("set lazy_query_execution true");
      ResultSet rows = cursor.executeQuery("select x as report from system_range(1, 3)");
      while (rows.next()) {
        Stream.of(REPORTS, Workload.current().withTenant("a"))
            .map(workload -> Task.start(workload.wrap(() -> rig.query(REPORT))))
            .toList()
            .forEach(worker -> results.add(worker.result()));
      }
    }
    assertThat(results).hasSize(6).containsOnly("7");
  }

  // A pool of one.

  @ParameterizedTest
  @EnumSource
  void aReportPassesACheckoutThatHasItsPlaceAndWaitsForItsConnection(Bound bound) throws Exception {
    start(1, bound.setting, QUICK_FALLBACK);
    Semaphore go = new Semaphore(0);
    Task<String> report =
        Task.start(
            () -> {
              try (Connection only = rig.connect()) {
                go.acquire();
                return in(REPORTS, () -> query(only, REPORT));
              }
            });
    Task.until("the report had the connection", () -> lent() == 1);
    Task<String> checkout = checkOut(REPORTS);
    Task.until("the checkout waited", () -> rig.engine().pendingCheckouts() == 1);

    go.release();
    assertThat(List.of(report.result(), checkout.result())).containsOnly("7");
  }

  // A cache's loader.

  @ParameterizedTest
  @EnumSource
  @SuppressWarnings("LockNotBeforeTry") // They only wait for the loader.
  void aLoaderGetsPastTheConnectionsThatWaitForItsLock(Bound bound) throws Exception {
    start(4, bound.setting, QUICK_FALLBACK);
    ReentrantLock cache = new ReentrantLock();
    Task<String> reader;
    cache.lock();
    try {
      reader =
          Task.start(
              () -> {
                try (Connection connection = in(REPORTS, rig::connect)) {
                  cache.lock();
                  cache.unlock();
                  return query(connection, LOOKUP);
                }
              });
      Task.until("the reader waited for the loader", cache::hasQueuedThreads);
      assertThat(moveToReports().result()).isEqualTo("7");
    } finally {
      cache.unlock();
    }
    assertThat(reader.result()).isEqualTo("7");
  }

  @Test
  void aLoaderKeepsItsPlaceWhileItsReportWaits() throws Exception {
    start(4, "queue.reports.max_connections=2");
    Rig.Gate gate = rig.gate();
    in(REPORTS, () -> rig.submit(gate.sql));
    ReentrantLock cache = new ReentrantLock();
    Callable<String> load =
        () -> {
          try (Connection connection = in(REPORTS, rig::connect)) {
            cache.lock();
            try {
              return query(connection, REPORT);
            } finally {
              cache.unlock();
            }
          }
        };
    Task<String> loader = Task.start(load);
    awaitWaitingFor("active_statements");
    List<Task<String>> readers = List.of(Task.start(load), Task.start(load));
    awaitWaitingFor("active_statements", "max_connections", "max_connections");
    assertThat(lent()).isOne();

    gate.open();
    assertThat(loader.result()).isEqualTo("7");
    assertThat(readers).extracting(Task::result).containsOnly("7");
  }

  // Connections that end badly.

  @ParameterizedTest
  @EnumSource
  void aHolderThatAnotherThreadEndsFreesJustItsOwnPlace(Ending ending) throws Exception {
    start(4, ONE);
    try (Connection holder = hold(REPORTS)) {
      Task<Connection> next = Task.start(() -> in(REPORTS, rig::connect));
      awaitWaitingFor("max_connections");
      ending.apply(holder);
      try (Connection successor = next.result()) {
        holder.close();
        assertThat(counted("reports")).isOne();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aWaiterThatAnotherThreadEndsLeavesAndKeepsNoConnection(Ending ending) throws Exception {
    start(2, ONE);
    try (Connection holder = hold(REPORTS)) {
      CompletableFuture<Connection> waiting = new CompletableFuture<>();
      Task<String> report =
          Task.start(
              () -> {
                waiting.complete(rig.connect());
                return query(waiting.get(), REPORT);
              });
      awaitWaitingFor("max_connections");
      ending.apply(waiting.get());

      assertThat(reasonOf(report)).isEqualTo(Reason.CANCELLED);
      assertThat(counted("reports")).isOne();
      assertThat(checkOut(Workload.current()).result()).isEqualTo("7");
    }
  }

  @Test
  void aHolderThatTheServerKillsFreesItsPlaceWithNoClose() throws Exception {
    start(Server.POSTGRESQL, 4, ONE);
    try (Connection holder = hold(REPORTS)) {
      Task<String> waiter = checkOut(REPORTS);
      awaitWaitingFor("max_connections");
      assertThatThrownBy(() -> query(holder, "select pg_terminate_backend(pg_backend_pid())"))
          .isInstanceOf(SQLException.class);
      assertThat(waiter.result()).isEqualTo("7");
    }
  }

  @Test
  void aConnectionThatIsAbandonedAfterARefusalFreesItsPlace() throws Exception {
    start(4, "queue.reports.max_connections=2");
    Rig.Gate gate = rig.gate();
    in(REPORTS, () -> rig.submit(gate.sql));
    Task<Boolean> careless =
        Task.start(
            () -> {
              try {
                return in(REPORTS, rig::connect).createStatement().execute(REPORT);
              } catch (SQLException cancelled) {
                return false;
              }
            });
    awaitWaitingFor("active_statements");
    careless.interrupt();
    assertThat(careless.result()).isFalse();

    Task<Connection> next = Task.start(() -> in(REPORTS, rig::connect));
    Task.until(
        "its place was free",
        () -> {
          System.gc();
          return next.isDone();
        });
    try (Connection successor = next.result()) {
      assertThat(counted("reports")).isEqualTo(2);
    }
  }

  // Waits that are ended.

  @Test
  void aReloadReachesAWaiterThatHasNoCheckout() throws Exception {
    rig = new Rig(Server.H2, Way.URL, "queue.reports.active_statements=1");
    rig.database.execute("create table t(n int)", "insert into t values (7)");
    Rig.Gate gate = rig.gate();
    in(REPORTS, () -> rig.submit(gate.sql));
    Task<String> waiter = in(REPORTS, () -> rig.submit(LOOKUP));

    rig.edit("queue.reports.active_statements=1", "queue.reports.mode=observe");
    assertThat(waiter.result()).isEqualTo("7");
  }

  @ParameterizedTest
  @EnumSource
  void anInterruptEndsTheWaitOfACheckoutAndOfAStatement(Bound bound) throws Exception {
    start(4, bound.setting);
    try (Connection holder = hold(REPORTS)) {
      List<Task<String>> waiters = List.of(checkOut(REPORTS), moveToReports());
      awaitWaitingFor(bound.limit, bound.limit);
      waiters.forEach(Task::interrupt);
      assertThat(waiters).extracting(ConnectionHangTest::reasonOf).containsOnly(Reason.CANCELLED);
      assertThat(lent()).isOne();
    }
  }

  @Test
  void cancelStatementEndsJustTheCheckoutThatItNames() throws Exception {
    start(4, ONE);
    String queues = rig.engine().statistics().name();
    Task<String> spared;
    try (Connection holder = hold(REPORTS)) {
      Task<String> cancelled = checkOut(REPORTS);
      awaitWaitingFor("max_connections");
      Object id = Sluice.execute(queues, "SHOW QUEUE ACTIVITY").get(0).get("id");
      spared = checkOut(REPORTS);
      awaitWaitingFor("max_connections", "max_connections");

      Sluice.execute(queues, "CANCEL STATEMENT " + id);
      assertThat(reasonOf(cancelled)).isEqualTo(Reason.CANCELLED);
      awaitWaitingFor("max_connections");
    }
    assertThat(spared.result()).isEqualTo("7");
  }

  /** The place is held through another pool, so closing this one does not free it. */
  @Test
  void closingThePoolEndsTheWaitsForAPlace() throws Exception {
    start(4, ONE);
    HikariDataSource otherPool = new HikariDataSource();
    otherPool.setJdbcUrl(rig.database.url());
    try (SluiceDataSource other = SluiceDataSource.wrap(otherPool, rig.settings);
        Connection holder = in(REPORTS, () -> other.getConnection())) {
      List<Task<String>> waiters = List.of(checkOut(REPORTS), moveToReports());
      awaitWaitingFor("max_connections", "max_connections");
      rig.pool.close();
      assertThat(waiters)
          .allSatisfy(
              waiter ->
                  assertThat(waiter.failure())
                      .isInstanceOf(SQLException.class)
                      .hasMessageContaining("closed"));
    }
  }
}
