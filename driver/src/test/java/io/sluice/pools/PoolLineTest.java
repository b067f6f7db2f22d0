package io.sluice.pools;

import static io.sluice.pools.Reports.LOOKUP;
import static io.sluice.pools.Reports.report;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.POSTGRESQL;
import static io.sluice.testing.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariPoolMXBean;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.Sluice;
import io.sluice.SluiceDataSource;
import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.micrometer.SluiceMetrics;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.h2.jdbcx.JdbcConnectionPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Callers that wait for a connection, above a pool of one. */
class PoolLineTest {
  private static final String TURN = "select next value for turns from system_range(1, 1)";
  private static final String LIMIT = "queue.reports.active_statements=1";

  private static Rig rig(Server server, String... settings) throws Exception {
    Rig rig = new Rig(server, Way.DATA_SOURCE, settings);
    rig.pool.setMaximumPoolSize(1);
    rig.database.execute("create sequence turns");
    return rig;
  }

  /** A HikariCP pool that has started learns of a new timeout only within 30 s. */
  private static Rig timingOut(int millis, Rig unstarted) {
    unstarted.pool.setConnectionTimeout(millis);
    return unstarted;
  }

  private static Task<String> submit(Rig rig, Workload workload, String sql) {
    try (var scope = workload.open()) {
      return rig.submit(sql);
    }
  }

