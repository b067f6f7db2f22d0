package io.sluice.internal.dialect;

import static io.sluice.servers.Server.H2;
import static io.sluice.servers.Server.MARIADB;
import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.internal.dialect.DialectSession.Asked;
import io.sluice.servers.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds for a cost on every database. */
@Timeout(180)
class EstimateTest {
  @ParameterizedTest
  @EnumSource
  void aLookupCostsFarLessThanAScanAndAJoinMore(Server server) throws SQLException {
    try (DialectSession s = new DialectSession(server)) {
      s.execute("create view totals as select n, count(*) c from item group by n");
      double lookup = s.cost("select * from item where id = ?", 5);
      double scan = s.cost("select * from item");
      // PostgreSQL charges a lookup two random pages, and this table has only eleven.
      double factor = server == POSTGRESQL ? 3 : 100;

      assertThat(lookup).isPositive().isLessThan(scan / factor);
      assertThat(s.cost("select * from item a join item b on a.n = b.n")).isGreaterThan(scan * 50);
      assertThat(s.cost("select n from item union select n + 1 from item"))
          .isGreaterThan(scan * 1.5);
      assertThat(s.cost("select * from totals")).isGreaterThanOrEqualTo(scan);
      assertThat(s.cost("select * from item where id in (select n from item)"))
          .isGreaterThanOrEqualTo(scan);
      assertThat(s.cost("select * from item where id in (1, 2)")).isLessThan(scan / 2);
      assertThat(s.cost("select * from item where kind = 3")).isLessThan(scan / 2);
      assertThat(s.cost("update item set n = 1 where id = ?", 5)).isLessThan(scan / factor);
      assertThat(s.cost("update item set n = 1")).isGreaterThan(scan / 2);
      assertThat(s.cost("delete from item where n = 1")).isGreaterThan(scan / 2);
      assertThat(s.cost("select * from item where id = 5 for update")).isLessThan(scan / factor);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL,''",
    "MARIADB,''",
    "MARIADB,&useServerPrepStmts=true",
    "MYSQL,''",
    "MYSQL,&useServerPrepStmts=true"
  })
  void cheapValuesNeverVouchForAnExpensiveOne(Server server, String options) throws SQLException {
    try (DialectSession s = new DialectSession(server, options)) {
      String sql = "select * from item where kind = ?";
      double rare = 0;
      for (int run = 0; run < 12; run++) {
        rare = s.cost(sql, 3);
      }
      assertThat(s.cost(sql, 0)).isGreaterThan(rare * 3);
    }
  }

