package io.sluice.faults;

import static io.sluice.faults.Faults.QUEUE;
import static io.sluice.faults.Faults.ROWS;
import static io.sluice.faults.Faults.assertFullLimit;
import static io.sluice.faults.Faults.awaitAtGate;
import static io.sluice.faults.Faults.rig;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.MYSQL;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.api.Refusal;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A cancel reaches the driver and is not lost, and one that Sluice sends stops no other statement.
 */
class CancelTest {
  static Stream<Arguments> everywhere() {
    return Rig.cases(H2, POSTGRESQL, MARIADB, MYSQL);
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void aCancelJustBeforeTheDriversExecuteIsNotForgotten(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, Way.URL);
        Hooked hooked = new Hooked(rig, way);
        Connection connection = hooked.connect();
        Statement statement = connection.createStatement()) {
      // H2 looks for a cancel only between rows.
      String sql =
          server == H2
              ? "select count(*) from system_range(1, 1e9) where mod(x, 2) = 2"
              : rig.gate().sql;
      hooked.before("execute", statement::cancel);
      Task<Boolean> task = Task.start(() -> statement.execute(sql));
      assertThat(task.failure()).isInstanceOf(SQLException.class);
      assertThat(Rig.query(connection, ROWS)).isEqualTo("1");
    }
  }

  /** The server drops a cancel that overtakes its statement, as this block drops the first. */
  @ParameterizedTest
  @EnumSource(Way.class)
  void aCancelThatPostgresDropsIsSentAgain(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way);
        Connection connection = rig.connect();
        Statement statement = connection.createStatement()) {
      String sql =
          "do $$ begin perform %1$s; exception when query_canceled then perform %1$s; end $$"
              .formatted(rig.gate().call);
      Task<Boolean> task = Task.start(() -> statement.execute(sql));
      awaitAtGate(rig);
      statement.cancel();
      assertThat(((SQLException) task.failure()).getSQLState()).isEqualTo("57014");
    }
  }

  @ParameterizedTest
  @CsvSource({"URL, true", "URL, false", "DATA_SOURCE, true", "DATA_SOURCE, false"})
  void aSlowCancelOnMariaDbNeverHitsTheNextStatement(Way way, boolean byUser) throws Exception {
    try (Rig rig = rig(MARIADB, Way.URL, "queue.pg_default.statement_timeout=1h");
        Hooked hooked = new Hooked(rig, way);
        Connection connection = hooked.connect();
        Statement statement = connection.createStatement()) {
      Rig.Gate first = rig.gate();
      Rig.Gate second = rig.gate();
      CountDownLatch onItsWay = new CountDownLatch(1);
      CountDownLatch arrive = new CountDownLatch(1);
      CountDownLatch arrived = new CountDownLatch(1);
      hooked.before(
          "cancel",
          () -> {
            onItsWay.countDown();
            arrive.await();
          });
      hooked.after("cancel", arrived::countDown);
      AtomicReference<Thread> thread = new AtomicReference<>();
      Task<String> application =
          Task.start(
              () -> {
                thread.set(Thread.currentThread());
                statement.execute(first.sql);
                return Rig.query(connection, second.sql);
              });
      awaitAtGate(rig);
      if (byUser) {
        Task.start(() -> catchThrowable(statement::cancel));
      } else {
        rig.engine().tick(System.nanoTime() + TimeUnit.HOURS.toNanos(1));
      }
      onItsWay.await();
      hooked.before(
          "execute", () -> assertThat(arrive.getCount()).as("cancels under way").isZero());
      first.open();
      Task.until(
          "the application went on",
          () -> application.isDone() || thread.get().getState() == Thread.State.WAITING);
      arrive.countDown();
      arrived.await();
      second.open();
      assertThat(application.result()).isEqualTo("" + second.number);
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void cancellingAFinishedStatementReachesTheDriverWhateverElseIsOpen(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, Way.URL);
        Hooked hooked = new Hooked(rig, way);
        Connection connection = hooked.connect();
        Statement finished = connection.createStatement()) {
      finished.execute(ROWS);
      Faults.streaming(connection).executeQuery(ROWS);
      SQLException drivers = new SQLException("no cancel here");
      hooked.before(
          "cancel",
          () -> {
            throw drivers;
          });
      assertThat(catchThrowable(finished::cancel)).isSameAs(drivers);
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void aCancelBetweenTwoRowsDoesWhatItDoesOnTheBareDriver(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way);
        Connection bare = rig.database.connect();
        Connection connection = rig.connect()) {
      assertThat(readOnAfterACancel(server, connection))
          .isEqualTo(readOnAfterACancel(server, bare));
      assertThat(rig.running(QUEUE)).isZero();
    }
  }

  /** MariaDB's rows would never end, so that the outcome depends on no buffer's size. */
  private static String readOnAfterACancel(Server server, Connection connection)
      throws SQLException {
    ResultSet rows = stream(server, connection);
    rows.getStatement().cancel();
    int read = 0;
    try {
      while (rows.next()) {
        read++;
      }
      return read + " more rows";
    } catch (SQLException e) {
      return e.getClass() + " " + e.getSQLState() + " " + e.getErrorCode();
    }
  }

  private static ResultSet stream(Server server, Connection connection) throws SQLException {
    if (server == H2) {
      Rig.query(connection, "set lazy_query_execution true");
    }
    Statement statement = Faults.streaming(connection);
    statement.setFetchSize(server == MYSQL ? Integer.MIN_VALUE : 2);
    String endless =
        IntStream.range(0, 20).mapToObj(i -> "t t" + i).collect(Collectors.joining(", "));
    ResultSet rows =
        statement.executeQuery(server == MARIADB ? "select 1 from " + endless : "select x from t");
    assertThat(rows.next()).isTrue();
    return rows;
  }

  /** MariaDB's driver reads all that is left of a stream in order to close it. */
  @ParameterizedTest
  @CsvSource({"URL, true", "URL, false", "DATA_SOURCE, true", "DATA_SOURCE, false"})
  void anEndlessStreamThatHasTimedOutCanBeClosed(Way way, boolean readsOn) throws Exception {
    try (Rig rig = rig(MARIADB, way, "queue.pg_default.statement_timeout=1h");
        Connection connection = rig.connect()) {
      ResultSet rows = stream(MARIADB, connection);
      Statement statement = rows.getStatement();
      rig.engine().tick(System.nanoTime() + TimeUnit.HOURS.toNanos(1));
      rig.awaitRunning(QUEUE, 0);
      if (readsOn) {
        assertThat(catchThrowable(rows::next)).isInstanceOf(Refusal.class);
      }
      assertThat(Task.start(() -> catchThrowable(statement::close)).result()).isNull();
      assertThat(Rig.query(connection, ROWS)).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aCancelThatRacesTheGrantEitherStopsTheStatementOrLeavesItWhole(Way way) throws Exception {
    try (Rig rig = rig(H2, way);
        Connection holder = rig.connect()) {
      Rig.query(holder, "set lazy_query_execution true");
      int written = 0;
      for (int round = 0; round < 300; round++) {
        ResultSet slot = holder.createStatement().executeQuery("select x from t");
        try (Connection connection = rig.connect();
            Statement statement = connection.createStatement()) {
          Task<Throwable> writer =
              Task.start(() -> catchThrowable(() -> statement.execute("insert into t values (9)")));
          rig.awaitWaiting(1);
          CyclicBarrier together = new CyclicBarrier(2);
          Task<Throwable> canceller =
              Task.start(
                  () -> {
                    together.await();
                    return catchThrowable(statement::cancel);
                  });
          together.await();
          slot.close();
          assertThat(canceller.result()).isNull();
          if (writer.result() == null) {
            written++;
          } else if (!(writer.result() instanceof Refusal)) {
            assertThat(((SQLException) writer.result()).getSQLState()).isEqualTo("57014");
          }
          assertThat(rig.running(QUEUE)).isZero();
        }
      }
      assertThat(rig.database.queryLong("select count(*) from t where x = 9")).isEqualTo(written);
      assertFullLimit(rig);
    }
  }
}
