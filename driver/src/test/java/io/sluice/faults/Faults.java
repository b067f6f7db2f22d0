package io.sluice.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;

/** A queue of one on a table of five rows, and what the tests of faults ask of it. */
final class Faults {
  static final String QUEUE = "pg_default";
  static final String ROWS = "select x from t order by x";

  private Faults() {}

  static Rig rig(Server server, Way way, String... more) throws Exception {
    String[] settings =
        Stream.concat(Stream.of("queue.pg_default.active_statements=1"), Stream.of(more))
            .toArray(String[]::new);
    Rig rig = new Rig(server, way, settings);
    rig.database.execute("create table t(x int)", "insert into t values (1), (2), (3), (4), (5)");
    return rig;
  }

  /** A statement whose rows PostgreSQL and MariaDB hand over two at a time. */
  static Statement streaming(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    Statement statement = connection.createStatement();
    statement.setFetchSize(2);
    return statement;
  }

  /** Returns once the server, not just the driver, has a statement at a gate. */
  static void awaitAtGate(Rig rig) {
    String sql =
        switch (rig.database.server()) {
          case POSTGRESQL ->
              "select count(*) from pg_stat_activity"
                  + " where datname = current_database() and wait_event = 'advisory'";
          case MARIADB, MYSQL ->
              "select count(*) from information_schema.processlist"
                  + " where db = database() and state = 'User lock'";
          case H2 ->
              "select count(*) from information_schema.sessions"
                  + " where executing_statement like 'select gate%'";
        };
    Task.until("a statement reached the gate", () -> rig.database.queryLong(sql) == 1);
  }

  /** The limit is neither less nor more than it was: one statement runs, and the next waits. */
  static void assertFullLimit(Rig rig) throws SQLException {
    rig.awaitRunning(QUEUE, 0);
    if (rig.pool != null) {
      // HikariCP lends a connection that was in use within half a second without checking it.
      rig.pool.getHikariPoolMXBean().softEvictConnections();
    }
    Rig.Gate gate = rig.gate();
    Task<String> first = rig.submit(gate.sql);
    Task<String> second = rig.submit(ROWS);
    assertThat(rig.running(QUEUE)).isEqualTo(1);
    assertThat(rig.waiting()).isEqualTo(1);
    gate.open();
    assertThat(first.result()).isEqualTo("" + gate.number);
    assertThat(second.result()).isEqualTo("1");
  }
}
