package io.sluice.limits;

import static io.sluice.limits.Items.JOIN;
import static io.sluice.limits.Items.LOOKUP;
import static io.sluice.limits.Items.SCAN;
import static io.sluice.limits.Items.assertOverCost;
import static io.sluice.limits.Items.execute;
import static io.sluice.limits.Items.fill;
import static io.sluice.limits.Items.rig;
import static io.sluice.limits.Items.scans;
import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.MYSQL;
import static io.sluice.servers.Server.POSTGRESQL;
import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.SluiceDataSource;
import io.sluice.api.Workload;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.apache.commons.dbcp2.BasicDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** On which connection a cost is asked, and with how many statements. */
class AskingTest {
  private static final String EVERYWHERE = "io.sluice.limits.Items#everywhere";
  private static final String MYSQL_FAMILY = "io.sluice.limits.Items#mySqlFamily";

  /** If there is a pool, its one connection is the caller's: a wait for another would not end. */
  private static Rig withNoSpareConnection(Server server, Way way) throws Exception {
    Rig rig = rig(server, way, scans(server, "max_cost", 3));
    if (rig.pool != null) {
      rig.pool.setMaximumPoolSize(1);
    }
    return rig;
  }

  @ParameterizedTest
  @MethodSource(EVERYWHERE)
  void everyStatementOfAnOrdinaryTransactionHasAnEstimateThoughThePoolIsFull(Server server, Way way)
      throws Exception {
    String rewrite = "update item set n = n + 1 where n > 100";
    try (Rig rig = withNoSpareConnection(server, way);
        Connection connection = rig.connect();
        Statement batch = connection.createStatement()) {
      assertOverCost(() -> execute(connection, JOIN));
      execute(connection, LOOKUP);
      assertOverCost(() -> execute(connection, JOIN));

      connection.setAutoCommit(false);
      for (int transaction = 0; transaction < 2; transaction++) {
        assertOverCost(() -> execute(connection, JOIN));
        execute(connection, LOOKUP, "update item set n = n + 1 where id = 5");
        assertOverCost(() -> execute(connection, JOIN));
        for (int i = 0; i < 5; i++) {
          batch.addBatch(rewrite);
        }
        assertOverCost(batch::executeBatch);
        assertThat(rig.database.queryLong(LOOKUP)).isEqualTo(5 + transaction);
        connection.commit();
      }
      assertThat(rig.database.queryLong(LOOKUP)).isEqualTo(7);

      connection.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
      execute(connection, "update item set n = 0 where id = 5");
      assertOverCost(() -> execute(connection, JOIN));
      connection.rollback();
    }
  }

  @ParameterizedTest
  @EnumSource
  void postgresAsksWithTheTemporaryTablesOfATransactionThatHasOnlySetThings(Way way)
      throws Exception {
    try (Rig rig = withNoSpareConnection(POSTGRESQL, way);
        Connection connection = rig.connect()) {
      execute(connection, "create temp table mine as select * from item");
      connection.setAutoCommit(false);
      execute(connection, "set transaction read only", "set local application_name = 'x'");

      assertOverCost(() -> execute(connection, JOIN.replace("item", "mine")));
    }
  }

  @ParameterizedTest
  @EnumSource
  void postgresAsksAsideWithTheCallersRoleAndPath(Way way) throws Exception {
    try (Rig rig = rig(POSTGRESQL, way, scans(POSTGRESQL, "max_cost", 3));
        Connection connection = rig.connect()) {
      rig.database.asNewUser("tenant");
      rig.database.execute(
          "create schema tenant authorization tenant",
          "create table tenant.theirs as select * from item",
          "alter table tenant.theirs owner to tenant");
      // The path is "$user", public.
      execute(connection, "begin isolation level repeatable read", "set local role tenant");

      assertOverCost(() -> execute(connection, JOIN.replace("item", "theirs")));
      execute(connection, "rollback");
    }
  }

