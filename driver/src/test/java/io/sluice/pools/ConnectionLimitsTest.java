package io.sluice.pools;

import static io.sluice.servers.Server.H2;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.DriverDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.api.Refusal;
import io.sluice.api.Refusal.Reason;
import io.sluice.api.Statistics;
import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.engine.Engine;
import io.sluice.pools.Pooled.Place;
import io.sluice.testing.Logged;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.managed.BasicManagedDataSource;
import org.apache.geronimo.transaction.manager.TransactionManagerImpl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The limits on held connections, above a pool of ten. */
class ConnectionLimitsTest {
  private static final String LOOKUP = "select count(*) from t";
  private static final String REPORT = "select n from t group by n";
  private static final Workload BATCH = Workload.current().withQueue("batch");
  private static final String[] BY_RULE = {"rule.r.sql_like=%group by%", "rule.r.queue=batch"};

  private static Pooled pooled(String... settings) throws Exception {
    return pooled(url -> Brand.HIKARI.create(url, 10), settings);
  }

  private static Pooled pooled(Pooled.Maker maker, String... settings) throws Exception {
    Pooled pooled = new Pooled(H2, maker, Place.WRAPPER, with(settings, "deadlock_timeout=60m"));
    pooled.rig.database.execute("create table t(n int)", "insert into t values (7)");
    return pooled;
  }

  private static String[] with(String[] settings, String... more) {
    return Stream.concat(Stream.of(settings), Stream.of(more)).toArray(String[]::new);
  }

