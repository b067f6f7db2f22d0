package io.sluice.faults;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.POSTGRESQL;
import static io.sluice.testing.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.api.Refusal;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Sluice sends no SQL of its own on a connection that someone else may be using. */
class BusyConnectionTest {
  private static final String ONE_AT_A_TIME = "queue.pg_default.active_statements=1";
  private static final String COUNT = "select count(*) from t";
  private static final String WORK_MEM = "select current_setting('work_mem') from pg_am limit 1";

  static Stream<Arguments> everywhere() {
    return Rig.cases(H2, POSTGRESQL, MARIADB);
  }

  private static Rig rig(Server server, Way way, String... settings) throws Exception {
    Rig rig = new Rig(server, way, settings);
    rig.database.execute("create table t (n int)");
    return rig;
  }

  private static Task<Void> repeat(int times, Callable<?> work) {
    return Task.start(
        () -> {
          for (int i = 0; i < times; i++) {
            work.call();
          }
          return null;
        });
  }

  @ParameterizedTest
  @EnumSource
  void aThreadWithACopyOpenWaitsOnAnotherConnectionAndGoesOn(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way, ONE_AT_A_TIME, "deadlock_timeout=20ms")) {
      Task<Long> job =
          Task.start(
              () -> {
                try (Connection target = rig.connect()) {
                  target.setAutoCommit(false);
                  query(target, "insert into t values (0)");
                  CopyIn copy =
                      target.unwrap(PGConnection.class).getCopyAPI().copyIn("copy t from stdin");
                  rig.submit(rig.gate().sql);
                  assertThat(rig.query(COUNT)).isEqualTo("0");
                  copy.writeToCopy(new byte[] {'1', '\n'}, 0, 2);
                  long rows = copy.endCopy();
                  target.commit();
                  return rows;
                }
              });

      assertThat(job.result()).isEqualTo(1);
      assertThat(rig.database.queryLong(COUNT)).isEqualTo(2);
    }
  }

  @Test
  void aConnectionThatAnotherThreadIsCommittingIsNotAskedAboutLocks() throws Exception {
    try (Rig rig = rig(POSTGRESQL, Way.URL, ONE_AT_A_TIME, "deadlock_timeout=20ms")) {
      Rig.Gate gate = rig.gate();
      rig.database.execute(
          "create function slow() returns trigger language plpgsql as"
              + (" $$ begin perform " + gate.call + "; return null; end $$"),
          "create constraint trigger slow after insert on t initially deferred"
              + " for each row execute function slow()");
      Task<String> job =
          Task.start(
              () -> {
                try (Connection handedOn = rig.connect()) {
                  handedOn.setAutoCommit(false);
                  query(handedOn, "insert into t values (0)");
                  Task<Void> commit =
                      Task.start(
                          () -> {
                            handedOn.commit();
                            return null;
                          });
                  String waits = "select count(*) from pg_locks where not granted";
                  Task.until("it waited", () -> rig.database.queryLong(waits) == 1);
                  rig.submit(gate.sql);
                  String count = rig.query(COUNT);
                  gate.open();
                  commit.result();
                  return count;
                }
              });

      assertThat(job.result()).isEqualTo("0");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "&preferQueryMode=simple"})
  void aCostQuestionTakesInNoStatementOfAnotherThread(String options) throws Exception {
    try (Rig rig = rig(POSTGRESQL, Way.URL, "queue.pg_default.max_cost=1e15");
        Connection shared =
            DriverManager.getConnection(rig.database.sluiceUrl(rig.settings) + options)) {
      List.of(
              repeat(300, () -> query(shared, "insert into t values (1)")),
              repeat(300, () -> query(shared, COUNT)),
              repeat(
                  300,
                  () ->
                      assertThat(catchThrowable(() -> query(shared, "select * from nowhere")))
                          .hasMessageContaining("does not exist")))
          .forEach(Task::result);

      assertThat(rig.database.queryLong(COUNT)).isEqualTo(300);
    }
  }

  @Test
  void anOverrideReachesNoStatementOfAnotherThreadAndDoesNotStay() throws Exception {
    try (Rig rig = rig(POSTGRESQL, Way.URL);
        Connection shared = rig.connect()) {
      List.of(
              repeat(200, () -> query(shared, "/*+ SET_VAR(statement_mem=37MB) */ " + WORK_MEM)),
              repeat(200, () -> query(shared, "/*+ SET_VAR(statement_mem=38MB) */ " + WORK_MEM)),
              repeat(200, () -> assertThat(query(shared, WORK_MEM)).isEqualTo("4MB")))
          .forEach(Task::result);

      assertThat(query(shared, WORK_MEM)).isEqualTo("4MB");
    }
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void anUnwrappedConnectionHasItsCostAskedOnAnother(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way, "queue.pg_default.max_cost=5");
        Connection connection = rig.connect();
        Connection bare = rig.database.connect()) {
      rig.database.execute("insert into t values (1), (2), (3), (4), (5), (6), (7), (8)");
      connection.unwrap(bare.getClass());

      assertThat(catchThrowable(() -> query(connection, "select * from t a, t b")))
          .isInstanceOf(Refusal.class);
    }
  }

  @Test
  void byUrlAnUnwrappedConnectionGetsOverridesAgainFromItsNextBorrower() throws Exception {
    String hinted = "/*+ SET_VAR(statement_mem=37MB) */ " + WORK_MEM;
    try (Rig rig = rig(POSTGRESQL, Way.URL);
        HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(rig.database.sluiceUrl(rig.settings));
      pool.setMaximumPoolSize(1);
      try (Connection connection = pool.getConnection()) {
        connection.unwrap(PGConnection.class);
        assertThat(query(connection, hinted)).isEqualTo("4MB");
      }
      try (Connection connection = pool.getConnection()) {
        assertThat(query(connection, hinted)).isEqualTo("37MB");
      }
    }
  }
}