  @ParameterizedTest
  @MethodSource(EVERYWHERE)
  void theCallersSchemaIsAsked(Server server, Way way) throws Exception {
    boolean catalogs = server == MARIADB || server == MYSQL;
    String other = server == H2 ? "OTHER" : "other";
    try (Rig rig = withNoSpareConnection(server, way)) {
      rig.database.execute(
          "create schema other",
          "create table other.theirs as select * from item",
          server == POSTGRESQL ? "analyze other.theirs" : "analyze table other.theirs");
      try (Connection connection = rig.connect()) {
        String home = catalogs ? connection.getCatalog() : connection.getSchema();
        use(connection, catalogs, other);
        assertOverCost(() -> execute(connection, JOIN.replace("item", "theirs")));
        use(connection, catalogs, home); // The pool would not.
      } finally {
        rig.database.execute("drop table other.theirs", "drop schema other");
      }

      assertOverCost(() -> rig.query(JOIN));
      assertThat(rig.query(LOOKUP)).isEqualTo("5");
    }
  }

  @ParameterizedTest
  @MethodSource(MYSQL_FAMILY)
  void aUseStatementIsFollowed(Server server, Way way) throws Exception {
    try (Rig rig = new Rig(server, way, scans(server, "max_cost", 3));
        TestDatabase other = server.newDatabase();
        Connection there = other.connect();
        Connection connection = rig.connect()) {
      fill(other);
      execute(connection, "use " + there.getCatalog());

      assertOverCost(() -> execute(connection, JOIN));
    }
  }

  @ParameterizedTest
  @MethodSource(MYSQL_FAMILY)
  void aLockingReadOfALockedRowHasAnEstimate(Server server, Way way) throws Exception {
    try (Rig rig = rig(server, way, scans(server, "max_cost", 3));
        Connection connection = rig.connect()) {
      connection.setAutoCommit(false);
      execute(connection, "update item set n = 0 where id = 5");
      String sql = "select a.id from item c, item a join item b on a.n = b.n where c.id = 5 ";

      for (String clause : List.of("for update", "FOR UPDATE NOWAIT;", "lock in share mode")) {
        assertOverCost(() -> execute(connection, sql + clause));
      }
      connection.rollback();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void oneSideConnectionServesManyQuestionsAndIsClosedAfterwards(Server server) throws Exception {
    String others = "select count(*) - 1 from information_schema.processlist where db = database()";
    try (Rig rig = rig(server, Way.URL, scans(server, "max_cost", 3))) {
      try (Connection connection = rig.connect()) {
        execute(connection, LOOKUP, SCAN, LOOKUP);
        Task.until("there was one more connection", () -> rig.database.queryLong(others) == 2);
      }
      Task.until("it was closed", () -> rig.database.queryLong(others) == 0);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void anOldPasswordIsTriedOnceAndTheNextLoginReplacesIt(Server server) throws Exception {
    String denied = "show global status like 'Aborted_connects'";
    try (Rig rig = rig(server, Way.URL, scans(server, "max_cost", 3));
        Connection admin = rig.database.connect()) {
      String url = rig.database.asNewUser("rotated").sluiceUrl(rig.settings);
      String old = url.replaceFirst(".*password=([^&]+).*", "$1");
      url = url.replaceFirst("user=\\w+&password=[^&]+&", "");
      try (Connection connection = DriverManager.getConnection(url, "rotated", old)) {
        execute(admin, "alter user rotated identified by 'second'");
        long before = status(admin, denied);
        for (int i = 0; i < 10; i++) {
          assertOverCost(() -> execute(connection, JOIN));
        }
        assertThat(status(admin, denied) - before).isEqualTo(1);

        DriverManager.getConnection(url, "rotated", "second").close();
        execute(connection, "set @ran_a_command = 1"); // Now only a side connection can be asked.
        assertOverCost(() -> execute(connection, JOIN));
      } finally {
        execute(admin, "drop user rotated");
      }
    }
  }

  @Test
  void aPoolThatCannotConnectIsNotAskedForASpareByEveryStatement() throws Exception {
    String denied = "show global status like 'Aborted_connects'";
    try (Rig rig = rig(MARIADB, Way.URL, scans(MARIADB, "max_cost", 3));
        Connection admin = rig.database.connect();
        BasicDataSource pool = new BasicDataSource()) {
      pool.setUrl(rig.database.asNewUser("pooled").url());
      SluiceDataSource source = SluiceDataSource.wrap(pool, rig.settings);
      source.getConnection().close();
      execute(admin, "alter user pooled identified by 'second'");
      long before = status(admin, denied);
      for (int i = 0; i < 30; i++) {
        try (Connection connection = source.getConnection()) {
          assertOverCost(() -> execute(connection, JOIN));
        }
      }
      assertThat(status(admin, denied) - before).isBetween(1L, 5L);
      execute(admin, "drop user pooled");
    }
  }

  private static long status(Connection connection, String show) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(show)) {
      row.next();
      return row.getLong(2);
    }
  }

  /** PostgreSQL's figure is transactions, which under auto-commit are round trips. */
  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, URL, 1",
    "POSTGRESQL, DATA_SOURCE, 1",
    "MARIADB, URL, 1",
    "MARIADB, DATA_SOURCE, 1",
    "MYSQL, URL, 1",
    "MYSQL, DATA_SOURCE, 3",
    "H2, URL, 2",
    "H2, DATA_SOURCE, 2"
  })
  void theServerSeesNoExtraStatementWithoutACostLimitAndFewWithOne(
      Server server, Way way, int extra) throws Exception {
    try (Rig rig =
            rig(
                server,
                way,
                "database.cpus = 2",
                "queue.pg_default.memory_limit = 2GB",
                "queue.costed.max_cost = 1e9");
        Connection connection = rig.connect();
        Connection observer = rig.database.connect()) {
      assertThat(seenFor(100, connection, observer, server)).isEqualTo(100);
      try (var ignored = Workload.current().withQueue("costed").open()) {
        assertThat(seenFor(100, connection, observer, server)).isEqualTo(100 + 100 * extra);
      }
    }
  }

