package io.sluice.queues;

import static io.sluice.queues.QueueTest.assertRefused;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.MYSQL;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.api.Refusal;
import io.sluice.api.Refusal.Reason;
import io.sluice.api.Workload;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** How long a slot is held, and what a statement inside a loop over rows may pass. */
class StreamTest {
  private static final String ROWS = "select x from t";
  private static final String QUEUE = "pg_default";

  static Stream<Arguments> everywhere() {
    return Rig.cases(H2, POSTGRESQL, MARIADB, MYSQL);
  }

  private static Rig rig(Server server, Way way, String... more) throws Exception {
    String[] settings =
        Stream.concat(
                Stream.of("queue.pg_default.active_statements=1", "queue.pg_default.max_queued=0"),
                Stream.of(more))
            .toArray(String[]::new);
    Rig rig = new Rig(server, way, settings);
    rig.database.execute("create table t(x int)", "insert into t values (1), (2), (3), (4), (5)");
    return rig;
  }

  private static Statement streaming(Rig rig, Connection connection) throws SQLException {
    Server server = rig.database.server();
    if (server == H2) {
      Rig.query(connection, "set lazy_query_execution true");
    }
    connection.setAutoCommit(false);
    Statement statement = connection.createStatement();
    statement.setFetchSize(server == MYSQL ? Integer.MIN_VALUE : 2);
    return statement;
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void onlyAStreamHoldsItsSlotAndOnlyUntilItsRowsEnd(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way);
        Connection connection = rig.connect()) {
      assertThat(connection.createStatement().executeQuery(ROWS).next()).isTrue();
      assertThat(rig.running(QUEUE)).isZero();
      Statement statement = streaming(rig, connection);
      statement.execute(ROWS);
      ResultSet rows = statement.getResultSet();
      int sum = 0;
      while (rows.next()) {
        assertThat(rig.running(QUEUE)).isEqualTo(1);
        sum += rows.getInt(1);
      }
      assertThat(sum).isEqualTo(15);
      assertThat(rig.running(QUEUE)).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void onAnUnknownDriverASlotIsHeldUntilTheRowsEnd(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way, "dialect=generic");
        Connection connection = rig.connect()) {
      ResultSet rows = connection.createStatement().executeQuery(ROWS);
      while (rows.next()) {
        assertThat(rig.submit(ROWS).failure()).isInstanceOf(Refusal.class);
      }
      assertThat(rig.submit(ROWS).result()).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void resultsThatAreNeverClosedHoldFewSlotsAndNeverStopTheirOwnThread(Way way) throws Exception {
    try (Rig rig = rig(H2, way, "dialect=generic")) {
      try (Connection connection = rig.connect()) {
        for (int i = 0; i < 1000; i++) {
          assertThat(connection.createStatement().executeQuery(ROWS).next()).isTrue();
        }
        assertThat(rig.running(QUEUE)).isEqualTo(8);
        assertThat(rig.query(ROWS)).isEqualTo("1");
      }
      assertThat(rig.running(QUEUE)).isZero();
    }
  }

  enum End {
    CLOSE_ROWS,
    CLOSE_STATEMENT,
    CLOSE_CONNECTION,
    ABORT,
    COMMIT,
    ROLLBACK,
    COMMIT_BY_SQL,
    AUTO_COMMIT,
    EXECUTE_AGAIN,
    MORE_RESULTS
  }

  static Stream<Arguments> ends() {
    return Stream.of(End.values())
        .flatMap(end -> Stream.of(Way.values()).map(way -> Arguments.of(end, way)));
  }

  @ParameterizedTest
  @MethodSource("ends")
  void whateverEndsAStreamFreesItsSlot(End end, Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way);
        Connection connection = rig.connect()) {
      Statement statement = streaming(rig, connection);
      ResultSet rows = statement.executeQuery(ROWS);
      assertThat(rig.running(QUEUE)).isEqualTo(1);
      switch (end) {
        case CLOSE_ROWS -> rows.close();
        case CLOSE_STATEMENT -> statement.close();
        case CLOSE_CONNECTION -> connection.close();
        case ABORT -> connection.abort(Runnable::run);
        case COMMIT -> connection.commit();
        case ROLLBACK -> connection.rollback();
        case COMMIT_BY_SQL -> Rig.query(connection, "commit");
        case AUTO_COMMIT -> connection.setAutoCommit(true);
        case EXECUTE_AGAIN -> statement.executeUpdate("delete from t");
        case MORE_RESULTS -> statement.getMoreResults();
      }
      assertThat(rig.running(QUEUE)).isZero();
      if (end == End.ABORT) {
        Rig.closeAborted(connection);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aQueryInALoopOverRowsPassesALimitOfOneOnAnyConnection(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way);
        Connection connection = rig.connect()) {
      ResultSet rows = streaming(rig, connection).executeQuery(ROWS);
      while (rows.next()) {
        assertThat(Rig.query(connection, "select count(*) from t")).isEqualTo("5");
        assertThat(rig.query("select count(*) from t")).isEqualTo("5");
        assertThat(rig.submit(ROWS).failure()).isInstanceOf(Refusal.class);
      }
    }
  }