  private static void assertRefused(Throwable failure, Reason reason, String message) {
    assertThat(failure)
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.reason()).isEqualTo(reason));
  }

  private static Statistics.Observed observed(Pooled pooled, String queue) {
    return pooled.rig.engine().statistics().queue(queue).orElseThrow().observed();
  }

  @ParameterizedTest
  @EnumSource
  void aCheckoutOverTheLimitWaitsWithNoConnectionUntilOneIsClosed(Brand brand) throws Exception {
    try (Pooled pooled = pooled(url -> brand.create(url, 10), "queue.batch.max_connections=2")) {
      Borrower first = pooled.borrow(BATCH).admitted();
      pooled.borrow(BATCH).admitted();
      Borrower low = pooled.borrow(BATCH.withPriority(1));
      Borrower high = pooled.borrow(BATCH.withPriority(30));
      Task.until("two were lent", () -> Brand.lent(pooled.pool) == 2); // c3p0 counts late.
      assertThat(pooled.query(LOOKUP)).isEqualTo("1");
      assertThat(pooled.admin("SHOW QUEUE ACTIVITY"))
          .hasSize(2)
          .allSatisfy(
              row ->
                  assertThat(row)
                      .containsEntry("sql", "getConnection")
                      .containsEntry("waiting_for", "max_connections"));

      first.close();
      assertThat(high.query(LOOKUP)).isEqualTo("1");
      assertThat(low.isWaiting()).isTrue();
    }
  }

  @Test
  void theLimitHoldsOnADataSourceThatIsNoKnownPoolAndForItsFirstCallers() throws Exception {
    Pooled.Maker plain = url -> new DriverDataSource(url, null, new Properties(), null, null);
    try (Pooled pooled = pooled(plain, "queue.batch.max_connections=1")) {
      DataSource second =
          SluiceDataSource.wrap(plain.make(pooled.rig.database.url()), pooled.rig.settings);
      Borrower holder = pooled.borrow(BATCH).admitted();
      Task<Boolean> waiter =
          Task.start(
              () -> {
                try (var scope = BATCH.open();
                    Connection connection = second.getConnection()) {
                  return connection.isValid(1);
                }
              });
      Task.until("it waited", () -> pooled.rig.engine().pendingCheckouts() == 1);
      holder.close();
      assertThat(waiter.result()).isTrue();
    }
  }

  @Test
  void theWaitEndsAtQueueTimeoutAndNotAtThePools() throws Exception {
    try (Pooled pooled =
        pooled("queue.batch.max_connections=1", "queue.batch.queue_timeout=400ms")) {
      Brand.timeOutAfter(pooled.pool, 250);
      pooled.borrow(BATCH).admitted();
      assertRefused(
          pooled.borrow(BATCH).refusal(),
          Reason.QUEUE_TIMEOUT,
          "for max_connections (1 of 1 in use)");
      assertThat(pooled.rig.engine().statistics().queue("batch").orElseThrow().refused())
          .containsEntry("queue_timeout", 1L);
    }
  }

  @Test
  void waitingCheckoutsFillMaxQueuedButHaveNoHoldersStatementRefused() throws Exception {
    try (Pooled pooled =
        pooled(
            "queue.batch.max_connections=2",
            "queue.batch.active_statements=1",
            "queue.batch.max_queued=1")) {
      Rig.Gate gate = pooled.rig.gate();
      var unused = pooled.borrow(BATCH).submit(gate.sql);
      pooled.rig.awaitRunning("batch", 1);
      Borrower second = pooled.borrow(BATCH).admitted();
      assertThat(pooled.borrow(BATCH).isWaiting()).isTrue();
      assertRefused(
          pooled.borrow(BATCH).refusal(), Reason.FULL, "no room in max_queued (1 of 1 waiting)");

      Future<String> lookup = second.submit(LOOKUP);
      pooled.rig.awaitWaiting(1);
      assertThat(pooled.connections("batch"))
          .as("it keeps its place without its connection")
          .isEqualTo(2);
      gate.open();
      assertThat(Borrower.result(lookup)).isEqualTo("1");
    }
  }

  @Test
  void aTenantHoldsItsConnectionsAndWaitersAtMost() throws Exception {
    try (Pooled pooled =
        pooled(
            "queue.pg_default.tenant_max_connections=1", "queue.pg_default.tenant_max_queued=1")) {
      Workload noisy = Workload.current().withTenant("noisy");
      Borrower first = pooled.borrow(noisy).admitted();
      Borrower second = pooled.borrow(noisy);
      assertRefused(
          pooled.borrow(noisy).refusal(),
          Reason.FULL,
          "for tenant_max_connections (1 of 1 in use), with no room in tenant_max_queued");
      pooled.borrow(Workload.current().withTenant("quiet")).admitted();
      pooled.borrow().admitted();
      pooled.borrow().admitted();
      assertThat(second.isWaiting()).isTrue();
      first.close();
      second.admitted();
    }
  }

  @Test
  void aTenantsWaitingStatementsCannotFillTheQueue() throws Exception {
    try (Rig rig =
        new Rig(
            H2,
            Way.URL,
            "queue.pg_default.active_statements=1",
            "queue.pg_default.tenant_max_queued=1")) {
      Rig.Gate gate = rig.gate();
      rig.submit(gate.sql);
      for (String tenant : List.of("noisy", "quiet")) {
        try (var scope = Workload.current().withTenant(tenant).open()) {
          assertThat(rig.submit(gate.sql).isDone()).isFalse();
          assertRefused(
              rig.submit(gate.sql).failure(), Reason.FULL, "tenant_max_queued (1 of 1 waiting)");
        }
      }
    }
  }

  @Test
  void aStatementTakesItsConnectionToItsQueueAndWaitsWithoutItIfThatIsFull() throws Exception {
    try (Pooled pooled =
        pooled(
            with(BY_RULE, "queue.batch.max_connections=1", "queue.pg_default.max_connections=5"))) {
      Borrower first = pooled.borrow();
      first.query(REPORT);
      first.query(LOOKUP);
      assertThat(List.of(pooled.connections("batch"), pooled.connections("pg_default")))
          .containsExactly(1L, 0L);

      Borrower second = pooled.borrow();
      second.query(LOOKUP);
      Future<String> report = second.submit(REPORT);
      pooled.rig.awaitWaiting(1);
      assertThat(Brand.lent(pooled.pool)).isOne();
      assertThat(pooled.connections("pg_default")).isZero();

      first.close();
      assertThat(Borrower.result(report)).isEqualTo("7");
      assertThat(pooled.connections("batch")).isOne();
    }
  }

  @Test
  void aRetryAfterARefusalDoesNotSlipIntoTheQueue() throws Exception {
    try (Pooled pooled =
        pooled(with(BY_RULE, "queue.batch.max_connections=1", "queue.batch.max_queued=0"))) {
      pooled.borrow(BATCH).admitted();
      Borrower retrier = pooled.borrow();
      for (int i = 0; i < 2; i++) {
        assertRefused(Borrower.failure(retrier.submit(REPORT)), Reason.FULL, "max_connections");
      }
      assertThat(retrier.query(LOOKUP)).isEqualTo("1");
      assertThat(pooled.connections("batch")).isOne();
    }
  }

  @Test
  void aPinnedConnectionAndAThreadsSecondOnePassTheLimitAndAreCounted() throws Exception {
    try (Pooled pooled = pooled(with(BY_RULE, "queue.batch.max_connections=1"))) {
      Borrower holder = pooled.borrow(BATCH);
      assertThat(pooled.borrow().begin(LOOKUP).query(REPORT)).isEqualTo("7");
      assertThat(pooled.connections("batch")).isEqualTo(2);
      long withInner =
          holder.call(
              outer -> {
                try (Connection inner = pooled.connect()) {
                  return pooled.connections("batch");
                }
              });
      assertThat(withInner).isEqualTo(3);
    }
  }

  @Test
  void slowQueuesTogetherLeaveTheReserveToTheRest() throws Exception {
    try (Pooled pooled =
        pooled(
            with(
                BY_RULE,
                "queue.batch.active_statements=5",
                "queue.exports.active_statements=1",
                "queue.busy.active_statements=6"))) {
      List<Borrower> slow = new ArrayList<>();
      for (int i = 0; i < 8; i++) {
        slow.add(pooled.borrow(i % 2 == 0 ? BATCH : BATCH.withQueue("exports")).admitted());
      }
      Borrower ninth = pooled.borrow(BATCH);
      Future<String> routed = pooled.borrow().submit(REPORT);
      pooled.rig.awaitWaiting(1);
      assertThat(pooled.admin("SHOW QUEUE ACTIVITY"))
          .extracting(row -> row.get("waiting_for"))
          .containsExactly("pool_reserve", "pool_reserve");
      assertThat(Brand.lent(pooled.pool)).isEqualTo(8);
      for (Workload passes :
          List.of(
              Workload.current(),
              BATCH.withQueue("busy"),
              Workload.unmanaged().withQueue("batch"))) {
        pooled.borrow(passes).admitted().closeAndWait();
      }

      slow.get(0).close();
      slow.get(1).close();
      ninth.admitted();
      assertThat(Borrower.result(routed)).isEqualTo("7");
      assertThat(Brand.lent(pooled.pool)).isEqualTo(8);
    }
  }

  @Test
  void theConnectionThatIsKeptForWaitersComesOutOfTheSlowQueuesPart() throws Exception {
    try (Pooled pooled =
        pooled(
            url -> Brand.HIKARI.create(url, 5), with(BY_RULE, "queue.batch.active_statements=1"))) {
      List<Borrower> slow =
          Stream.generate(() -> pooled.borrow(BATCH).admitted()).limit(3).toList();
      Rig.Gate gate = pooled.rig.gate();
      var unused = slow.get(0).submit(gate.sql);
      pooled.rig.awaitRunning("batch", 1);
      Future<String> routed = pooled.borrow().submit(REPORT);
      Task.until(
          "it waited with no connection",
          () ->
              pooled.rig.waiting() == 1
                  && Brand.lent(pooled.pool) == 3
                  && pooled.rig.engine().limits().stream()
                      .anyMatch(limit -> limit.reach() == Limit.Reach.POOL && limit.used() == 3));

      Borrower fourth = pooled.borrow(BATCH);
      pooled.borrow().admitted();
      gate.open();
      assertThat(Borrower.result(routed)).isEqualTo("7");
      assertThat(fourth.isWaiting()).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({"0, 10", "7, 3", "50, 1"})
  void theReserveCanBeSet(int reserve, int left) throws Exception {
    try (Pooled pooled = pooled("queue.batch.active_statements=1", "pool_reserve=" + reserve)) {
      for (int i = 0; i < left; i++) {
        pooled.borrow(BATCH).admitted();
      }
      assertThat(pooled.borrow(BATCH).isWaiting()).isTrue();
    }
  }

  @Test
  void poolMaxQueuedRefusesFurtherCallersButNotAThreadsSecondCheckout() throws Exception {
    try (Pooled pooled = pooled(url -> Brand.HIKARI.create(url, 2), "pool_max_queued=1")) {
      Borrower first = pooled.borrow().admitted();
      Borrower second = pooled.borrow().admitted();
      assertThat(pooled.borrow().isWaiting()).isTrue();
      assertRefused(
          pooled.borrow().refusal(), Reason.FULL, "no room in pool_max_queued (1 of 1 waiting)");

      Future<String> nested = first.start(outer -> pooled.query(LOOKUP));
      Task.until("it waited", () -> pooled.rig.engine().pendingCheckouts() == 2);
      second.close();
      assertThat(Borrower.result(nested)).isEqualTo("1");
    }
  }

  @Test
  void itAlsoBindsAboveAPoolInsideAnotherDataSource() throws Exception {
    try (HikariDataSource inner = new HikariDataSource();
        Rig rig = new Rig(H2, Way.URL, "pool_max_queued=0")) {
      inner.setJdbcUrl(rig.database.url());
      inner.setMaximumPoolSize(1);
      inner.setConnectionTimeout(1000);
      DataSource source = SluiceDataSource.wrap(Reports.Tracing.around(inner), rig.settings);
      try (Connection held = source.getConnection()) {
        assertRefused(Task.start(source::getConnection).failure(), Reason.FULL, "pool_max_queued");
      }
    }
  }

  @Test
  void aLimitThatIsSetBySqlCountsWhatIsHeldAndRaisingItAdmitsWaiters() throws Exception {
    try (Pooled pooled = pooled("queue.batch.active_statements=9")) {
      Borrower first = pooled.borrow(BATCH).admitted();
      pooled.borrow(BATCH).admitted();
      pooled.admin(
          "ALTER RESOURCE QUEUE batch WITH (MAX_CONNECTIONS=1) WITHOUT (ACTIVE_STATEMENTS)");
      Borrower waiter = pooled.borrow(BATCH);
      first.closeAndWait();
      assertThat(waiter.isWaiting()).isTrue();
      assertThat(pooled.admin("SHOW RESOURCE QUEUES").get(0))
          .containsEntry("connections", 1L)
          .containsEntry("max_connections", 1L)
          .containsEntry("waiting", 1L);

      pooled.admin("SET GLOBAL sluice.queue.batch.max_connections = 2");
      waiter.admitted();
      pooled.admin(
          "CREATE RESOURCE QUEUE other WITH (TENANT_MAX_CONNECTIONS=1, TENANT_MAX_QUEUED=0, TRANSACTION_TIMEOUT='1h', IDLE_IN_TRANSACTION_TIMEOUT=5m)");
      Workload tenant = BATCH.withQueue("other").withTenant("a");
      pooled.borrow(tenant).admitted();
      assertRefused(pooled.borrow(tenant).refusal(), Reason.FULL, "tenant_max_queued");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "queue.batch.max_connections=2, queue.batch.max_queued=1, 1, 2",
    "queue.batch.tenant_max_connections=1, queue.batch.tenant_max_queued=2, 2, 2",
    "queue.batch.max_connections=2, queue.batch.tenant_max_queued=2, 2, 1",
    "queue.batch.active_statements=1, pool_reserve=7, 2, 0"
  })
  void observeModePredictsTheWaitsAndRefusalsOfEnforcing(
      String limit, String more, long waits, long refusals) throws Exception {
    Workload tenant = BATCH.withTenant("a");
    try (Pooled pooled = pooled(limit, more)) {
      List<Borrower> five = Stream.generate(() -> pooled.borrow(tenant)).limit(5).toList();
      assertThat(five).filteredOn(Borrower::isWaiting).hasSize((int) waits);
      assertThat(pooled.rig.engine().statistics().queue("batch").orElseThrow().refused())
          .containsEntry("full", refusals);
    }
    try (Pooled pooled = pooled(limit, more, "mode=observe")) {
      for (int i = 0; i < 5; i++) {
        pooled.borrow(tenant).admitted();
      }
      assertThat(observed(pooled, "batch").wouldWait()).isEqualTo(waits);
      assertThat(observed(pooled, "batch").wouldRefuse()).containsEntry("full", refusals);
      assertThat(observed(pooled, "batch").statements()).isZero();
    }
  }

  @Test
  void observeModeCountsWhatPoolMaxQueuedWouldRefuse() throws Exception {
    try (Pooled pooled =
        pooled(url -> Brand.HIKARI.create(url, 1), "pool_max_queued=0", "mode=observe")) {
      Borrower holder = pooled.borrow().admitted();
      Task<String> waiter = Task.start(() -> pooled.query(LOOKUP));
      Task.until(
          "it was counted", () -> observed(pooled, "pg_default").wouldRefuse().get("full") == 1);
      holder.close();
      assertThat(waiter.result()).isEqualTo("1");
    }
  }

  @Test
  void aTransactionIsAdmittedOnce() throws Exception {
    try (Pooled pooled = pooled("queue.batch.active_statements=1", "queue.batch.max_queued=1")) {
      Borrower transaction = pooled.borrow(BATCH).begin(LOOKUP);
      Rig.Gate first = pooled.rig.gate();
      Rig.Gate never = pooled.rig.gate();
      try (var scope = BATCH.withPriority(39).open()) {
        pooled.rig.submit(first.sql);
        pooled.rig.submit(never.sql);
      }
      Future<String> second = transaction.submit(REPORT);
      pooled.rig.awaitWaiting(2);
      first.open();
      assertThat(Borrower.result(second)).isEqualTo("7");

      transaction.call(
          own -> {
            own.commit();
            return null;
          });
      pooled.rig.awaitWaiting(0);
      try (var scope = BATCH.open()) {
        pooled.rig.submit(never.sql);
      }
      assertRefused(Borrower.failure(transaction.submit(LOOKUP)), Reason.FULL, "max_queued");
    }
  }

  @Test
  void underJtaAConnectionCountsAndItsThreadHoldsItUntilTheTransactionEnds() throws Exception {
    try (Pooled pooled = pooled(url -> Jta.pool(url, 10), "queue.pg_default.max_connections=1")) {
      Borrower waiter =
          Jta.inTransaction(
              () -> {
                pooled.query("insert into t values (8)");
                Borrower other = pooled.borrow();
                assertThat(other.isWaiting()).isTrue();
                try (Connection again = pooled.connect()) {
                  assertThat(Rig.query(again, LOOKUP)).isEqualTo("2");
                  assertThat(pooled.connections("pg_default")).isOne();
                }
                assertThat(pooled.admin("SHOW QUEUE CONNECTIONS"))
                    .singleElement()
                    .satisfies(
                        row -> assertThat(row).containsEntry("state", "idle in transaction"));
                assertThat(other.isWaiting()).isTrue();
                return other;
              });
      assertThat(waiter.query(LOOKUP)).isEqualTo("2");
    }
  }

  @Test
  void aJtaPoolThatHidesTheEndOfATransactionGetsAWarningAndNoLimit() throws Exception {
    Pooled.Maker managed =
        url -> {
          var pool = new BasicManagedDataSource();
          pool.setUrl(url);
          pool.setTransactionManager(assertDoesNotThrow(() -> new TransactionManagerImpl()));
          return pool;
        };
    try (Logged logged = new Logged();
        Pooled pooled = pooled(managed, "queue.pg_default.max_connections=1")) {
      pooled.borrow().admitted();
      pooled.borrow().admitted();
      Task.until(
          "it warned",
          () -> !logged.linesWith("queue.pg_default.max_connections does not apply").isEmpty());
    }
  }

  @Test
  void byUrlAWarningSaysThatTheLimitNeedsTheWrapper() throws Exception {
    try (Logged logged = new Logged();
        Rig rig = new Rig(H2, Way.URL, "queue.pg_default.max_connections=1");
        Connection first = rig.connect();
        Connection second = rig.connect()) {
      Task.until(
          "it warned",
          () ->
              !logged
                  .linesWith("queue.pg_default.max_connections needs a SluiceDataSource")
                  .isEmpty());
    }
  }

  @ParameterizedTest
  @EnumSource
  void aConnectionThatIsNeverClosedDoesNotKeepTheThreadsAliveOnceItsPoolIs(Brand brand)
      throws Exception {
    try (Pooled pooled =
        pooled(url -> brand.create(url, 2), "queue.pg_default.max_connections=1")) {
      Connection dropped = pooled.connect();
      Rig.query(dropped, LOOKUP);
      Engine engine = pooled.rig.engine();
      SluiceDataSource.wrap(pooled.source).close();
      Task.until(
          "it was let go",
          () ->
              engine.heldConnections().isEmpty()
                  && pooled.connections("pg_default") == 0
                  && pooled.poolLimits().isEmpty());
    }
  }
}
