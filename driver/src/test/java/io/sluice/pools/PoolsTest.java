package io.sluice.pools;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.POSTGRESQL;
import static io.sluice.testing.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.SluiceDataSource;
import io.sluice.api.Refusal;
import io.sluice.api.Refusal.Reason;
import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.engine.Engine;
import io.sluice.pools.Pooled.Place;
import io.sluice.testing.Logged;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What Sluice and each of the pools make of one another. */
class PoolsTest {
  private static final String LOOKUP = "select count(*) from information_schema.schemata";

  /** With a limit, callers wait for the pool in Sluice. */
  private static final String LIMIT = "queue.reports.active_statements=1";

  static Stream<Arguments> withASluiceUrl() {
    return Pooled.cases(Place.URL, Place.BOTH);
  }

  static Stream<Arguments> eitherWay() {
    return Pooled.cases(Place.URL, Place.WRAPPER);
  }

  @ParameterizedTest
  @EnumSource
  void theWrapperFindsThePoolsSizeAndTimeout(Brand brand) throws Exception {
    try (Pooled pooled = new Pooled(H2, brand, Place.WRAPPER, 2, LIMIT)) {
      Brand.timeOutAfter(pooled.pool, 400);
      Task.until("the pool had started", () -> works(pooled));
      try (Connection first = pooled.connect();
          Connection second = pooled.connect()) {
        query(first, LOOKUP);
        query(second, LOOKUP);
        assertThatThrownBy(() -> pooled.query(LOOKUP))
            .isInstanceOf(SQLTransientConnectionException.class)
            .isInstanceOf(Refusal.class)
            .hasMessageContainingAll("the pool's timeout", "pooled connections (2 of 2 in use)");
      }
    }
  }