  @ParameterizedTest
  @EnumSource
  void commentsSemicolonsAndEscapesDoNotChangeTheCost(Server server) throws SQLException {
    try (DialectSession s = new DialectSession(server)) {
      double plain = s.cost("select abs(n) from item where n > 1");
      for (String sql :
          List.of(
              "select abs(n) from item where n > %s;",
              "select abs(n) from item where n > %s -- why",
              "select abs(n) from item where n > %s; -- why",
              "-- why\n/*+ query_priority=5 */ select abs(n) from item where n > %s",
              "(select abs(n) from item where n > %s)",
              "select {fn abs(n)} from item where n > %s")) {
        assertThat(s.cost(sql.formatted("1"))).as(sql).isEqualTo(plain);
        assertThat(s.cost(sql.formatted("?"), 1)).as(sql).isEqualTo(plain);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aWriteIsNotRunAndUsesNoKey(Server server) throws SQLException {
    try (DialectSession s = new DialectSession(server)) {
      String key = server == POSTGRESQL ? "serial" : "int auto_increment";
      s.execute("create table copied (id " + key + " primary key, n int)");

      s.cost("insert into copied (n) select n from item where n > ?", 0);
      s.cost("delete from item");

      s.execute("insert into copied (n) values (1)");
      assertThat(s.value("select sum(id) from copied")).isEqualTo("1");
      assertThat(s.value("select count(*) from item")).isEqualTo("2000");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "H2,''",
    "MARIADB,''",
    "MYSQL,''",
    "POSTGRESQL,''",
    "POSTGRESQL,&preferQueryMode=simple",
    "POSTGRESQL,&preferQueryMode=extendedForPrepared",
    "POSTGRESQL,&preferQueryMode=extendedCacheEverything&prepareThreshold=1",
    "POSTGRESQL,&prepareThreshold=-1",
    "POSTGRESQL,&autosave=always",
    "POSTGRESQL,&autosave=always&cleanupSavepoints=true",
    "POSTGRESQL,&autosave=conservative&defaultRowFetchSize=1"
  })
  void aBadStatementHasNoEstimateAndLeavesTheTransactionAlone(Server server, String options)
      throws SQLException {
    try (DialectSession s = new DialectSession(server, options)) {
      askBadAndGood(s);
      s.own.setAutoCommit(false);
      askBadAndGood(s);
      s.own.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      s.beginAndWrite();
      askBadAndGood(s);

      s.execute("update item set n = n + 1 where id = 1");
      assertThat(s.database.queryLong("select n from item where id = 1")).isEqualTo(1);
      assertThat(s.own.getWarnings() == null).isTrue();
      s.own.commit();
      assertThat(s.database.queryLong("select n from item where id = 1")).isEqualTo(101);
    }
  }

  private static void askBadAndGood(DialectSession s) throws SQLException {
    for (String bad :
        List.of(
            "select * from nowhere where n = %s",
            "select from where %s", "select (%s", "select %s, 'open")) {
      assertThat(s.estimate(bad.formatted("1"))).as(bad).isEmpty();
      assertThat(s.estimate(bad.formatted("?"), 1)).as(bad).isEmpty();
    }
    assertThat(s.estimate("select * from item where id = ?", 1, 2, 3, 4).isPresent())
        .isEqualTo(s.database.server() == MARIADB); // Its driver ignores spare parameters.
    assertThat(s.estimate("select * from item where id = ?", 1)).isPresent();
    assertThat(s.estimate("select * from item")).isPresent();
  }

  @ParameterizedTest
  @EnumSource
  void askingFixesNoSnapshot(Server server) throws SQLException {
    try (DialectSession s = new DialectSession(server)) {
      s.own.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      s.own.setAutoCommit(false);

      s.cost("select * from item");
      s.dialect.blocksAnyone(s.own, false);

      s.database.execute("delete from item where id = 1");
      assertThat(s.value("select count(*) from item")).isEqualTo("1999");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCallerWhoseSnapshotIsNotYetFixedIsAnsweredOnTheSideOrNotAtAll(Server server)
      throws SQLException {
    try (DialectSession s = new DialectSession(server)) {
      String sql = "select * from item";
      double cost = s.cost(sql);
      for (Connection each : List.of(s.own, s.side)) {
        each.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        each.setAutoCommit(false);
      }
      s.own.setSavepoint();

      assertThat(s.dialect.estimate(new Asked(sql, new Object[0], false, s.own, null))).isEmpty();
      assertThat(s.dialect.estimate(new Asked(sql, new Object[0], false, s.own, s.side)))
          .hasValue(cost);

      s.database.execute("delete from item where id = 1");
      assertThat(DialectSession.value(s.side, "select count(*) from item")).isEqualTo("1999");
      s.side.close();
      assertThat(s.dialect.estimate(new Asked(sql, new Object[0], false, s.own, s.side))).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
  void aLockedTableHasNoEstimateAndCostsThePoolNoConnection(Server server) throws Exception {
    try (DialectSession s = new DialectSession(server);
        HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(s.database.url());
      pool.setMaximumPoolSize(2);
      try (Connection own = pool.getConnection();
          Connection side = pool.getConnection()) {
        // PostgreSQL refuses this with 0A000, on which HikariCP evicts a connection.
        String unsupported = "select count(*) from item for update";
        s.dialect.estimate(new Asked(unsupported, new Object[0], false, own, side));
        ExplainRequest scan = new Asked("select * from item", new Object[0], false, own, side);
        s.beginAndWrite();
        FutureTask<Void> migration = s.startBlocked("alter table item add extra int");

        assertThat(s.dialect.estimate(scan)).isEmpty();

        s.own.rollback();
        migration.get();
        assertThat(s.dialect.estimate(scan)).isPresent();
        assertThat(own.isClosed() || side.isClosed()).isFalse();
      }
    }
  }

  @Test
  void h2CountsRowsThroughQuotedNamesRangesAndDerivedTables() throws SQLException {
    try (DialectSession s = new DialectSession(H2)) {
      s.execute(
          "create table \"it's (odd\" (a int, b int, primary key (a, b))",
          "insert into \"it's (odd\" select x / 10, x from system_range(1, 500)");

      assertThat(s.cost("select * from \"it's (odd\"")).isEqualTo(500);
      assertThat(s.cost("select * from \"it's (odd\" where a = 1")).isEqualTo(5);
      assertThat(s.cost("select * from \"it's (odd\" where a = 1 and b = 11")).isEqualTo(1);
      assertThat(s.cost("select ') /* PUBLIC.X.tableScan */' from item")).isEqualTo(2000);
      assertThat(s.cost("select count(*) from item")).isEqualTo(1);
      assertThat(s.cost("select * from item a join item b on b.id = a.n")).isEqualTo(4000);
      assertThat(s.cost("with c as (select * from item) select * from c, c d"))
          .isEqualTo(4_002_000);
      assertThat(s.cost("select sum(x) from system_range(1, 70000)")).isEqualTo(70_000);
      assertThat(s.estimate("select sum(x) from system_range(1, ?)", 5)).isEmpty();
    }
  }

  @Test
  void h2RunsNoFunctionOfTheApplication() throws SQLException {
    try (DialectSession s = new DialectSession(H2)) {
      s.execute(
          "create alias note deterministic for 'java.lang.System.setProperty'",
          "create alias absolute for 'java.lang.Math.abs(int)'");

      assertThat(s.estimate("select note('sluice.noted', 'yes') from item")).isEmpty();
      assertThat(s.estimate("select absolute(n), soundex('a') from item")).isPresent();

      assertThat(System.clearProperty("sluice.noted")).isNull();
    }
  }

  @Test
  void h2AsksInTheCallersSchemaAndRestoresTheSide() throws SQLException {
    try (DialectSession s = new DialectSession(H2)) {
      s.execute(
          "create schema other",
          "set schema other",
          "create table item as select x from system_range(1, 30)");
      s.own.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      s.own.setAutoCommit(false);

      assertThat(s.cost("select * from item")).isEqualTo(30);
      assertThat(s.side.getSchema()).isEqualTo("PUBLIC");
    }
  }
}
