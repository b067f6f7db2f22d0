package io.sluice.pools;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.MYSQL;
import static io.sluice.servers.Server.POSTGRESQL;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.zaxxer.hikari.HikariDataSource;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration.ConnectionValidator;
import io.sluice.Sluice;
import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.internal.engine.Engine;
import io.sluice.pools.Pooled.Place;
import io.sluice.servers.OtherProduct;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.io.ByteArrayInputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Connections that Sluice ends. A test sets its limit only once the transaction is as it wants it.
 */
class TransactionTimeoutTest {
  private static final String INSERT = "insert into t values (1)";
  private static final String IDLE = "idle_in_transaction_timeout";
  private static final String WHOLE = "transaction_timeout";

  private static Pooled pooled(Server server, Brand brand, Place place, String... settings)
      throws Exception {
    Pooled pooled =
        new Pooled(server, brand, place, 1, settings.length == 0 ? new String[] {"#"} : settings);
    pooled.rig.database.execute("create table t(n int primary key)");
    return pooled;
  }

  private static void expire(Pooled pooled, String key) throws SQLException {
    pooled.admin("SET GLOBAL sluice.queue.pg_default." + key + " = 1ms");
    Task.until(
        "it expired",
        () ->
            pooled
                    .rig
                    .engine()
                    .statistics()
                    .queue("pg_default")
                    .orElseThrow()
                    .refused()
                    .get("statement_timeout")
                == 1);
    pooled.admin("SET GLOBAL sluice.queue.pg_default." + key + " = -1");
  }

  private static void assertSaysWhy(ThrowingCallable call, String key) {
    assertThatThrownBy(call)
        .hasMessageContaining("outran " + key)
        .hasFieldOrPropertyWithValue("SQLState", "08003")
        .isInstanceOfSatisfying(Refusal.class, refusal -> assertThat(refusal.started()).isTrue());
  }

  static Stream<Arguments> serversAndPools() {
    return Stream.concat(
        Stream.of(Brand.values())
            .flatMap(brand -> Stream.of(H2, POSTGRESQL).map(server -> Arguments.of(server, brand))),
        Stream.of(MARIADB, MYSQL).map(server -> Arguments.of(server, Brand.HIKARI)));
  }

  @ParameterizedTest
  @MethodSource("serversAndPools")
  void anIdleTransactionLosesItsWorkItsLocksAndItsPlaceAndCanNeverCommit(Server server, Brand brand)
      throws Exception {
    try (Pooled pooled = pooled(server, brand, Place.WRAPPER);
        Connection connection = pooled.connect()) {
      connection.setAutoCommit(false);
      PreparedStatement insert = connection.prepareStatement("insert into t values (?)");
      insert.setInt(1, 1);
      insert.executeUpdate();
      expire(pooled, IDLE);

      assertThat(Task.start(() -> pooled.query(INSERT)).result())
          .as("the next borrower")
          .isEqualTo("1");
      assertSaysWhy(connection::rollback, IDLE);
      assertSaysWhy(() -> insert.setInt(1, 2), IDLE);
      assertSaysWhy(() -> insert.setQueryTimeout(1), IDLE);
      assertSaysWhy(insert::executeUpdate, IDLE);
      assertSaysWhy(connection::createStatement, IDLE);
      connection.rollback();
      assertSaysWhy(connection::commit, IDLE);
      assertSaysWhy(() -> connection.setAutoCommit(true), IDLE);
      assertThat(connection.isClosed()).isTrue();
      assertThat(connection.isValid(1)).isFalse();
      insert.close();
    }
  }

