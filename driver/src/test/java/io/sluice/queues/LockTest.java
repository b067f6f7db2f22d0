package io.sluice.queues;

import static io.sluice.queues.QueueTest.assertRefused;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.POSTGRESQL;
import static io.sluice.testing.Rig.query;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sluice.api.Refusal;
import io.sluice.api.Refusal.Reason;
import io.sluice.internal.jdbc.SluiceConnection;
import io.sluice.internal.latency.RecentLatencies;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import io.sluice.testing.H2Gate;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Waiters that the running statements may be waiting for, in a queue of two. */
class LockTest {
  private static final String LOCK_ROW = "update account set n = n + 1 where id = 1";
  private static final String REPORT = "select count(*) from other";
  private static final String WRITE = "update other set n = n + 1";

  private static final String SOON = "deadlock_timeout=20ms";
  private static final String NEVER = "deadlock_timeout=60m";

  /** A waiter that outlasts this has been passed over many times. */
  private static final String GIVE_UP = "queue.q.queue_timeout=250ms";

  static Stream<Arguments> everywhere() {
    return Rig.cases(H2, POSTGRESQL, MARIADB);
  }

  static Stream<Arguments> servers() {
    return Rig.cases(POSTGRESQL, MARIADB);
  }

  static Stream<Arguments> thoseThatCannotSay() {
    return Rig.cases(H2, MARIADB);
  }

  private static Rig rig(Server server, Way way, String... more) throws IOException, SQLException {
    Stream<String> queue = Stream.of("default_queue=q", "queue.q.active_statements=2");
    Rig rig = new Rig(server, way, Stream.concat(queue, Stream.of(more)).toArray(String[]::new));
    rig.database.execute(
        "create table account(id int primary key, n int)",
        "insert into account values (1, 0), (2, 0), (3, 0), (4, 0)",
        "create table other(n int)",
        "insert into other values (0)");
    if (server == H2) {
      rig.database.execute("set default_lock_timeout 100000");
    }
    return rig;
  }

  private static Connection transaction(Rig rig, String... statements) throws SQLException {
    Connection connection = rig.connect();
    connection.setAutoCommit(false);
    for (String sql : statements) {
      query(connection, sql);
    }
    return connection;
  }

  /** Fills the queue with a statement that does not end. */
  private static List<Task<String>> fill(Rig rig, String sql) {
    List<Task<String>> both = List.of(rig.submit(sql), rig.submit(sql));
    assertThat(rig.running("q")).isEqualTo(2);
    return both;
  }

  private static void assertAllEnd(List<? extends Task<?>> tasks) {
    tasks.forEach(Task::result);
  }

  private static void assertKeptWaiting(Connection connection, String sql) {
    Throwable thrown = catchThrowable(() -> query(connection, sql));
    assertRefused(thrown, SQLTransientException.class, "57014", Reason.QUEUE_TIMEOUT, false);
  }

  private static RecentLatencies latencies(Connection connection, String sql) throws SQLException {
    var shapes = connection.unwrap(SluiceConnection.class).session().shapes();
    return shapes.plain(sql).stats().runs(false).latencies();
  }