  private static Workload priority(int value) {
    return Workload.current().withPriority(value);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "mode=observe\n" + LIMIT})
  void callersThatAreAlikeWaitInThePoolAndFailWithItsOwnException(String settings)
      throws Exception {
    try (Rig rig = timingOut(250, rig(H2, settings));
        Connection holder = rig.connect()) {
      Task<String> waiter = Task.start(Workload.current().withTag("a").wrap(() -> rig.query(TURN)));
      assertThat(waiter.failure())
          .isExactlyInstanceOf(SQLTransientConnectionException.class)
          .hasMessageContaining("Connection is not available");
    }
  }

  @Test
  void aWorkloadOrdersThemByPriorityAndAHintCannot() throws Exception {
    try (Rig rig = rig(H2)) {
      SimpleMeterRegistry meters = new SimpleMeterRegistry();
      List<Task<String>> waiters = new ArrayList<>();
      try (Connection holder = rig.connect();
          SluiceMetrics metrics = new SluiceMetrics()) {
        metrics.bindTo(meters);
        waiters.add(submit(rig, priority(5), "/*+ query_priority=39 */ " + TURN));
        waiters.add(rig.submit(TURN));
        waiters.add(submit(rig, priority(35), TURN));
        assertThat(meters.get("sluice.pool.pending").gauge().value()).isEqualTo(3);
        assertThat(rig.pool.getHikariPoolMXBean().getThreadsAwaitingConnection()).isZero();
      }
      assertThat(waiters).extracting(Task::result).containsExactly("3", "2", "1");
    }
  }

  @Test
  void aRuleWithNoConditionOnTheSqlOrdersThemToo() throws Exception {
    try (Rig rig =
        rig(
            H2,
            LIMIT,
            "rule.a.tag=urgent",
            "rule.a.query_priority=high",
            "rule.b.kind=other",
            "rule.b.query_priority=39")) {
      Task<String> usual;
      Task<String> urgent;
      try (Connection holder = rig.connect()) {
        usual = rig.submit(TURN);
        urgent = submit(rig, Workload.current().withTag("urgent"), TURN);
      }
      assertThat(List.of(urgent.result(), usual.result())).containsExactly("1", "2");
    }
  }

  @Test
  void aCallerThatHasWaitedForHalfOfItsTimeGoesBeforeLaterOnesOfHigherPriority() throws Exception {
    try (Rig rig = rig(H2, "queue.pg_default.queue_timeout=2ms")) {
      rig.pool.setConnectionTimeout(16_000);
      Task<String> low;
      try (Connection holder = rig.connect()) {
        low = submit(rig, priority(5), TURN);
        long since = System.nanoTime();
        Task.until("it had looked at its clock", () -> System.nanoTime() - since > 2_500_000_000L);
        submit(rig, priority(35), TURN);
      }
      assertThat(low.result()).isEqualTo("1");
    }
  }

  @Test
  void anInterruptEndsTheWait() throws Exception {
    try (Rig rig = rig(H2, LIMIT);
        Connection holder = rig.connect()) {
      Task<String> waiter = rig.submit(TURN);
      waiter.interrupt();
      assertThat(waiter.failure()).hasMessageContaining("interrupted");
    }
  }

  @Test
  void aClosedPoolSaysSoToThoseInTheLine() throws Exception {
    try (Pooled pooled = new Pooled(H2, Brand.DBCP, Pooled.Place.WRAPPER, 1, LIMIT);
        Connection holder = pooled.connect()) {
      Task<Connection> waiter = Task.start(pooled::connect);
      Task.until("it waited", () -> pooled.rig.engine().pendingCheckouts() == 1);
      ((AutoCloseable) pooled.pool).close();
      assertThat(waiter.failure()).hasMessage("Data source is closed");
    }
  }

  @Test
  void aSuspendedPoolStopsTheClock() throws Exception {
    try (Rig rig = rig(H2, LIMIT)) {
      rig.pool.setAllowPoolSuspension(true);
      Task<String> waiter;
      try (Connection holder = rig.connect()) {
        HikariPoolMXBean pool = rig.pool.getHikariPoolMXBean();
        rig.pool.setConnectionTimeout(250);
        rig.engine().maintain(System.nanoTime());
        pool.suspendPool();
        waiter = rig.submit(TURN);
        long since = System.nanoTime();
        Task.until("its timeout had passed twice", () -> System.nanoTime() - since > 500_000_000);
        assertThat(waiter.isDone()).isFalse();
        rig.pool.setConnectionTimeout(60_000);
        rig.engine().maintain(System.nanoTime());
        pool.resumePool();
      }
      assertThat(waiter.result()).isEqualTo("1");
    }
  }

  @Test
  void whenTheDatabaseIsDownEachCallerGetsItsCauseAndThePoolOnlyTheTimeThatIsLeft()
      throws Exception {
    try (Rig rig = timingOut(2000, rig(POSTGRESQL, LIMIT));
        TestDatabase other = POSTGRESQL.newDatabase()) {
      String name = rig.query("select current_database()");
      other.execute("alter database " + name + " allow_connections false");
      rig.pool.getHikariPoolMXBean().softEvictConnections();

      Task<String> first = Task.start(() -> rig.query("select 1"));
      Task.until(
          "it was in the pool",
          () -> rig.pool.getHikariPoolMXBean().getThreadsAwaitingConnection() == 1);
      long since = System.nanoTime();
      Task.until("some of its time had passed", () -> System.nanoTime() - since > 300_000_000);
      Task<String> second = rig.submit("select 1");
      for (Task<String> each : List.of(first, second)) {
        assertThat(each.failure())
            .isInstanceOf(SQLTransientConnectionException.class)
            .cause()
            .hasMessageContaining("not currently accepting connections");
      }
      assertThat(second.failure()).hasMessageNotContaining("timed out after 2");
    }
  }

  @Test
  void aStatementThatLacksOnlyAConnectionOutlastsItsQueryTimeoutAndNotThePools() throws Exception {
    try (Reports reports = new Reports(H2, url -> Brand.HIKARI.create(url, 2))) {
      Reports.Use<Boolean> timed =
          connection -> {
            try (Statement statement = connection.createStatement()) {
              statement.setQueryTimeout(3);
              return report(() -> statement.execute(LOOKUP));
            }
          };
      Semaphore done = new Semaphore(0);
      Reports.Use<String> keepsItsConnection =
          connection -> {
            report(connection, "update t set n = 1");
            done.acquire();
            return "";
          };
      List<Task<String>> holders =
          List.of(
              reports.startWaiting(keepsItsConnection), reports.startWaiting(keepsItsConnection));
      Task<Boolean> waiter = reports.startWaiting(timed);
      Brand.timeOutAfter(reports.pool, 4000);
      reports.queues.engine().maintain(System.nanoTime());
      reports.freeQueue();

      assertThat(waiter.failure())
          .isInstanceOf(SQLTransientConnectionException.class)
          .hasMessageContainingAll("the pool's timeout", "pooled connections (2 of 2 in use)");
      done.release(2);
      holders.forEach(Task::result);
    }
  }

  @Test
  void aWriteWithASubqueryRanksAsNormalOnceItHasWaitedForAWhile() throws Exception {
    try (Rig rig = new Rig(H2, Way.URL, "queue.pg_default.active_statements=1")) {
      rig.database.execute("create sequence turns", "create table t(n int)");
      Rig.Gate gate = rig.gate();
      rig.submit(gate.sql);
      Task<String> write = rig.submit("insert into t " + TURN);
      Task<String> read = rig.submit(TURN);
      long since = System.nanoTime();
      Task.until("it had aged", () -> System.nanoTime() - since > 3_500_000_000L);
      gate.open();
      assertThat(List.of(write.result(), read.result())).containsExactly("1", "2");
    }
  }

  @Test
  void aJtaTransactionGetsItsOwnConnectionAgainThoughOthersWait() throws Exception {
    try (Reports reports = new Reports(H2, url -> Jta.pool(url, 1))) {
      List<Task<String>> others = new ArrayList<>();
      Jta.inTransaction(
          () -> {
            reports.source.getConnection().close();
            others.add(reports.start(connection -> query(connection, LOOKUP)));
            others.add(reports.start(connection -> query(connection, LOOKUP)));
            Task.until("one waited in line", () -> reports.queues.engine().pendingCheckouts() == 1);
            try (Connection again = reports.source.getConnection()) {
              return query(again, "insert into t values (2)");
            }
          });
      assertThat(others).extracting(Task::result).containsOnly("2");
    }
  }

  @Test
  void aPoolWhoseTimeoutIsUnknownGetsToSeeTheCaller() throws Exception {
    JdbcConnectionPool pool = JdbcConnectionPool.create("jdbc:h2:mem:", "", "");
    pool.setMaxConnections(1);
    pool.setLoginTimeout(1);
    try (Rig rig =
        new Rig(H2, Way.URL, LIMIT, "pool_size=1", "queue.pg_default.queue_timeout=50ms")) {
      SluiceDataSource source = SluiceDataSource.wrap(pool, rig.settings);
      try (Connection holder = source.getConnection()) {
        assertThat(Task.start(source::getConnection).failure()).hasMessage("Login timeout");
      }
    } finally {
      pool.dispose();
    }
  }

  @Test
  void aTimeoutInTheLineCountsAsARefusal() throws Exception {
    try (Rig rig = timingOut(250, rig(H2, LIMIT));
        Connection holder = rig.connect()) {
      assertThat(Task.start(rig::connect).failure()).isInstanceOf(Refusal.class);
      assertThat(Sluice.execute(rig.settings.toString(), "show resource queues"))
          .anyMatch(row -> row.get("queue").equals("pg_default") && row.get("refused").equals(1L));
    }
  }
}