  @ParameterizedTest
  @MethodSource("serversAndPools")
  void byUrlThePoolAboveDropsTheConnection(Server server, Brand brand) throws Exception {
    Pooled.Maker pool =
        url ->
            brand == Brand.AGROAL
                ? Brand.agroal(
                    url,
                    1,
                    own ->
                        own.validateOnBorrow(true)
                            .connectionValidator(ConnectionValidator.defaultValidator()))
                : brand.create(url, 1);
    try (Pooled pooled = new Pooled(server, pool, Place.URL, "#")) {
      pooled.rig.database.execute("create table t(n int)");
      Connection connection = pooled.connect();
      Statement statement = connection.createStatement();
      statement.execute("begin");
      statement.execute(INSERT);
      expire(pooled, WHOLE);
      assertThatThrownBy(() -> statement.execute("commit"))
          .hasStackTraceContaining("outran " + WHOLE);
      var unused =
          catchThrowable(connection::close); // Some pools report the broken connection once more.
      assertThat(pooled.query("select count(*) from t")).isEqualTo("0");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MARIADB, start transaction; insert into t values (1); COMMIT()",
    "MARIADB, set autocommit = 0; insert into t values (1); create table u(n int)",
    "POSTGRESQL, begin isolation level nonsense"
  })
  void aTransactionThatIsOverOrNeverBeganDoesNotExpire(Server server, String script)
      throws Exception {
    try (Pooled pooled =
            pooled(server, Brand.HIKARI, Place.WRAPPER, "queue.pg_default.transaction_timeout=5m");
        Connection connection = pooled.connect()) {
      for (String sql : script.split("; ", -1)) {
        if (sql.equals("COMMIT()")) {
          connection.commit();
        } else {
          assertThat(catchThrowable(() -> Rig.query(connection, sql)) != null)
              .isEqualTo(sql.contains("nonsense"));
        }
      }
      if (connection.getAutoCommit()) {
        Rig.query(connection, "select count(*) from t");
      }
      tickFor(pooled, ofHours(1), () -> {});
      assertThat(connection.isClosed()).isFalse();
    }
  }

  @Test
  void aUrlUnderTheWrapperTimesNothingItself() throws Exception {
    try (Pooled pooled =
        pooled(H2, Brand.HIKARI, Place.BOTH, "queue.pg_default.idle_in_transaction_timeout=5m")) {
      Borrower borrower = pooled.borrow().begin(INSERT);
      borrower.call(Connection::setSavepoint);
      Rig.Gate gate = pooled.rig.gate();
      Future<String> running = borrower.submit(gate.sql);
      Task.until("it ran", () -> pooled.rig.isRunning(1));
      tickFor(pooled, ofHours(1), () -> {});
      gate.open();
      Borrower.result(running);
      assertThat(borrower.query("select count(*) from t")).isEqualTo("1");
    }
  }

  @Test
  void aPoolsOwnSqlDoesNotStartItsBorrowersTime() throws Exception {
    Pooled.Maker manual =
        url -> {
          var pool =
              (HikariDataSource) Brand.HIKARI.createWithOwnSql(url, "set @a = 1", "select 1");
          pool.setAutoCommit(false);
          return pool;
        };
    try (Pooled pooled =
            new Pooled(H2, manual, Place.URL, "queue.pg_default.transaction_timeout=5m");
        Connection connection = pooled.connect()) {
      tickFor(pooled, ofHours(1), () -> {});
      assertThat(Rig.query(connection, "select 2")).isEqualTo("2");
      tickFor(pooled, ofHours(1), () -> {});
      assertSaysWhy(connection::commit, WHOLE);
    }
  }

  @Test
  void twoHandlesOfOneJtaTransactionDoNotEndEachOther() throws Exception {
    try (Pooled pooled =
        new Pooled(
            H2,
            url -> Jta.pool(url, 2),
            Place.WRAPPER,
            "queue.pg_default.idle_in_transaction_timeout=5m")) {
      pooled.rig.database.execute("create table t(n int)");
      Jta.inTransaction(
          () -> {
            try (Connection outer = pooled.connect()) {
              Rig.query(outer, INSERT);
              tickFor(pooled, ofMinutes(20), () -> pooled.query("select count(*) from t"));
              return Rig.query(outer, INSERT);
            }
          });
      assertThat(pooled.query("select count(*) from t")).isEqualTo("2");
    }
  }

