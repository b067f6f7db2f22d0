package io.sluice.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.internal.dialect.DialectSession.Asked;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import io.sluice.testing.Rig;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(180)
class MySqlFamilyTest {
  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void theCallersSessionIsUntouched(Server server) throws SQLException {
    try (DialectSession s = new DialectSession(server)) {
      s.execute("create table note (id int auto_increment primary key, n tinyint)");
      s.execute("insert ignore into note (n) values (1), (1000)");
      askEverything(s);
      assertThat(s.value("select concat_ws(' ', row_count(), @@warning_count, last_insert_id())"))
          .isEqualTo("2 1 1");

      s.execute("set transaction read only");
      askEverything(s);
      assertThatThrownBy(() -> s.execute("delete from note")).hasMessageContaining("READ ONLY");
    }
  }

  private static void askEverything(DialectSession s) throws SQLException {
    s.cost("select * from item");
    assertThat(s.dialect.blocksAnyone(s.own, false)).isEqualTo(Blocking.UNKNOWN);
    s.dialect.applyOverrides(s.own, 1 << 20, 2).finish(true);
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void restoringASettingWouldOverwriteTheRowCount(Server server) throws SQLException {
    try (DialectSession s = new DialectSession(server)) {
      s.execute("delete from item where id <= 3", "set session sort_buffer_size = default");

      assertThat(s.value("select row_count()")).isEqualTo("0");

      // Nor can it wait for a statement that does not read the count: the text does not tell.
      s.execute("create procedure audit() select row_count()", "delete from item where id <= 5");
      assertThat(s.value("call audit()")).isEqualTo("2");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aSmallSortBufferFailsAQueryInsteadOfSpilling(Server server) throws SQLException {
    try (DialectSession s = new DialectSession(server)) {
      String sort = "select id from wide order by a, b, c, d";
      s.execute(
          "create table wide (id int, a text, b text, c text, d text)",
          "insert into wide select id, repeat(n, 30000), n, n, n from item where id <= 50",
          "set max_sort_length = 30000, sort_buffer_size = 16777216",
          sort,
          "set sort_buffer_size = 32768");

      assertThatThrownBy(() -> s.execute(sort)).hasMessageContaining("Out of sort memory");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void noStoredFunctionIsRunAndBuiltInOnesKeepTheirEstimate(Server server) throws SQLException {
    try (DialectSession s = new DialectSession(server)) {
      s.execute(
          "create table calls (n int) engine = myisam",
          "create function note() returns int deterministic reads sql data"
              + " begin insert into calls values (1); return 1; end",
          "create function `lock it`() returns int deterministic no sql"
              + " return get_lock(database(), 0)",
          "create view noted as select * from item where id = note()");
      String database = s.value("select database()");

      for (boolean inTransaction : new boolean[] {false, true}) {
        if (inTransaction) {
          s.own.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
          s.beginAndWrite();
        }
        for (String sql :
            List.of(
                "select * from item where id = note()",
                "select * from item where id = `lock it`()",
                "select * from item where id = " + database + " . `NOTE` /* why */ ()",
                "select * from (select * from item where id = note() for update) x",
                "select * from noted",
                "update item set n = 1 where id = note()",
                "update noted set n = 1",
                "insert into calls (n) select n from " + database + ".noted")) {
          assertThat(s.estimate(sql)).as(sql).isEmpty();
        }
        assertThat(s.estimate("select soundex(n) as note from item")).isPresent();
        assertThat(s.estimate("update item set n = crc32(n) where n > 1")).isPresent();
      }

      assertThat(s.value("select count(*) from calls")).isEqualTo("0");
      assertThat(s.value("select is_used_lock(database())")).isNull();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void whatDependsOnTheSessionHasNoEstimate(Server server) throws SQLException {
    try (DialectSession s = new DialectSession(server)) {
      s.execute("create temporary table mine (n int)");

      assertThat(s.estimate("select * from mine")).isEmpty();
      assertThat(s.estimate("select * from item, (select @seen := 1) v")).isEmpty();
      assertThat(s.estimate("select * from item, (select GET_LOCK('a', 0)) v")).isEmpty();
      assertThat(s.estimate("select 'ann@example.org' from item")).isPresent();

      assertThat(DialectSession.value(s.side, "select coalesce(@seen, is_used_lock('a'))"))
          .isNull();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MARIADB,''",
    "MARIADB,&useCatalogTerm=SCHEMA",
    "MYSQL,''",
    "MYSQL,&databaseTerm=SCHEMA"
  })
  void theSideFollowsTheCallersDatabaseAndComesBack(Server server, String options)
      throws SQLException {
    try (DialectSession s = new DialectSession(server, options);
        TestDatabase other = server.newDatabase();
        Connection there = other.connect()) {
      other.execute("create table only_here (n int)");
      String home = s.value("select database()");
      s.execute("use " + there.getCatalog());

      assertThat(s.estimate("select * from only_here")).isPresent();
      assertThat(s.estimate("select * from item")).isEmpty();

      assertThat(DialectSession.value(s.side, "select database()")).isEqualTo(home);
    }
  }

  @ParameterizedTest
  @CsvSource({"MARIADB,jdbc:mysql", "MYSQL,jdbc:mariadb"})
  void theOtherProductsDriverGivesTheSameAnswers(Server server, String scheme) throws SQLException {
    try (DialectSession s = new DialectSession(server)) {
      String url = s.database.url().replaceFirst("jdbc:\\w+", scheme);
      try (Connection own = DriverManager.getConnection(url);
          Connection side = DriverManager.getConnection(url);
          Statement statement = own.createStatement()) {
        Dialect dialect = Dialects.named(ServerType.of(own).dialect());
        String sql = "select * from item where n > ?";

        assertThat(ServerType.of(own).dialect().name()).isEqualTo(server.name());
        assertThat(dialect.estimate(new Asked(sql, new Object[] {1}, false, own, side)))
            .hasValue(s.cost(sql, 1));
        statement.setFetchSize(10);
        assertThat(dialect.streams(statement, statement.executeQuery("select * from item"), true))
            .isEqualTo(scheme.equals("jdbc:mariadb"));
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aNameThatAnAnonymousAccountLetInIsNotTheUser(Server server) throws SQLException {
    try (TestDatabase database = server.newDatabase();
        Connection admin = database.connect()) {
      // For any host, a named account still comes first, so other tests' logins are unaffected.
      database.execute(
          "create user ''@'%'", "grant select on " + admin.getCatalog() + ".* to ''@'%'");
      try (Connection guest =
          DriverManager.getConnection(
              database.url().replaceFirst("user=\\w+&password=[^&]+", "user=boss"))) {
        assertThat(guest.getMetaData().getUserName()).startsWith("boss");
        assertThat(Dialects.named(ServerType.of(guest).dialect()).authenticatedUser(guest))
            .isEmpty();
      } finally {
        database.execute("drop user ''@'%'");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void noFunctionIsRunThatHasAQuotedNameOrThatOnlyAViewCanSee(Server server) throws SQLException {
    try (DialectSession s = new DialectSession(server)) {
      s.execute(
          "create table calls (n int) engine = myisam",
          "create function note() returns int deterministic reads sql data"
              + " begin insert into calls values (1); return 1; end",
          "create view noted as select * from item where id = note()");
      String url = s.database.asNewUser("viewer").url();
      s.execute(
          "revoke execute, alter routine, create routine on "
              + s.own.getCatalog()
              + ".* from viewer");
      try (Connection own = DriverManager.getConnection(url);
          Connection side = DriverManager.getConnection(url)) {
        var write =
            new DialectSession.Asked("update noted set n = 1", new Object[0], false, own, side);
        assertThat(s.dialect.estimate(write)).isEmpty();
      }
      Rig.query(s.side, "set sql_mode = 'ANSI_QUOTES'");
      assertThat(s.estimate("update item set n = 1 where id = \"note\"()")).isEmpty();
      assertThat(s.estimate("select * from item where id = \"note\" ()")).isEmpty();

      assertThat(s.value("select count(*) from calls")).isEqualTo("0");
    }
  }
}