  @Test
  void aDbcpThatLetsNobodyWaitStillDoesNot() throws Exception {
    try (Pooled pooled = new Pooled(H2, Brand.DBCP, Place.WRAPPER, 1, LIMIT)) {
      Brand.timeOutAfter(pooled.pool, 0);
      try (Connection only = pooled.connect()) {
        query(only, LOOKUP);
        assertThatThrownBy(() -> pooled.query(LOOKUP)).hasMessageContaining("the pool's timeout");
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void thePoolIsFoundInsideAnotherDataSource(Brand brand) throws Exception {
    try (Pooled pooled = new Pooled(H2, brand, Place.WRAPPER, 3)) {
      DataSource traced = Reports.Tracing.around(pooled.pool);
      try (Connection connection =
          SluiceDataSource.wrap(traced, pooled.rig.settings).getConnection()) {
        query(connection, LOOKUP);
        assertThat(pooled.poolLimits()).extracting(Limit::configuredCapacity).containsExactly(3L);
      }
    }
  }

  @Test
  void poolSizeOverridesWhatThePoolSays() throws Exception {
    try (Pooled pooled = new Pooled(H2, Brand.HIKARI, Place.WRAPPER, 5, "pool_size=3")) {
      pooled.query(LOOKUP);
      assertThat(pooled.poolLimits()).extracting(Limit::configuredCapacity).containsExactly(3L);
    }
  }

  @ParameterizedTest
  @MethodSource("eitherWay")
  void noRefusalCostsAConnection(Brand brand, Place place) throws Exception {
    try (Pooled pooled =
        new Pooled(
            POSTGRESQL,
            brand,
            place,
            1,
            "queue.full.active_statements=1",
            "queue.full.max_queued=0",
            "queue.slow.active_statements=1",
            "queue.slow.queue_timeout=10ms",
            "queue.busy.active_statements=1",
            "queue.timed.active_statements=1",
            "queue.timed.statement_timeout=20ms",
            "queue.cheap.max_cost=0.01",
            "rule.no.sql_like=%forbidden%",
            "rule.no.reject=no")) {
      Rig.Gate gate = pooled.rig.gate();
      for (String queue : List.of("full", "slow", "busy")) {
        try (var scope = Workload.current().withQueue(queue).open()) {
          pooled.rig.submit(gate.sql);
        }
      }
      String backend = pooled.query("select pg_backend_pid()");
      Set<Reason> reasons = EnumSet.noneOf(Reason.class);
      for (String queue : List.of("full", "slow", "timed", "cheap")) {
        try (var scope = Workload.current().withQueue(queue).open()) {
          reasons.add(reason(catchThrowable(() -> pooled.query(gate.sql))));
        }
      }
      reasons.add(reason(catchThrowable(() -> pooled.query("select * from forbidden"))));
      try (Connection connection = pooled.connect();
          Statement statement = connection.createStatement()) {
        Workload busy = Workload.current().withQueue("busy");
        Task<Boolean> waiter = Task.start(busy.wrap(() -> statement.execute(LOOKUP)));
        pooled.rig.awaitWaiting(1);
        statement.cancel();
        reasons.add(reason(waiter.failure()));
      }
      try (Connection connection = pooled.connect();
          var scope = Workload.current().withTimeout(Duration.ofMillis(20)).open()) {
        reasons.add(reason(catchThrowable(() -> query(connection, gate.sql))));
      }
      assertThatThrownBy(() -> pooled.query("/*+ query_priority=99 */ " + LOOKUP))
          .isInstanceOf(SQLDataException.class);

      // Pools see a quarantine as they see any rule.
      assertThat(reasons).isEqualTo(EnumSet.complementOf(EnumSet.of(Reason.QUARANTINE)));
      assertThat(pooled.query("select pg_backend_pid()")).isEqualTo(backend);
    }
  }

  private static Reason reason(Throwable thrown) {
    return Refusal.find(thrown).orElseThrow(() -> new AssertionError(thrown)).reason();
  }

  @ParameterizedTest
  @EnumSource(names = {"DBCP", "TOMCAT", "C3P0"})
  void aConnectionThatThePoolReclaimsFreesItsPlace(Brand brand) throws Exception {
    try (Pooled pooled = new Pooled(POSTGRESQL, brand, Place.WRAPPER, 1)) {
      Brand.reclaimAfterASecond(pooled.pool);
      Task.until("the pool had started", () -> works(pooled));
      try (Connection abandoned = pooled.connect()) {
        query(abandoned, LOOKUP);
        Limit limit = pooled.poolLimits().get(0);
        Task.until("its place was free", () -> limit.used() == 0);
        Task.until("another could borrow", () -> works(pooled));
      }
    }
  }

  @Test
  void aDbcpThatReclaimsOnlyWhenAskedIsAsked() throws Exception {
    try (Pooled pooled = new Pooled(H2, Brand.DBCP, Place.WRAPPER, 1)) {
      BasicDataSource dbcp = (BasicDataSource) pooled.pool;
      dbcp.setRemoveAbandonedOnBorrow(true);
      dbcp.setRemoveAbandonedTimeout(Duration.ofMillis(50));
      Brand.timeOutAfter(dbcp, 10);
      try (Connection abandoned = pooled.connect()) {
        query(abandoned, LOOKUP);
        Task.until("another could borrow", () -> works(pooled));
      }
    }
  }

  /** On a loaded machine, a pool's short time limits can strike anyone. */
  private static boolean works(Pooled pooled) {
    try {
      return pooled.query(LOOKUP) != null;
    } catch (SQLException e) {
      return false;
    }
  }

  /** c3p0 cannot say that it is open, so Sluice stops looking after it when it is idle. */
  @Test
  void twoWrappersOfOnePoolShareItsLimitEvenAfterItWasIdle() throws Exception {
    try (Pooled pooled = new Pooled(H2, Brand.C3P0, Place.WRAPPER, 2)) {
      pooled.query(LOOKUP);
      Task.until("it was idle", () -> pooled.poolLimits().isEmpty());
      try (Connection second =
              SluiceDataSource.wrap(pooled.pool, pooled.rig.settings).getConnection();
          Connection first = pooled.connect()) {
        assertThat(pooled.poolLimits()).singleElement().extracting(Limit::used).isEqualTo(2L);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void closingTheWrapperClosesThePoolAndEndsItsWatch(Brand brand) throws Exception {
    try (Pooled pooled = new Pooled(H2, brand, Place.WRAPPER, 1)) {
      Engine engine = pooled.rig.engine();
      pooled.query(LOOKUP);
      ((SluiceDataSource) pooled.source).close();
      engine.maintain(System.nanoTime());
      assertThat(pooled.poolLimits()).isEmpty();
      Task.until(
          "only the asker was connected",
          () ->
              pooled.rig.database.queryLong("select count(*) from information_schema.sessions")
                  == 1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aSettingsFileDeletedAfterThePoolClosedIsMissedOnlyByALaterConnection(Place place)
      throws Exception {
    try (Pooled pooled = new Pooled(H2, Brand.HIKARI, place, 1);
        Logged logged = new Logged()) {
      String file = pooled.rig.settings.toString();
      Engine engine = pooled.rig.engine();
      pooled.query(LOOKUP);
      ((AutoCloseable) pooled.pool).close();
      Files.delete(pooled.rig.settings);
      for (int poll = 0; poll < 3; poll++) {
        engine.maintain(System.nanoTime());
      }
      assertThat(logged.linesWith(file)).isEmpty();

      try (Connection later = pooled.rig.connect()) {
        Task.until("it was missed", () -> !logged.linesWith(file).isEmpty());
      }
    }
  }

  @ParameterizedTest
  @MethodSource("withASluiceUrl")
  void thePoolsOwnSqlNeitherWaitsNorIsRejected(Brand brand, Place place) throws Exception {
    Pooled.Maker maker =
        url -> brand.createWithOwnSql(url, "select set(@zone, 'eu')", "select readonly()");
    for (String obstacle :
        List.of(
            "queue.pg_default.max_queued=0", "rule.no.sql_like=%readonly%\nrule.no.reject=no")) {
      try (Pooled pooled =
          new Pooled(
              H2,
              maker,
              place,
              "queue.pg_default.active_statements=1",
              "queue.pg_default.queue_timeout=1ms",
              obstacle)) {
        pooled.rig.submit(pooled.rig.gate().sql);
        String first = unqueued(pooled, "select concat(@zone, session_id())");
        long since = System.nanoTime();
        Task.until(
            "HikariCP would test it",
            () -> brand != Brand.HIKARI || System.nanoTime() - since > 600_000_000);
        assertThat(unqueued(pooled, "select concat(@zone, session_id())"))
            .isEqualTo(first)
            .startsWith("eu");
      }
    }
  }

  /** The checkout, and so the pool's test, is outside the scope. */
  private static String unqueued(Pooled pooled, String sql) throws SQLException {
    try (Connection connection = pooled.connect();
        var scope = Workload.unmanaged().open()) {
      return query(connection, sql);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anEvictedConnectionReachesNoOtherBorrowerAndFreesItsPlace(Brand brand) throws Exception {
    try (Pooled pooled = new Pooled(POSTGRESQL, brand, Place.WRAPPER, 1, LIMIT)) {
      Connection spoilt = pooled.connect();
      query(spoilt, "set search_path = spoilt");
      SluiceDataSource.evict(spoilt);
      assertThat(spoilt.isClosed()).isTrue();
      assertThat(pooled.query("show search_path")).doesNotContain("spoilt");
      spoilt.close();
      assertThatThrownBy(() -> SluiceDataSource.evict(spoilt)).hasMessageContaining("closed");
    }
  }
}
