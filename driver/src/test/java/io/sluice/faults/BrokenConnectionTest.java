package io.sluice.faults;

import static io.sluice.faults.Faults.QUEUE;
import static io.sluice.faults.Faults.ROWS;
import static io.sluice.faults.Faults.assertFullLimit;
import static io.sluice.faults.Faults.awaitAtGate;
import static io.sluice.faults.Faults.rig;
import static io.sluice.faults.Faults.streaming;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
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
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** However a connection ends, the full limit is available afterwards. */
class BrokenConnectionTest {
  static Stream<Arguments> servers() {
    return Rig.cases(POSTGRESQL, MARIADB);
  }

  private static String killer(Rig rig, Connection victim) throws SQLException {
    return rig.database.server() == POSTGRESQL
        ? "select pg_terminate_backend(" + Rig.query(victim, "select pg_backend_pid()") + ", 60000)"
        : "kill " + Rig.query(victim, "select connection_id()");
  }

  private static void assertDatabasesOwn(Throwable thrown) {
    assertThat(thrown).isInstanceOf(SQLException.class).isNotInstanceOf(Refusal.class);
  }

  @ParameterizedTest
  @MethodSource("servers")
  void aKilledBackendFreesItsSlotForTheWaiter(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way);
        Connection connection = rig.connect()) {
      String kill = killer(rig, connection);
      String sql = rig.gate().sql;
      Task<String> victim = Task.start(() -> Rig.query(connection, sql));
      awaitAtGate(rig);
      Task<String> waiter = rig.submit(ROWS);
      rig.database.execute(kill);
      assertDatabasesOwn(victim.failure());
      assertThat(waiter.result()).isEqualTo("1");
      assertFullLimit(rig);
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aStreamWhoseBackendIsKilledFreesItsSlotAtTheFailedFetch(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way);
        Connection connection = rig.connect()) {
      String kill = killer(rig, connection);
      ResultSet rows = streaming(connection).executeQuery(ROWS);
      rig.database.execute(kill);
      assertThat(new boolean[] {rows.next(), rows.next()}).containsOnly(true);
      assertDatabasesOwn(catchThrowable(rows::next));
      assertThat(rig.running(QUEUE)).isZero();
    }
  }

  @Test
  void aConnectionThatThePoolHasEvictedLeavesItsPlaceThoughNobodyClosesIt() throws Exception {
    try (Rig rig = rig(POSTGRESQL, Way.DATA_SOURCE, "pool_size=1");
        Connection connection = rig.connect()) {
      rig.database.execute(killer(rig, connection));
      assertDatabasesOwn(catchThrowable(() -> Rig.query(connection, ROWS)));
      assertThat(rig.submit(ROWS).result()).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @MethodSource("servers")
  void aRestartEndsRunnersAndWaitersAndLeavesTheFullLimit(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way)) {
      // A gate's holder could be the first to go, and the statement then end well.
      String sleep = server == POSTGRESQL ? "pg_sleep(600)" : "sleep(600)";
      Task<String> runner = rig.submit("select x, " + sleep + " from t");
      List<Task<String>> waiters = new ArrayList<>();
      for (int i = 0; i < 3; i++) {
        waiters.add(rig.submit(ROWS));
      }
      assertThat(rig.waiting()).isEqualTo(3);
      server.restart();
      assertDatabasesOwn(runner.failure());
      for (Task<String> waiter : waiters) {
        // One that had no connection yet may get a new one.
        Task.until("the waiter ended", waiter::isDone);
        if (catchThrowable(waiter::result) != null) {
          assertDatabasesOwn(waiter.failure());
        }
      }
      assertFullLimit(rig);
    }
  }

  @ParameterizedTest
  @MethodSource("servers")
  void abortEndsARunningStatement(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way);
        Connection connection = rig.connect()) {
      Rig.Gate gate = rig.gate();
      Task<String> victim = Task.start(() -> Rig.query(connection, gate.sql));
      awaitAtGate(rig);
      connection.abort(Runnable::run);
      assertDatabasesOwn(victim.failure());
      assertThat(connection.isClosed()).isTrue();
      gate.open();
      assertFullLimit(rig);
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void anInterruptThatEndsARunningStatementFreesItsSlot(Way way) throws Exception {
    try (Rig rig = rig(H2, way)) {
      Task<String> victim = rig.submit(rig.gate().sql);
      awaitAtGate(rig);
      victim.interrupt();
      assertDatabasesOwn(victim.failure());
      assertFullLimit(rig);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "URL, executeQuery",
    "URL, getFetchSize",
    "URL, next",
    "URL, close",
    "URL, commit",
    "DATA_SOURCE, executeQuery",
    "DATA_SOURCE, getFetchSize",
    "DATA_SOURCE, next",
    "DATA_SOURCE, close",
    "DATA_SOURCE, commit"
  })
  void anErrorFromTheDriverPassesThroughAndLeaksNothing(Way way, String method) throws Exception {
    Error error = new OutOfMemoryError("from the driver");
    try (Rig rig = rig(POSTGRESQL, Way.URL);
        Hooked hooked = new Hooked(rig, way);
        Connection connection = hooked.connect()) {
      Statement statement = streaming(connection);
      hooked.before(
          method,
          () -> {
            throw error;
          });
      Throwable thrown =
          catchThrowable(
              () -> {
                ResultSet rows = statement.executeQuery(ROWS);
                rows.next();
                if (method.equals("close")) {
                  rows.close();
                }
                connection.commit();
              });
      assertThat(thrown).isSameAs(error);
      assertThat(rig.running(QUEUE)).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"setAutoCommit", "createStatement", "setFetchSize"})
  void anErrorWhileAStatementIsMadeAgainPassesThroughAndLeaksNothing(String method)
      throws Exception {
    Error error = new OutOfMemoryError("from the driver");
    try (Rig rig = rig(POSTGRESQL, Way.URL, "queue." + QUEUE + ".active_statements=1");
        Hooked hooked = new Hooked(rig, Way.DATA_SOURCE)) {
      Rig.Gate gate = rig.gate();
      rig.submit(gate.sql);
      Task<Boolean> waiter =
          Task.start(
              () -> {
                try (Connection connection = hooked.connect()) {
                  return streaming(connection).execute(ROWS);
                }
              });
      rig.awaitWaiting(1);
      hooked.before(
          method,
          () -> {
            throw error;
          });
      gate.open();
      assertThat(waiter.failure()).isSameAs(error);
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aConnectionThatIsClosedAsItsStreamBeginsKeepsNoSlot(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, Way.URL);
        Hooked hooked = new Hooked(rig, way)) {
      Connection connection = hooked.connect();
      Statement statement = streaming(connection);
      hooked.after("getFetchSize", connection::close);
      statement.executeQuery(ROWS);
      assertThat(connection.isClosed()).isTrue();
      assertThat(rig.running(QUEUE)).isZero();
    }
  }

  @Test
  void aDroppedConnectionWithAnAbandonedStreamIsCollectedAndClosed() throws Exception {
    try (Rig rig = rig(POSTGRESQL, Way.URL)) {
      assertThat(Task.start(() -> streaming(rig.connect()).executeQuery(ROWS).next()).result())
          .isTrue();
      assertThat(rig.running(QUEUE)).isEqualTo(1);
      leaveUnread(rig);
      assertFullLimit(rig);
      String open =
          "select count(*) from pg_stat_activity"
              + " where datname = current_database() and state = 'idle in transaction'";
      Task.until(
          "the driver closed the connection",
          () -> {
            System.gc();
            rig.engine().maintain(System.nanoTime());
            return rig.database.queryLong(open) == 0;
          });
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void anAbandonedStreamCanStillBeCancelled(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way);
        Connection connection = rig.connect()) {
      Statement statement = streaming(connection);
      ResultSet rows = statement.executeQuery(ROWS);
      leaveUnread(rig);
      assertThat(rig.running(QUEUE)).isZero();
      rig.engine().executions().get(0).cancelByOperator();
      assertThat(catchThrowable(rows::next)).isInstanceOf(Refusal.class);
      assertThat(rig.engine().executions()).isEmpty();
    }
  }

  private static void leaveUnread(Rig rig) {
    rig.engine().tick(System.nanoTime());
    rig.engine().tick(System.nanoTime() + TimeUnit.SECONDS.toNanos(31));
  }
}