  /** What the server counts for this many lookups. */
  private static long seenFor(
      int lookups, Connection connection, Connection observer, Server server) throws SQLException {
    if (server == H2) {
      execute(observer, "set query_statistics true");
    }
    try (PreparedStatement lookup =
        connection.prepareStatement("select n from item where id = ?")) {
      long fewest = Long.MAX_VALUE;
      // The server also counts a pool's upkeep, which comes now and then.
      for (int round = 0; round < 4; round++) {
        long before = seen(connection, observer, server);
        for (int id = 1; id <= lookups; id++) {
          lookup.setInt(1, id);
          lookup.executeQuery().close();
        }
        fewest = Math.min(fewest, seen(connection, observer, server) - before - 1);
      }
      return fewest;
    }
  }

  /** A count that grows by one for being read. */
  private static long seen(Connection connection, Connection observer, Server server)
      throws SQLException {
    try (var ignored = Workload.unmanaged().open();
        Statement statement = (server == POSTGRESQL ? connection : observer).createStatement();
        ResultSet row =
            statement.executeQuery(
                switch (server) {
                  case POSTGRESQL ->
                      "select 0, split_part(virtualxid, '/', 2) from pg_locks"
                          + " where pid = pg_backend_pid() and locktype = 'virtualxid'";
                  case MARIADB, MYSQL -> "show global status like 'Questions'";
                  case H2 ->
                      "select rand(), sum(execution_count) from information_schema.query_statistics";
                })) {
      row.next();
      return row.getLong(2);
    }
  }

  private static void use(Connection connection, boolean catalogs, String name)
      throws SQLException {
    if (catalogs) {
      connection.setCatalog(name);
    } else {
      connection.setSchema(name);
    }
  }
}
