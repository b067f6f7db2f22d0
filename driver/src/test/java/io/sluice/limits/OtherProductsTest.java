package io.sluice.limits;

import static io.sluice.servers.OtherProduct.DUCKDB;
import static io.sluice.servers.OtherProduct.PGBOUNCER;
import static io.sluice.servers.OtherProduct.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.api.Refusal;
import io.sluice.api.Refusal.Reason;
import io.sluice.servers.OtherProduct;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The limits hold on databases that have no dialect of their own, and behind a pooler. */
class OtherProductsTest {
  private static final String ONE = "queue.pg_default.active_statements=1";
  private static final String NO_WAITING = "queue.pg_default.max_queued=0";
  private static final String COUNT = "select count(*) from t";

  static Stream<Arguments> everywhere() {
    return Rig.cases(OtherProduct.values());
  }

  private static Rig rig(OtherProduct product, Way way, String... settings) throws Exception {
    Rig rig = new Rig(product, way, settings);
    rig.database.execute("create table t(n int)", "insert into t values (1), (2), (3)");
    return rig;
  }

  /** Another thread's connection, whose unread rows hold a slot until it is closed. */
  private static AutoCloseable reader(Rig rig) {
    Connection connection =
        Task.start(
                () -> {
                  Connection reading = rig.connect();
                  reading.setAutoCommit(false);
                  Statement statement = reading.createStatement();
                  statement.setFetchSize(1);
                  assertThat(statement.executeQuery("select n from t").next()).isTrue();
                  return reading;
                })
            .result();
    assertThat(rig.running("pg_default")).isEqualTo(1);
    return () -> {
      connection.rollback();
      connection.close();
    };
  }

  private static Reason refusal(Rig rig, String sql) {
    Throwable thrown = catchThrowable(() -> rig.query(sql));
    assertThat(thrown).as(sql).isInstanceOf(Refusal.class);
    return ((Refusal) thrown).reason();
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void waitersStartOneAtATimeByPriorityAndTheRestAreRefused(OtherProduct product, Way way)
      throws Exception {
    try (Rig rig = rig(product, way, ONE, "queue.pg_default.max_queued=2")) {
      List<Task<String>> waiters;
      try (AutoCloseable reader = reader(rig)) {
        waiters =
            List.of(
                rig.submit("update /*+ query_priority=LOW */ t set n = n + 1"),
                rig.submit("update /*+ query_priority=HIGH */ t set n = n * 10"));
        assertThat(rig.waiting()).isEqualTo(2);
        assertThat(refusal(rig, COUNT)).isEqualTo(Reason.FULL);
      }
      waiters.forEach(Task::result);
      assertThat(rig.query("select sum(n) from t")).isEqualTo("63");
      assertThat(rig.running("pg_default")).isZero();
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void aWriteThatTimesOutOrIsRejectedNeverRuns(OtherProduct product, Way way) throws Exception {
    String[] settings = {
      ONE,
      "queue.pg_default.queue_timeout=50ms",
      "rule.r.kind=delete",
      "rule.r.table=t",
      "rule.r.reject=No"
    };
    try (Rig rig = rig(product, way, settings)) {
      try (AutoCloseable reader = reader(rig)) {
        assertThat(refusal(rig, "insert into t values (4)")).isEqualTo(Reason.QUEUE_TIMEOUT);
      }
      assertThat(refusal(rig, "delete from t")).isEqualTo(Reason.RULE);
      assertThat(rig.query(COUNT)).isEqualTo("3");
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void aQueryInALoopOverRowsRunsInAQueueOfOne(OtherProduct product, Way way) throws Exception {
    try (Rig rig = rig(product, way, ONE, NO_WAITING);
        Connection connection = rig.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.setFetchSize(1);
      int total = 0;
      for (ResultSet rows = statement.executeQuery("select n from t"); rows.next(); ) {
        total += Integer.parseInt(Rig.query(connection, COUNT));
      }
      assertThat(total).isEqualTo(9);
      assertThat(rig.running("pg_default")).isZero();
      connection.commit();
    }
  }

  /** Derby cannot cancel. */
  @ParameterizedTest
  @EnumSource(names = "DERBY", mode = EnumSource.Mode.EXCLUDE)
  void statementTimeoutEndsALongQuery(OtherProduct product) throws Exception {
    try (Rig rig = rig(product, Way.URL, "queue.pg_default.statement_timeout=200ms")) {
      rig.database.execute("insert into t select a.n from t a, t b, t c, t d, t e, t f, t g");
      String sql = "select count(*) from t a, t b, t c, t d where a.n * b.n + c.n > d.n * 7";
      assertThat(refusal(rig, sql)).isEqualTo(Reason.STATEMENT_TIMEOUT);
      assertThat(rig.running("pg_default")).isZero();
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void duckDbsQueriesThatStartWithFromAreQueued(Way way) throws Exception {
    try (Rig rig = rig(DUCKDB, way, ONE, NO_WAITING, "resource_select_only=on")) {
      List<String> queries =
          List.of(
              "from t",
              "create table u as from t",
              "create table v as (from t where n > 1)",
              "create table w as pivot t on n using count(*)",
              "set variable total = (from t select sum(n))");
      try (AutoCloseable reader = reader(rig)) {
        queries.forEach(sql -> assertThat(refusal(rig, sql)).isEqualTo(Reason.FULL));
      }
      for (String sql : queries) {
        rig.query(sql);
      }
      assertThat(rig.query("select count(*) from u")).isEqualTo("3");
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aDoubleQuotedStringOfSqlitesIsNotShown(Way way) throws Exception {
    try (Rig rig = rig(SQLITE, way, ONE)) {
      Task<String> waiter;
      try (AutoCloseable reader = reader(rig);
          Connection connection = rig.connect();
          Statement statement = connection.createStatement()) {
        waiter = rig.submit("select \"secret\" from \"t\"");
        Stream.Builder<String> shown = Stream.builder();
        for (ResultSet rows = statement.executeQuery("show queue activity"); rows.next(); ) {
          shown.add(rows.getString("sql"));
        }
        assertThat(shown.build()).containsOnly("select n from t", "select ? from \"t\"");
      }
      assertThat(waiter.result()).isEqualTo("secret");
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void behindPgBouncerCostsWorkAndNoSettingReachesAnotherClient(Way way) throws Exception {
    try (Rig rig = rig(PGBOUNCER, way, "queue.pg_default.max_cost=1000");
        Connection connection = rig.connect()) {
      assertThat(refusal(rig, "select count(*) from t a, t b, t c")).isEqualTo(Reason.COST);
      String memory =
          "select /*+ SET_VAR(statement_mem=37MB) */ current_setting('work_mem') from t";
      assertThat(Rig.query(connection, memory)).isEqualTo("4MB");
      connection.setAutoCommit(false);
      assertThat(Rig.query(connection, memory)).isEqualTo("37MB");
      connection.commit();
      assertThat(rig.query("show work_mem")).isEqualTo("4MB");
    }
  }
}