  @Test
  void anUploadInsideASetterIsActivity() throws Exception {
    try (Pooled pooled =
            pooled(
                POSTGRESQL,
                Brand.HIKARI,
                Place.WRAPPER,
                "queue.pg_default.idle_in_transaction_timeout=5m");
        Connection connection = pooled.connect();
        PreparedStatement select = connection.prepareStatement("select ?")) {
      connection.setAutoCommit(false);
      Rig.query(connection, INSERT);
      select.setBlob(
          1,
          new ByteArrayInputStream(new byte[1]) {
            @Override
            public synchronized int read(byte[] into, int at, int length) {
              assertDoesNotThrow(() -> tickFor(pooled, ofHours(1), () -> {}));
              return super.read(into, at, length);
            }
          });
      connection.commit();
      assertThat(pooled.rig.database.queryLong("select count(*) from t")).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource(OtherProduct.class)
  void everyEmbeddedDatabaseRollsItBack(OtherProduct product) throws Exception {
    try (Rig rig = new Rig(product, Way.DATA_SOURCE, "#")) {
      rig.database.execute("create table t(n int)");
      try (Connection connection = rig.connect()) {
        connection.setAutoCommit(false);
        Rig.query(connection, INSERT);
        Sluice.execute(
            rig.engine().monitor().name(), "SET GLOBAL sluice.queue.pg_default." + IDLE + " = 1ms");
        Task.until(
            "it expired",
            () ->
                rig.engine()
                        .statistics()
                        .queue("pg_default")
                        .orElseThrow()
                        .refused()
                        .get("statement_timeout")
                    == 1);
        assertSaysWhy(connection::commit, IDLE);
      }
      assertThat(rig.query("select count(*) from t")).isEqualTo("0");
    }
  }

  @Test
  void aRunningStatementIsStoppedOnTheServer() throws Exception {
    try (Pooled pooled = pooled(POSTGRESQL, Brand.HIKARI, Place.WRAPPER)) {
      Rig.Gate gate = pooled.rig.gate();
      Future<String> running = pooled.borrow().begin(INSERT).submit(gate.sql);
      Task.until("it ran", () -> pooled.rig.isRunning(1));
      expire(pooled, WHOLE);
      assertThat(Borrower.failure(running)).hasMessageContaining("outran " + WHOLE);
      assertThat(pooled.query(INSERT)).as("its row lock has gone").isEqualTo("1");
    }
  }

  @Test
  void aCommitThatIsUnderWayIsLeftToFinish() throws Exception {
    try (Pooled pooled = pooled(POSTGRESQL, Brand.HIKARI, Place.WRAPPER)) {
      Rig.Gate gate = pooled.rig.gate();
      pooled.rig.database.execute(
          "create function slow() returns trigger language plpgsql as 'begin perform "
              + gate.call
              + "; return null; end'",
          "create constraint trigger slow after insert on t initially deferred for each row execute function slow()");
      Future<Object> commit =
          pooled
              .borrow()
              .begin(INSERT)
              .start(
                  own -> {
                    own.commit();
                    return "committed";
                  });
      Task.until(
          "the commit blocked",
          () ->
              pooled
                  .rig
                  .query(
                      "select count(*) from pg_stat_activity where wait_event = 'advisory' and datname = current_database()")
                  .equals("1"));
      pooled.admin(
          "ALTER RESOURCE QUEUE pg_default WITH (TRANSACTION_TIMEOUT=1ms, IDLE_IN_TRANSACTION_TIMEOUT=1ms)");
      tickFor(pooled, ofHours(1), () -> {});
      gate.open();
      assertThat(Borrower.result(commit)).isEqualTo("committed");
    }
  }

  /**
   * Ticks each minute, as the housekeeper would if so much time passed, with some activity between.
   */
  private static void tickFor(Pooled pooled, Duration time, Executable between) throws Exception {
    long now = System.nanoTime();
    for (long minute = 0; minute <= time.toMinutes(); minute++) {
      assertDoesNotThrow(between);
      pooled.rig.engine().tick(now + ofMinutes(minute).toNanos());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"buffered", "streamed", "same row"})
  void readingRowsIsActivity(String how) throws Exception {
    try (Pooled pooled = pooled(H2, Brand.HIKARI, Place.WRAPPER);
        Connection connection = pooled.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("set lazy_query_execution " + how.equals("streamed"));
      connection.setAutoCommit(false);
      ResultSet rows = statement.executeQuery("select x from system_range(1, 100000)");
      rows.next();
      Engine engine = pooled.rig.engine();
      long hour = ofHours(1).toNanos();
      // The real housekeeper ticks too, and may come first.
      Task.until(
          "it seemed idle for an hour",
          () -> {
            rows.next();
            engine.tick(System.nanoTime() - 2 * hour);
            engine.tick(System.nanoTime() - hour);
            return engine.heldConnections().get(0).idle() >= hour;
          });

      Object unused = how.equals("same row") ? rows.getInt(1) : rows.next();
      engine.tick(System.nanoTime());
      assertThat(engine.heldConnections().get(0).idle()).isLessThan(hour);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lob", "unwrapped", "neither"})
  void aTransactionThatCanWorkUnseenIsNeverIdle(String how) throws Exception {
    try (Pooled pooled =
            pooled(
                H2,
                Brand.HIKARI,
                Place.WRAPPER,
                "queue.pg_default.idle_in_transaction_timeout=5m");
        Connection connection = pooled.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      ResultSet rows = statement.executeQuery("select cast('a' as clob)");
      rows.next();
      Object unused =
          how.equals("lob")
              ? rows.getClob(1)
              : how.equals("unwrapped") ? connection.unwrap(JdbcConnection.class) : null;
      tickFor(pooled, ofMinutes(20), () -> {});
      assertThat(connection.isClosed()).isEqualTo(how.equals("neither"));
    }
  }

  @Test
  void eachTransactionHasItsOwnTimeAndOnlyManagedOnesInTheQueueHaveAny() throws Exception {
    try (Pooled pooled =
        pooled(
            H2,
            Brand.HIKARI,
            Place.WRAPPER,
            "queue.batch.max_connections=1",
            "queue.batch.transaction_timeout=10m",
            "rule.r.kind=insert",
            "rule.r.queue=batch")) {
      try (Connection connection = pooled.connect()) {
        connection.setAutoCommit(false);
        Rig.query(connection, "select count(*) from t");
        tickFor(pooled, ofHours(1), () -> {});
        Rig.query(connection, INSERT);
        connection.commit();
        tickFor(pooled, ofHours(1), () -> {});
        try (var scope = Workload.unmanaged().open()) {
          Rig.query(connection, "delete from t");
        }
        tickFor(pooled, ofHours(1), () -> {});
        connection.commit();

        Rig.query(connection, "select count(*) from t");
        tickFor(pooled, ofMinutes(11), () -> {});
        assertSaysWhy(connection::commit, WHOLE);
      }
    }
  }

  @Test
  void observeModeCountsItOnceAndEndsNothing() throws Exception {
    try (Pooled pooled =
            pooled(
                H2,
                Brand.HIKARI,
                Place.WRAPPER,
                "mode=observe",
                "queue.pg_default.transaction_timeout=5m");
        Connection connection = pooled.connect()) {
      connection.setAutoCommit(false);
      Rig.query(connection, INSERT);
      tickFor(pooled, ofHours(1), () -> {});
      connection.commit();
      Task.until(
          "it was counted",
          () ->
              pooled
                      .rig
                      .engine()
                      .statistics()
                      .queue("pg_default")
                      .orElseThrow()
                      .observed()
                      .wouldRefuse()
                      .get("statement_timeout")
                  == 1);
    }
  }

  @Test
  void aCommitThatRacesTheTimeoutSucceedsJustIfTheRowIsThere() throws Exception {
    try (Pooled pooled =
        pooled(H2, Brand.HIKARI, Place.WRAPPER, "queue.pg_default.transaction_timeout=3ms")) {
      List<String> committed = new ArrayList<>();
      for (int n = 0; n < 200; n++) {
        Connection connection = pooled.connect();
        try {
          connection.setAutoCommit(false);
          Rig.query(connection, "insert into t values (" + n + ")");
          LockSupport.parkNanos(n * 30_000L);
          connection.commit();
          committed.add("" + n);
        } catch (SQLException e) {
          assertSaysWhy(connection::commit, WHOLE);
        } finally {
          connection.close();
        }
      }
      assertThat(
              pooled.query("select coalesce(listagg(n, ',') within group (order by n), '') from t"))
          .isEqualTo(String.join(",", committed));
    }
  }
}