  @Test
  void aStreamsSlotBelongsToTheThreadThatLastReadIt() throws Exception {
    try (Rig rig = rig(POSTGRESQL, Way.URL);
        Connection connection = rig.connect()) {
      ResultSet rows = streaming(rig, connection).executeQuery(ROWS);
      assertThat(Task.start(() -> rows.next() ? rig.query(ROWS) : null).result()).isEqualTo("1");
      assertThat(catchThrowable(() -> rig.query(ROWS))).isInstanceOf(Refusal.class);
    }
  }

  @Test
  void aNestedStatementThatWaitsForAnotherLimitGetsTheFallback() throws Exception {
    try (Rig rig =
            rig(
                POSTGRESQL,
                Way.URL,
                "deadlock_timeout=20ms",
                "queue.other.active_statements=1",
                "rule.r.sql_like=%gate(%",
                "rule.r.queue=other");
        Connection connection = rig.connect()) {
      rig.submit(rig.gate().sql);
      assertThat(streaming(rig, connection).executeQuery(ROWS).next()).isTrue();
      assertThat(rig.query("select gate(1)")).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void anUnreadStreamGivesItsSlotUpAndIsCountedAgainWhenRead(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way);
        Connection connection = rig.connect()) {
      ResultSet rows = streaming(rig, connection).executeQuery(ROWS);
      long now = System.nanoTime();
      rig.engine().tick(now);
      rig.engine().tick(now + TimeUnit.SECONDS.toNanos(20));
      assertThat(rig.running(QUEUE)).isEqualTo(1);
      rig.engine().tick(now + TimeUnit.SECONDS.toNanos(31));
      assertThat(rig.submit(ROWS).result()).isEqualTo("1");
      assertThat(rows.next()).isTrue();
      assertThat(rig.running(QUEUE)).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aReaderThatHandsEachRowToAWorkerAndWaitsForItGoesOn(Way way) throws Exception {
    try (Rig rig =
            new Rig(
                POSTGRESQL,
                way,
                "queue.pg_default.active_statements=1",
                "queue.pg_default.queue_timeout=20s",
                "deadlock_timeout=100ms");
        Connection connection = rig.connect()) {
      ResultSet rows = streaming(rig, connection).executeQuery("select generate_series(1, 5)");
      int sum = 0;
      while (rows.next()) {
        String lookup = "select " + rows.getInt(1) + " from pg_am";
        sum +=
            Integer.parseInt(Task.start(Workload.current().wrap(() -> rig.query(lookup))).result());
      }
      assertThat(sum).isEqualTo(15);
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void anOperatorsCancelOfAStreamFailsItsNextRow(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way);
        Connection connection = rig.connect()) {
      Statement statement = streaming(rig, connection);
      ResultSet rows = statement.executeQuery(ROWS);
      rig.engine().executions().get(0).cancelByOperator();
      assertThat(rig.running(QUEUE)).isZero();
      assertRefused(
          catchThrowable(rows::next), SQLException.class, "57014", Reason.CANCELLED, true);
      rows.close();
      assertThat(Rig.query(connection, ROWS)).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void statementTimeoutReachesAFetchThatIsUnderWay(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way, "queue.pg_default.statement_timeout=1h");
        Connection connection = rig.connect()) {
      String sql =
          "select case when x > 2 then "
              + rig.gate().call.replace(")", " + x - x)")
              + " end from t";
      ResultSet rows = streaming(rig, connection).executeQuery(sql);
      assertThat(new boolean[] {rows.next(), rows.next()}).containsOnly(true);
      Task<Boolean> reader = Task.start(rows::next);
      Task.until(
          "the fetch began",
          () -> rig.database.queryLong("select count(*) from pg_locks where not granted") == 1);
      rig.engine().tick(System.nanoTime() + TimeUnit.HOURS.toNanos(1));
      assertRefused(
          reader.failure(), SQLTimeoutException.class, "57014", Reason.STATEMENT_TIMEOUT, true);
    }
  }
}