  private static void teach(Connection connection, String sql, int... millis) throws SQLException {
    for (int run : millis) {
      latencies(connection, sql).record(MILLISECONDS.toNanos(run));
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void aHolderPassesItsVictimsWithAShapeThatNeverRanOrRanLong(Server server, Way way)
      throws Exception {
    try (Rig rig = rig(server, way, SOON, "queue.q.max_queued=0");
        Connection holder = transaction(rig, LOCK_ROW)) {
      List<Task<String>> victims = fill(rig, LOCK_ROW);
      assertThat(query(holder, REPORT)).isEqualTo("1");
      teach(holder, WRITE, 9000, 9000, 9000);
      assertThat(query(holder, WRITE)).isEqualTo("1");
      assertThat(victims).noneMatch(Task::isDone);
      holder.commit();
      assertAllEnd(victims);
      assertThat(rig.database.queryLong("select sum(n) from account")).isEqualTo(3);
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void aHoldersShortStatementStartsAtOnceAndIsCounted(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way, NEVER);
        Connection holder = transaction(rig, LOCK_ROW)) {
      Rig.Gate gate = rig.gate();
      fill(rig, gate.sql);
      teach(holder, gate.sql, 1);
      Task<String> next = Task.start(() -> query(holder, gate.sql));
      rig.awaitRunning("q", 3);
      gate.open();
      next.result();
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void aHoldersOtherStatementsWaitAheadOfTheRest(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way, NEVER);
        Connection holder = transaction(rig, LOCK_ROW)) {
      Rig.Gate first = rig.gate();
      Rig.Gate last = rig.gate();
      rig.submit(first.sql);
      rig.submit(last.sql);
      rig.submit("/*+ query_priority=high */ " + last.sql);
      Task<String> report = Task.start(() -> query(holder, REPORT));
      rig.awaitWaiting(2);
      first.open();
      assertThat(report.result()).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void anInnerTransactionPassesTheVictimsOfTheOuterOne(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way, SOON);
        Connection outer = transaction(rig, LOCK_ROW)) {
      List<Task<String>> victims = fill(rig, LOCK_ROW);
      try (Connection inner = transaction(rig, REPORT, WRITE)) {
        inner.commit();
      }
      outer.commit();
      assertAllEnd(victims);
      assertThat(rig.database.queryLong("select sum(n) from account")).isEqualTo(3);
      assertThat(rig.database.queryLong("select n from other")).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @MethodSource("servers")
  void theHolderOfAnAdvisoryLockPassesItsVictims(Server server, Way way) throws Exception {
    boolean postgres = server == POSTGRESQL;
    try (Rig rig = rig(server, way, SOON);
        Connection holder = rig.connect()) {
      query(holder, postgres ? "select pg_advisory_lock(7)" : "select get_lock(database(), 0)");
      List<Task<String>> victims =
          fill(
              rig,
              postgres
                  ? "select pg_advisory_xact_lock(7)"
                  : "select get_lock(database(), 100) + release_lock(database())");
      assertThat(query(holder, REPORT)).isEqualTo("1");
      query(holder, postgres ? "select pg_advisory_unlock(7)" : "select release_lock(database())");
      assertAllEnd(victims);
    }
  }

  @ParameterizedTest
  @MethodSource("servers")
  void aReaderPassesThoseStuckBehindAMigrationThatItBlocks(Server server, Way way)
      throws Exception {
    String blocked =
        server == POSTGRESQL
            ? "select count(*) from pg_stat_activity where datname = current_database()"
                + " and wait_event_type = 'Lock'"
            : "select count(*) from information_schema.processlist where db = database()"
                + " and state like 'Waiting for table%'";
    try (Rig rig = rig(server, way, SOON);
        Connection reader = transaction(rig, "select count(*) from account")) {
      Task<String> migration = rig.submit("alter table account add column note int");
      Task.until("it was blocked", () -> rig.database.queryLong(blocked) == 1);
      List<Task<String>> victims = fill(rig, LOCK_ROW);
      Task.until("they were blocked", () -> rig.database.queryLong(blocked) == 3);
      assertThat(query(reader, REPORT)).isEqualTo("1");
      reader.commit();
      migration.result();
      assertAllEnd(victims);
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void aTransactionBegunBySqlCountsUntilSqlEndsIt(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way, SOON, GIVE_UP);
        Connection holder = rig.connect()) {
      teach(holder, REPORT, 1);
      query(holder, "begin");
      query(holder, LOCK_ROW);
      List<Task<String>> victims = fill(rig, LOCK_ROW);
      assertThat(query(holder, REPORT)).isEqualTo("1");
      query(holder, "commit");
      assertAllEnd(victims);

      query(holder, WRITE);
      fill(rig, rig.gate().sql);
      assertKeptWaiting(holder, REPORT);
    }
  }

  @Test
  void h2sCommitCallEndsATransactionBegunBySql() throws Exception {
    try (Rig rig = rig(H2, Way.URL, SOON, GIVE_UP);
        Connection connection = rig.connect()) {
      query(connection, "begin");
      query(connection, WRITE);
      connection.commit();
      query(connection, WRITE);
      fill(rig, rig.gate().sql);
      assertKeptWaiting(connection, REPORT);
    }
  }

  @Test
  void aWriteAfterAScriptsCommitIsInATransaction() throws Exception {
    try (Rig rig = rig(H2, Way.URL, SOON, "queue.q.queue_timeout=10s");
        Connection holder = transaction(rig, "commit; " + LOCK_ROW)) {
      fill(rig, LOCK_ROW);
      assertThat(query(holder, REPORT)).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @EnumSource
  void anAbortedTransactionGetsItsOwnErrorAndCanRecover(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way, SOON);
        Connection holder = transaction(rig, LOCK_ROW)) {
      Savepoint savepoint = holder.setSavepoint();
      assertThat(catchThrowable(() -> query(holder, "select 1 / 0"))).isNotNull();
      List<Task<String>> victims = fill(rig, LOCK_ROW);
      assertThat(
              catchThrowableOfType(SQLException.class, () -> query(holder, REPORT)).getSQLState())
          .isEqualTo("25P02");
      holder.rollback(savepoint);
      assertThat(query(holder, REPORT)).isEqualTo("1");
      holder.commit();
      assertAllEnd(victims);
      assertThat(rig.database.queryLong("select sum(n) from account")).isEqualTo(3);
    }
  }

  @ParameterizedTest
  @EnumSource
  void onPostgresNoTransactionThatBlocksNobodyLetsAReportPastSoon(Way way) throws Exception {
    List<String> openings =
        List.of(
            LOCK_ROW,
            "select n from account",
            "select pg_advisory_xact_lock(7)",
            "create temporary table scratch(n int)",
            "set local work_mem = '8MB'",
            "savepoint s",
            "select 1");
    try (Rig rig = rig(POSTGRESQL, way, "deadlock_timeout=100ms", GIVE_UP)) {
      CountDownLatch opened = new CountDownLatch(openings.size());
      CountDownLatch full = new CountDownLatch(1);
      Rig.Gate gate = rig.gate();
      List<Task<String>> reports = new ArrayList<>();
      for (String opening : openings) {
        reports.add(
            Task.start(
                () -> {
                  try (Connection connection = rig.connect()) {
                    query(connection, "begin");
                    query(connection, opening);
                    opened.countDown();
                    full.await();
                    assertKeptWaiting(connection, REPORT);
                    return query(connection, "rollback");
                  }
                }));
        Task.until("it opened", () -> opened.getCount() == openings.size() - reports.size());
      }
      fill(rig, gate.sql);
      full.countDown();
      assertAllEnd(reports);
    }
  }

  /** The gate stands for a wait that no database reports, as for a connection of PgBouncer's. */
  @ParameterizedTest
  @ValueSource(strings = {LOCK_ROW, "select n from account", "set local work_mem = '8MB'"})
  void aTransactionThatBlocksNobodyStillPassesALongStall(String opening) throws Exception {
    try (Rig rig = rig(POSTGRESQL, Way.URL, SOON, "queue.q.queue_timeout=10s");
        Connection holder = transaction(rig, opening)) {
      fill(rig, rig.gate().sql);
      long start = System.nanoTime();
      assertThat(query(holder, REPORT)).isEqualTo("1");
      assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(MILLISECONDS.toNanos(80));
    }
  }

  @Test
  void aWriterPassesTheDeferrableReportsThatWaitForIt() throws Exception {
    String serializable = "set transaction isolation level serializable";
    try (Rig rig = rig(POSTGRESQL, Way.URL, NEVER, "queue.q.queue_timeout=10s");
        Connection writer = transaction(rig, serializable, LOCK_ROW)) {
      List<Task<String>> reports =
          fill(rig, "begin; " + serializable + " read only deferrable; " + REPORT + "; commit");
      teach(writer, WRITE, 9000);
      assertThat(query(writer, WRITE)).isEqualTo("1");
      writer.commit();
      assertAllEnd(reports);
    }
  }

  @ParameterizedTest
  @MethodSource("servers")
  void aLockThatAFunctionTookIsNoDeadlock(Server server, Way way) throws Exception {
    boolean postgres = server == POSTGRESQL;
    // MariaDB cannot be asked, and lets the report pass after half of this.
    String timeout = "queue.q.queue_timeout=" + (postgres ? "60m" : "3s");
    try (Rig rig = rig(server, way, SOON, timeout);
        Connection holder = rig.connect()) {
      rig.database.execute(
          postgres
              ? "create function take() returns void language sql as 'select pg_advisory_lock(7)'"
              : "create function take() returns int no sql return get_lock(database(), 0)");
      query(holder, "select take()");
      List<Task<String>> victims =
          fill(
              rig,
              postgres
                  ? "select pg_advisory_xact_lock(7)"
                  : "select get_lock(database(), 100) + release_lock(database())");
      assertThat(rig.query(REPORT)).isEqualTo("1");
      query(holder, postgres ? "select pg_advisory_unlock(7)" : "select release_lock(database())");
      assertAllEnd(victims);
    }
  }

  @Test
  void aPassOnOneDatabaseSaysNothingOfTheWritesOnAnother() throws Exception {
    try (Rig rig = rig(H2, Way.URL, SOON);
        TestDatabase other = H2.newDatabase();
        Connection there = DriverManager.getConnection(other.sluiceUrl(rig.settings));
        Connection holder = rig.connect()) {
      other.execute(
          "create alias gate for '" + H2Gate.class.getName() + ".gate'",
          "create table other as select 0 n");
      Rig.Gate gate = rig.gate();
      String write = "update other set n = " + gate.call;
      teach(there, write, 1);
      holder.setAutoCommit(false);
      query(holder, LOCK_ROW);
      Task<String> slow = Task.start(() -> query(there, write));
      rig.awaitRunning("q", 1);
      rig.submit(gate.sql);
      for (int stall = 0; stall < 4; stall++) {
        teach(holder, REPORT, 9000, 9000, 9000, 9000, 9000, 9000, 9000, 9000);
        query(holder, REPORT);
      }
      gate.open();
      slow.result();
      assertThat(latencies(there, write).isUsuallyBrief()).isFalse();
    }
  }

  @Test
  void askingAboutLocksDoesNotFixASnapshotBetweenTwoLockStatements() throws Exception {
    try (Rig rig = rig(POSTGRESQL, Way.URL, SOON);
        Connection dump =
            transaction(rig, "set transaction isolation level repeatable read", "lock account")) {
      fill(rig, LOCK_ROW);
      teach(dump, "lock other in access share mode", 9000);
      query(dump, "lock other in access share mode");
      rig.database.execute(WRITE);
      assertThat(query(dump, "select n from other")).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @MethodSource("thoseThatCannotSay")
  void slowReportsTricklePastALimitAndNeverFloodIt(Server server, Way way) throws Exception {
    int reports = 7; // The last would pass after 127 times the deadlock_timeout.
    try (Rig rig = rig(server, way, "deadlock_timeout=100ms", "queue.q.queue_timeout=1s")) {
      Rig.Gate gate = rig.gate();
      List<Connection> writers = new ArrayList<>();
      for (int i = 0; i < reports; i++) {
        writers.add(transaction(rig, "insert into other values (1)"));
      }
      fill(rig, gate.sql);
      List<Task<Boolean>> passed = new ArrayList<>();
      for (Connection writer : writers) {
        passed.add(Task.start(() -> passes(writer, gate.sql)));
      }
      Task.until(
          "each had passed or given up",
          () -> rig.running("q") + passed.stream().filter(Task::isDone).count() == 2 + reports);
      gate.open();
      assertThat(passed.stream().filter(Task::result).count()).isBetween(1L, reports - 1L);
    }
  }

  private static boolean passes(Connection connection, String sql) throws SQLException {
    try (connection) {
      return query(connection, sql) != null;
    } catch (SQLException e) {
      assertThat(Refusal.find(e)).isPresent();
      return false;
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whereTheDatabaseCannotSayAHoldersLikelyShortStatementGetsTheFallbackSooner(boolean isNew)
      throws Exception {
    try (Rig rig = rig(H2, Way.URL, "deadlock_timeout=1500ms", "queue.q.queue_timeout=1s");
        Connection holder = transaction(rig, LOCK_ROW)) {
      fill(rig, LOCK_ROW);
      if (isNew) {
        assertThat(query(holder, WRITE)).isEqualTo("1");
        assertKeptWaiting(holder, REPORT);
      } else {
        teach(holder, REPORT, 1, 300, 300, 300);
        assertThat(query(holder, REPORT)).isEqualTo("1");
        teach(holder, WRITE, 300);
        assertKeptWaiting(holder, WRITE);
      }
    }
  }

  @Test
  void aReportThatRanWhileAHolderWasLetPastIsStillKnownAsSlow() throws Exception {
    try (Rig rig = rig(H2, Way.URL, "deadlock_timeout=100ms");
        Connection holder = transaction(rig, LOCK_ROW)) {
      Rig.Gate gate = rig.gate();
      teach(holder, gate.sql, 1);
      List<Task<String>> reports = fill(rig, gate.sql);
      query(holder, REPORT);
      gate.open();
      assertAllEnd(reports);
      assertThat(latencies(holder, gate.sql).isUsuallyBrief()).isFalse();
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void transfersBetweenHotRowsLoseNothingAndNeverTimeOut(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way, "queue.q.queue_timeout=50s")) {
      if (rig.pool != null) {
        rig.pool.setMaximumPoolSize(16);
      }
      AtomicLongArray expected = new AtomicLongArray(5);
      assertAllEnd(
          IntStream.range(0, 16)
              .mapToObj(seed -> Task.start(() -> transfer(rig, new Random(seed), expected)))
              .toList());
      for (int id = 1; id <= 4; id++) {
        assertThat(rig.database.queryLong("select n from account where id = " + id))
            .isEqualTo(expected.get(id));
      }
    }
  }

  private static Void transfer(Rig rig, Random random, AtomicLongArray expected)
      throws SQLException {
    try (Connection connection = transaction(rig)) {
      for (int i = 0; i < 15; i++) {
        int from = 1 + random.nextInt(3);
        int to = from + 1 + random.nextInt(4 - from);
        int amount = 1 + random.nextInt(100);
        query(connection, "update account set n = n - " + amount + " where id = " + from);
        query(connection, "update account set n = n + " + amount + " where id = " + to);
        connection.commit();
        expected.addAndGet(from, -amount);
        expected.addAndGet(to, amount);
      }
    }
    return null;
  }
}
