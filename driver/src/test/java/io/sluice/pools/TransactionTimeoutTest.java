package io.sluice.pools;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.MYSQL;
import static io.sluice.servers.Server.POSTGRESQL;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.pools.Pooled.Place;
import io.sluice.servers.OtherProduct;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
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
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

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
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB"})
  void byUrlThePoolAboveDropsTheConnection(Server server) throws Exception {
    try (Pooled pooled = pooled(server, Brand.HIKARI, Place.URL)) {
      try (Connection connection = pooled.connect();
          Statement statement = connection.createStatement()) {
        statement.execute("begin");
        statement.execute(INSERT);
        expire(pooled, WHOLE);
        assertSaysWhy(() -> statement.execute("commit"), WHOLE);
      }
      assertThat(pooled.query("select count(*) from t")).isEqualTo("0");
    }
  }

  @ParameterizedTest
  @EnumSource(OtherProduct.class)
  void everyEmbeddedDatabaseRollsItBack(OtherProduct product) throws Exception {
    try (Rig rig =
        new Rig(product, Way.DATA_SOURCE, "queue.pg_default.idle_in_transaction_timeout=1ms")) {
      rig.database.execute("create table t(n int)");
      try (Connection connection = rig.connect()) {
        connection.setAutoCommit(false);
        Rig.query(connection, INSERT);
        Task.until("it expired", connection::isClosed);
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

  @Test
  void readingRowsOrALobOrUsingTheDriversOwnObjectIsActivity() throws Exception {
    try (Pooled pooled =
        pooled(
            H2, Brand.HIKARI, Place.WRAPPER, "queue.pg_default.idle_in_transaction_timeout=5m")) {
      String rows = "select x, cast('a' as clob) from system_range(1, 100)";
      for (String how : List.of("buffered", "streamed", "lob", "unwrapped", "none")) {
        try (Connection connection = pooled.connect();
            Statement statement = connection.createStatement()) {
          statement.execute("set lazy_query_execution " + how.equals("streamed"));
          connection.setAutoCommit(false);
          ResultSet result = statement.executeQuery(rows);
          result.next();
          Object unused =
              how.equals("lob")
                  ? result.getClob(2)
                  : how.equals("unwrapped") ? connection.unwrap(JdbcConnection.class) : null;
          tickFor(
              pooled,
              ofMinutes(20),
              how.equals("buffered") || how.equals("streamed") ? result::next : () -> {});
          assertThat(connection.isClosed()).as(how).isEqualTo(how.equals("none"));
        }
      }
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
        try (Connection connection = pooled.connect()) {
          connection.setAutoCommit(false);
          Rig.query(connection, "insert into t values (" + n + ")");
          LockSupport.parkNanos(n * 30_000L);
          connection.commit();
          committed.add("" + n);
        } catch (SQLException e) {
          assertThat(e.getMessage()).contains("outran " + WHOLE);
        }
      }
      assertThat(
              pooled.query("select coalesce(listagg(n, ',') within group (order by n), '') from t"))
          .isEqualTo(String.join(",", committed));
    }
  }
}
