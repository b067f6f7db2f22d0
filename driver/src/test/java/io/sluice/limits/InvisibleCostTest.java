package io.sluice.limits;

import static io.sluice.limits.Items.LOOKUP;
import static io.sluice.limits.Items.SCAN;
import static io.sluice.limits.Items.execute;
import static io.sluice.limits.Items.fill;
import static io.sluice.limits.Items.rig;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.MYSQL;
import static io.sluice.servers.Server.POSTGRESQL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.net.URL;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** An application sees the same with a cost limit as through the bare driver. */
class InvisibleCostTest {
  private static final String GATE = "queue.pg_default.max_cost = 1e12";

  /** Where a question can go. */
  enum Setup {
    URL,
    POOL,
    FULL_POOL;

    Rig rig(Server server, String... settings) throws Exception {
      Rig rig = Items.rig(server, this == URL ? Way.URL : Way.DATA_SOURCE, settings);
      if (this == FULL_POOL) {
        rig.pool.setMaximumPoolSize(1);
      }
      return rig;
    }
  }

  static Stream<Arguments> everywhere() {
    return Stream.of(Server.values())
        .flatMap(server -> Stream.of(Setup.values()).map(setup -> Arguments.of(server, setup)));
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void rowsCountsKeysWarningsErrorsAndTransactionsAreTheSame(Server server, Setup setup)
      throws Exception {
    List<String> expected;
    try (TestDatabase bare = server.newDatabase();
        Connection connection = bare.connect()) {
      fill(bare);
      expected = new Application(bare, connection).run();
    }
    try (Rig rig = setup.rig(server, GATE);
        Connection connection = rig.connect()) {
      assertThat(new Application(rig.database, connection).run()).isEqualTo(expected);
    }
    assertThat(expected).contains("select body from note where n = 50 -> [from a reader]");
  }

  @ParameterizedTest
  @MethodSource("everywhere")
  void aSnapshotIsTakenAfterTheWait(Server server, Setup setup) throws Exception {
    try (Rig rig =
        setup.rig(
            server, GATE, "queue.pg_default.active_statements = 1", "deadlock_timeout = 9m")) {
      Rig.Gate first = rig.gate();
      try (Connection connection = rig.connect();
          Connection other = DriverManager.getConnection(rig.database.sluiceUrl(rig.settings))) {
        connection.setTransactionIsolation(TRANSACTION_REPEATABLE_READ);
        connection.setAutoCommit(false);
        int n = 10;
        for (String start : List.of("", "savepoint early", "delete from item where id = 9")) {
          // On PostgreSQL and H2, a write has fixed the snapshot already.
          if (start.startsWith("delete") && (server == POSTGRESQL || server == H2)) {
            continue;
          } else if (!start.isEmpty()) {
            execute(connection, start);
          }
          Rig.Gate gate = start.isEmpty() ? first : rig.gate();
          Task<String> holder = Task.start(() -> Rig.query(other, gate.sql));
          rig.awaitRunning("pg_default", 1);
          // A new shape, since a short one would not wait after a write.
          String sql = "select n as n" + ++n + " from item where id = 5";
          Task<String> reader = Task.start(() -> Rig.query(connection, sql));
          rig.awaitWaiting(1);

          rig.database.execute("update item set n = " + n + " where id = 5");
          gate.open();

          assertThat(reader.result()).as(start).isEqualTo(String.valueOf(n));
          holder.result();
          connection.rollback();
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void askingWhetherAWriteCallsAStoredFunctionTakesNoSnapshot(Server server) throws Exception {
    try (Rig rig = Setup.FULL_POOL.rig(server, GATE);
        Connection connection = rig.connect()) {
      rig.gate();
      connection.setAutoCommit(false);
      execute(connection, "delete from item where id = 8", "delete from item where id = 9");

      rig.database.execute("update item set n = 77 where id = 5");

      assertThat(Rig.query(connection, LOOKUP)).isEqualTo("77");
    }
  }

  /** Meets each hazard of asking for a cost, and writes down all that it can see. */
  private static final class Application {
    private final TestDatabase database;
    private final Server server;
    private final Connection connection;
    private final List<String> seen = new ArrayList<>();

    Application(TestDatabase database, Connection connection) {
      this.database = database;
      this.server = database.server();
      this.connection = connection;
    }

    List<String> run() throws SQLException {
      database.execute("create table note (id serial primary key, n int, body text)");
      if (server == MARIADB || server == MYSQL) {
        mySqlHazards();
      } else if (server == POSTGRESQL) {
        postgresHazards();
      }
      commonHazards();
      connection.setAutoCommit(false);
      commonHazards();
      committed();
      connection.commit();
      errors();
      connection.rollback();
      committed();
      return seen;
    }

    private void commonHazards() throws SQLException {
      run(LOOKUP, "update item set n = n + 1 where id <= 5", LOOKUP + " for update", SCAN);
      try (PreparedStatement insert =
              connection.prepareStatement(
                  "insert into note (n) select n from item where id <= ? order by id",
                  new String[] {"id"});
          PreparedStatement store =
              connection.prepareStatement("update note set n = 50, body = ? where id = 1")) {
        insert.setInt(1, 3);
        seen.add(insert.executeUpdate() + " " + rows(insert.getGeneratedKeys()));
        store.setAsciiStream(1, new ByteArrayInputStream("from a stream".getBytes(UTF_8)), 13);
        store.executeUpdate();
        run("select body from note where n = 50");
        store.setCharacterStream(1, new StringReader("from a reader"));
        store.executeUpdate();
        run("select body from note where n = 50");
      }
      if (connection.getAutoCommit()) {
        errors();
      }
    }

    private void errors() throws SQLException {
      run("update item set n = 99 where id = 6", "select nothing_such from item", LOOKUP);
      run("select from item where", "update item set id = 1 where id = 2", LOOKUP);
    }

    private void postgresHazards() throws SQLException {
      database.execute(
          "create sequence ticket",
          "create function take() returns bigint immutable language plpgsql as"
              + " $$ begin raise warning 'taken'; return nextval('ticket'); end $$");
      run("select id from item where id = take()", "select nextval('ticket')");
      run("analyze item", "(select 1 from item limit 1); update item set n = n + 1 where id = 5");
      run("begin", "set local statement_timeout = '77s'", "delete from item where id = 1999");
      run("select id from item where id = take()", "show statement_timeout");
      run("show transaction_read_only", "select 1 / (n - n) from item", LOOKUP, "rollback");
      run("begin read only", "delete from item", "rollback", "select count(*) from item");
    }

    private void mySqlHazards() throws SQLException {
      database.execute(
          "create table calls (n int) engine = myisam",
          "create function noted() returns int deterministic begin insert into calls values (1);"
              + " set @calls = coalesce(@calls, 0) + 1; return 1; end");
      // The first borrows, so the rest meet a connection that has run no SET.
      run("select id from item where id = noted()", "select id from item where id = noted()");
      run("select count(*), @calls from calls", "select id, @x := id from item where id = 3");
      run("delete from item where id > 1997", "select row_count(), @x from item where id = 1");
      run("delete from item where id > 1995", "select row_count() from item where id = 1");
      run("insert ignore into note (n) select 1e20 from item where id = 1", "show warnings");
      run("select id from item where id = '1x'", "select id from note where id = last_insert_id()");
      run("select sql_calc_found_rows id from item order by id limit 1");
      run("select found_rows() from item where id = 1");
      run("set transaction read only", "delete from item where id = 1990");
      run("set transaction read write", "delete from item where id = 1991");
      run("create temporary table mine (n int)", "insert into mine select n from item");
      run("select sum(n) from mine", "begin", "delete from mine where n = 1");
      run("select sum(n) from mine", "rollback", "select sum(n) from mine");
      run("lock tables item read", LOOKUP, "select count(*) from note", "unlock tables");
    }

    private void committed() throws SQLException {
      seen.add("committed " + database.queryLong(SCAN));
    }

    private void run(String... statements) throws SQLException {
      for (String sql : statements) {
        StringBuilder outcome = new StringBuilder(sql + " -> ");
        try (Statement statement = connection.createStatement()) {
          outcome.append(
              statement.execute(sql) ? rows(statement.getResultSet()) : statement.getUpdateCount());
          // The driver would send SHOW WARNINGS, and so change ROW_COUNT(), only if there are any.
          for (SQLWarning w = statement.getWarnings(); w != null; w = w.getNextWarning()) {
            outcome.append(" warning ").append(w.getMessage());
          }
        } catch (SQLException e) {
          outcome.append(e.getClass()).append(e.getSQLState()).append(e.getMessage());
        }
        seen.add(outcome.toString().replaceAll("conn=\\d+|test\\d+", ""));
      }
    }

    private static List<String> rows(ResultSet rows) throws SQLException {
      List<String> cells = new ArrayList<>();
      while (rows.next()) {
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
          cells.add(rows.getString(i));
        }
      }
      return cells;
    }
  }
}
