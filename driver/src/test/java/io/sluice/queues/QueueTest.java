package io.sluice.queues;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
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
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Waiting, and each way in which a wait or a run ends. */
class QueueTest {
  private static final String ONE = "queue.pg_default.active_statements=1";
  private static final String INSERT = "insert into t(x) values (1)";

  static Stream<Arguments> everywhere() {
    return Rig.cases(H2, POSTGRESQL, MARIADB);
  }

  private static Rig rig(Server server, Way way, String... settings) throws Exception {
    Rig rig = new Rig(server, way, settings);
    rig.database.execute("create table t(n serial, x int)");
    return rig;
  }

  static void assertRefused(
      Throwable thrown, Class<?> type, String state, Reason reason, boolean started) {
    assertThat(thrown).isInstanceOf(type).isInstanceOf(Refusal.class);
    assertThat(((SQLException) thrown).getSQLState()).isEqualTo(state);
    Refusal refusal =
        Refusal.find(new RuntimeException(new RuntimeException(thrown))).orElseThrow();
    assertThat(refusal.reason()).isEqualTo(reason);
    assertThat(refusal.started()).isEqualTo(started);
    assertThat(thrown).hasMessageContaining('"' + refusal.queue() + '"');
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void theHighestPriorityStartsFirstAndThenTheOldest(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way, ONE)) {
      rig.database.execute("create table one as select 1 as x");
      Rig.Gate gate = rig.gate();
      rig.submit(gate.sql);
      List<Task<String>> waiters = new ArrayList<>();
      String[] priorities = {"LOW", "8", "high", "15", "39"};
      for (int i = 0; i < priorities.length; i++) {
        waiters.add(
            rig.submit(
                "/*+ query_priority=%s */ insert into t(x) select %d from one"
                    .formatted(priorities[i], i)));
      }
      assertThat(rig.waiting()).isEqualTo(5);
      gate.open();
      waiters.forEach(Task::result);
      long[] order = new long[5];
      for (int i = 0; i < 5; i++) {
        order[i] = rig.database.queryLong("select x from t where n = " + (i + 1));
      }
      assertThat(order).containsExactly(4, 2, 0, 3, 1);
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void aFullQueueRefusesAndLeavesTheTransactionUsable(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way, ONE, "queue.pg_default.max_queued=1");
        Connection connection = rig.connect()) {
      connection.setAutoCommit(false);
      try (var scope = Workload.unmanaged().open()) { // A queue never refuses what it has admitted.
        Rig.query(connection, "select count(*) from t");
      }
      Rig.Gate gate = rig.gate();
      rig.submit(gate.sql);
      Task<String> waiter = rig.submit("select count(*) from t");
      Throwable thrown = catchThrowable(() -> Rig.query(connection, INSERT));
      assertRefused(thrown, SQLTransientException.class, "53400", Reason.FULL, false);
      assertThat(thrown)
          .hasMessageContainingAll(
              "active_statements (1 of 1 in use)", "max_queued (1 of 1 waiting)", "waited");
      gate.open();
      waiter.result();
      rig.awaitRunning("pg_default", 0);
      Rig.query(connection, INSERT);
      connection.commit();
      assertThat(rig.database.queryLong("select count(*) from t")).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aBandHoldsUpOnlyItsOwnPriorities(Way way) throws Exception {
    try (Rig rig = rig(H2, way, "band.low.max_concurrent=1", "band.low.max_queued=1")) {
      String low = "/*+ query_priority=LOW */ ";
      rig.submit(low + rig.gate().sql);
      assertThat(rig.submit(low + "select count(*) from t").isDone()).isFalse();
      Throwable thrown = catchThrowable(() -> rig.query(low + "select count(*) from t"));
      assertRefused(thrown, SQLTransientException.class, "53400", Reason.FULL, false);
      assertThat(thrown).hasMessageContaining("band.low.max_queued");
      assertThat(rig.query("select count(*) from t")).isEqualTo("0");
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void insertValuesTakesNoBandSlotAndWarnsOfItsHint(Way way) throws Exception {
    try (Rig rig = rig(H2, way, "band.normal.max_concurrent=1", "band.normal.max_queued=0");
        Connection connection = rig.connect();
        Statement statement = connection.createStatement()) {
      rig.submit(rig.gate().sql);
      assertThat(statement.executeUpdate("/*+ query_priority=HIGH */ " + INSERT)).isEqualTo(1);
      assertThat((Throwable) statement.getWarnings()).hasMessageContaining("query_priority");
      statement.executeUpdate(INSERT);
      assertThat((Throwable) statement.getWarnings()).isNull();
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void queueTimeoutSaysWhatWasWaitedFor(Way way) throws Exception {
    try (Rig rig = rig(H2, way, ONE, "queue.pg_default.queue_timeout=50ms")) {
      rig.submit(rig.gate().sql);
      Throwable thrown = catchThrowable(() -> rig.query(INSERT));
      assertRefused(thrown, SQLTransientException.class, "57014", Reason.QUEUE_TIMEOUT, false);
      assertThat(thrown)
          .isNotInstanceOf(SQLTimeoutException.class)
          .hasMessageMatching(".*queue_timeout.*waited \\d+ ms for active_statements \\(1 of 1.*");
      assertThat(rig.database.queryLong("select count(*) from t")).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void waitingCountsAgainstTheQueryTimeout(Way way) throws Exception {
    try (Rig rig = rig(H2, way, ONE);
        Connection connection = rig.connect();
        Statement statement = connection.createStatement()) {
      rig.submit(rig.gate().sql);
      statement.setQueryTimeout(1);
      Throwable thrown = catchThrowable(() -> statement.execute(INSERT));
      assertRefused(thrown, SQLTimeoutException.class, "57014", Reason.STATEMENT_TIMEOUT, false);
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aStatementThatWaitedGetsOnlyTheRestOfItsQueryTimeout(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way, ONE);
        Connection connection = rig.connect();
        Statement statement = connection.createStatement()) {
      Rig.Gate first = rig.gate();
      Rig.Gate second = rig.gate();
      Task<String> ahead = rig.submit(first.sql);
      statement.setQueryTimeout(3600);
      Task<Boolean> task = Task.start(() -> statement.execute(second.sql));
      rig.awaitWaiting(1);
      long waitingAt = System.nanoTime();
      first.open();
      ahead.result();
      // A cancel that came sooner would be repeated, but by the clock of the tick below.
      String held =
          "select count(*) from pg_stat_activity"
              + " where datname = current_database() and wait_event = 'advisory'";
      Task.until("the database ran it", () -> rig.database.queryLong(held) == 1);
      long hour = 3_600_000_000_000L;
      assertThat(rig.engine().tick(waitingAt)).as("what is left at its start").isLessThan(hour);
      rig.engine().tick(System.nanoTime() + hour);
      assertRefused(
          task.failure(), SQLTimeoutException.class, "57014", Reason.STATEMENT_TIMEOUT, true);
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void statementTimeoutCancelsTheRunAndKeepsTheConnection(Server server, Way way) throws Exception {
    String slow =
        switch (server) {
          case H2 ->
              "select sum(a.x * b.x) from system_range(1, 1000000) a, system_range(1, 1000000) b";
          case POSTGRESQL -> "select pg_sleep(600)";
          case MARIADB, MYSQL ->
              "select sum(a.seq * b.seq) from seq_1_to_1000000 a, seq_1_to_1000000 b";
        };
    try (Rig rig = rig(server, way, ONE, "queue.pg_default.statement_timeout=100ms");
        Connection connection = rig.connect()) {
      Throwable thrown = catchThrowable(() -> Rig.query(connection, slow));
      assertRefused(thrown, SQLTimeoutException.class, "57014", Reason.STATEMENT_TIMEOUT, true);
      assertThat(thrown)
          .hasMessageContaining("statement_timeout")
          .hasCauseInstanceOf(SQLException.class);
      assertThat(Rig.query(connection, "select 1")).isEqualTo("1");
    }
  }

  @Test
  void aLockThatWasTriedInVainEarnsNoPlaceInAFullQueue() throws Exception {
    try (Rig rig = rig(POSTGRESQL, Way.URL, ONE, "queue.pg_default.max_queued=0");
        Connection connection = rig.connect()) {
      Rig.Gate gate = rig.gate();
      String attempt = "select pg_try_advisory_lock(" + gate.number + ")";
      assertThat(Rig.query(connection, attempt)).isEqualTo("f");
      rig.submit(gate.sql);
      assertThat(catchThrowable(() -> Rig.query(connection, attempt))).isInstanceOf(Refusal.class);
    }
  }

  enum Exit {
    CANCEL,
    CLOSE_STATEMENT,
    CLOSE_CONNECTION,
    ABORT,
    INTERRUPT
  }

  static Stream<Arguments> exits() {
    return Stream.of(Exit.values())
        .flatMap(exit -> Stream.of(Way.values()).map(way -> Arguments.of(exit, way)));
  }

  @ParameterizedTest
  @MethodSource("exits")
  void aWaiterThatLeavesNeverReachesTheDatabase(Exit exit, Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way, ONE);
        Connection connection = rig.connect();
        PreparedStatement statement = connection.prepareStatement(INSERT)) {
      Rig.Gate gate = rig.gate();
      Task<String> running = rig.submit(gate.sql);
      Task<Integer> waiter = Task.start(statement::executeUpdate);
      rig.awaitWaiting(1);
      switch (exit) {
        case CANCEL -> statement.cancel();
        case CLOSE_STATEMENT -> statement.close();
        case CLOSE_CONNECTION -> connection.close();
        case ABORT -> connection.abort(Runnable::run);
        case INTERRUPT -> waiter.interrupt();
      }
      assertRefused(waiter.failure(), SQLException.class, "57014", Reason.CANCELLED, false);
      gate.open();
      running.result();
      if (exit == Exit.ABORT) {
        Rig.closeAborted(connection);
      }
      assertThat(rig.query("select count(*) from t")).isEqualTo("0");
      if (exit == Exit.CANCEL || exit == Exit.INTERRUPT) {
        assertThat(statement.executeUpdate()).isEqualTo(1);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void cancelDoesNotBlockBehindTheStatementThatItStops(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way, ONE);
        Connection connection = rig.connect();
        Statement statement = connection.createStatement()) {
      String sql = rig.gate().sql;
      Task<Boolean> task = Task.start(() -> statement.execute(sql));
      Task.until("it ran", () -> rig.isRunning(1));
      statement.cancel();
      assertThat(task.failure()).isNotInstanceOf(Refusal.class).hasMessageContaining("cancel");
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void anErrorFromTheDatabasePassesThroughAndFreesTheSlot(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way, ONE, "queue.pg_default.max_queued=0");
        Connection raw = rig.database.connect()) {
      Throwable expected = catchThrowable(() -> Rig.query(raw, "select * from missing"));
      assertThat(catchThrowable(() -> rig.query("select * from missing"))).hasSameClassAs(expected);
      assertThat(rig.query(INSERT)).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void controlStatementsAndTestQueriesAreNeverQueued(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way, ONE, "queue.pg_default.max_queued=0");
        Connection connection = rig.connect()) {
      rig.submit(rig.gate().sql);
      for (String sql :
          List.of(
              "select 1", "begin", "commit", "explain select * from t", "create table u(x int)")) {
        Rig.query(connection, sql);
      }
      assertThat(connection.isValid(10)).isTrue();
      connection.getMetaData().getTables(null, null, "%", null).close();
      assertThat(catchThrowable(() -> Rig.query(connection, INSERT))).isInstanceOf(Refusal.class);
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aRefusedBatchIsEmptiedLikeAFailedOne(Way way) throws Exception {
    try (Rig rig = rig(H2, way, ONE, "queue.pg_default.max_queued=0");
        Connection connection = rig.connect();
        PreparedStatement statement = connection.prepareStatement("insert into t(x) values (?)")) {
      Rig.Gate gate = rig.gate();
      Task<String> running = rig.submit(gate.sql);
      statement.setInt(1, 7);
      statement.addBatch();
      assertThat(catchThrowable(statement::executeBatch)).isInstanceOf(Refusal.class);
      gate.open();
      running.result();
      statement.addBatch();
      assertThat(statement.executeBatch()).containsExactly(1);
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void sixtyFourThreadsInAQueueOfThreeShowAtMostThreeToPostgres(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way, "queue.pg_default.active_statements=3");
        Connection observer = rig.database.connect()) {
      List<Task<Object>> clients = new ArrayList<>();
      for (int i = 0; i < 64; i++) {
        clients.add(
            Task.start(
                () -> {
                  for (int run = 0; run < 3; run++) {
                    rig.query("select pg_sleep(0.02)");
                  }
                  return null;
                }));
      }
      int most = 0;
      while (!clients.stream().allMatch(Task::isDone)) {
        // The view copies one backend after another, so a slot that changes hands meanwhile shows
        // twice. Those that began before this query and still sleep were all running at its start.
        String seen =
            Rig.query(
                observer,
                "select count(*) from pg_stat_activity where datname = current_database()"
                    + " and state = 'active' and query like 'select pg_sleep%'"
                    + " and query_start < statement_timestamp() and wait_event = 'PgSleep'");
        most = Math.max(most, Integer.parseInt(seen));
      }
      clients.forEach(Task::result);
      assertThat(most).isEqualTo(3);
    }
  }
}
