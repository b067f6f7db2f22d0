package io.sluice.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.internal.sql.Fuzzer;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which texts are Sluice's own, and what is said of one that is wrong. */
public class AdminScriptTest {
  private static boolean isAdmin(String sql, Lexicon lexicon) {
    try {
      return AdminScript.parse(sql, lexicon, null) != null;
    } catch (SQLException refusedBySluice) {
      return true;
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select 'SHOW RESOURCE QUEUES; select * from pg_resqueue' from t",
        "select 1 /* ; DROP RESOURCE QUEUE q */ -- ; SET statement_mem = 1",
        "select resource queue from t",
        "select pg_resqueue, pg_resqueue_status from t order by a, pg_resqueue",
        "select * from t pg_resqueue where pg_resqueue.x in (1, pg_resqueue)",
        "select extract(year from pg_resqueue) from t where a is distinct from pg_resqueue",
        "select * from mine.pg_resqueue, pg_resqueue_old, pg_resqueue.t, gp_resqueue_status",
        "with pg_resqueue as (select 1) select * from pg_resqueue",
        "with pg_resqueue(a) as (select 1) select * from pg_resqueue",
        "create table pg_resqueue(statement_mem int)",
        "update t set statement_mem = 1, query_priority = 2",
        "update sluice.t set sluice.t.mode = 1",
        "explain queue",
        "explain queue id",
        "explain queue.t",
        "SET MODE MySQL",
        "SET deadlock_timeout = '1s'",
        "SET statement_mem.mine = 1",
        "SHOW VARIABLES LIKE 'statement%'",
        "SHOW VARIABLES LIKE 'x' || 'y'",
        "CREATE RESOURCE GROUP queue TYPE = USER",
        "GRANT rds_superuser TO ann",
        "CREATE ROLE ann IN ROLE rds_superuser",
        "ALTER ROLE rds_superuser WITH LOGIN",
        "ALTER ROLE ann SET statement_mem = '1GB'",
        "create procedure p() begin select 1; set query_priority = 1; end"
      })
  void whatOnlyLooksAlikeIsTheDatabases(String sql) {
    for (Lexicon lexicon : Lexicon.values()) {
      assertThat(isAdmin(sql, lexicon)).as("%s", lexicon).isFalse();
    }
  }

  @Test
  void commentsAreThoseOfTheDatabase() {
    assertThat(isAdmin("# all\nSHOW RESOURCE QUEUES", Lexicon.MYSQL)).isTrue();
    assertThat(isAdmin("/* /* */ SHOW RESOURCE QUEUES -- */", Lexicon.MYSQL)).isTrue();
    assertThat(isAdmin("/* /* */ SHOW RESOURCE QUEUES -- */", Lexicon.POSTGRESQL)).isFalse();
  }

  @Test
  void aTextIsNotTakenApartWhereAServersSettingMayMakeALiteralOfIt() {
    String sql = "select 'a\\'; SET query_priority = 1; -- '";
    assertThat(Shape.of(sql, Lexicon.POSTGRESQL).has(Trait.MAY_BE_ADMIN)).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          CREATE RESOURCE QUEUE | position 22: expected a queue's name
          CREATE RESOURCE QUEUE q (MAX_COST=1) | position 25: expected WITH
          CREATE RESOURCE QUEUE q WITH (MAX_COST 1) | position 40: expected "="
          CREATE RESOURCE QUEUE q WITH (MAX_COST=1 | position 41: expected "," or ")"
          CREATE RESOURCE QUEUE q WITH (MAX_COST='1) | position 40: expected a value
          CREATE RESOURCE QUEUE q WITH (COST=1) | option "cost" is not a valid resource queue option
          CREATE RESOURCE QUEUE q WITH (x.max_cost=1) | not a valid resource queue option
          CREATE RESOURCE QUEUE q COST THRESHOLD 1 WITH (MAX_COST=1) | redundant options: max_cost
          ALTER RESOURCE QUEUE q | position 23: expected WITH or WITHOUT
          ALTER ROLE CURRENT_USER RESOURCE QUEUE q | position 12: expected a role's name
          select 1; SET query_priority 3 | position 30: expected "="
          SET query_priority = 1, work_mem = 2 | position 23: expected the end of the statement
          CANCEL STATEMENT ? | position 18: expected a value
          SHOW ADB_CONFIG x | position 17: expected KEY
          """)
  void aSyntaxErrorSaysWhereAndWhatWasExpected(String sql, String message) {
    assertThatThrownBy(() -> AdminScript.parse(sql, Lexicon.POSTGRESQL, null))
        .hasMessageEndingWith(message)
        .hasFieldOrPropertyWithValue("SQLState", "42601");
  }

  @Test
  @Timeout(60)
  void aHugeTextIsReadInOnePass() {
    String literal = "'" + "x".repeat(1_000_000) + "'";
    assertThat(isAdmin("select " + literal + " from pg_resqueue", Lexicon.H2)).isTrue();
    assertThat(isAdmin("select " + "1,".repeat(200_000) + "pg_resqueue", Lexicon.H2)).isFalse();
    assertThat(isAdmin("select 1;".repeat(20_000) + "RESET statement_mem", Lexicon.H2)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select a from t where parameters like 'x' or variables like 'y'",
        "update t set statement_mem = 1",
        "insert into t select resource queue from pg_resqueue_old"
      })
  void sluicesWordsCountOnlyInItsOwnKindsOfStatement(String sql) {
    assertThat(Shape.of(sql, Lexicon.POSTGRESQL).has(Trait.MAY_BE_ADMIN)).isFalse();
  }

  @Test
  void ownSqlPastItsSizeIsRefusedAndTheDatabasesIsNot() throws SQLException {
    String text = "x".repeat(Words.MAX_LENGTH);
    for (String sql :
        List.of(
            "SET statement_mem = '" + text + "'",
            "EXPLAIN QUEUE select '" + text + "'",
            "select * from pg_resqueue where rsqname = '" + text + "'",
            ("SET statement_mem = '" + text.substring(Words.MAX_LENGTH / 2) + "';").repeat(2))) {
      assertThatThrownBy(() -> AdminScript.parse(sql, Lexicon.POSTGRESQL, null))
          .hasMessageEndingWith("at most 1048576 characters")
          .hasFieldOrPropertyWithValue("SQLState", "22023");
    }
    assertThat(AdminScript.parse("SHOW VARIABLES LIKE '" + text + "'", Lexicon.MYSQL, null))
        .isNull();
    assertThat(AdminScript.parse("RESET statement_mem; select '" + text + "'", Lexicon.H2, null))
        .isNotNull();
  }

  @Test
  void anyTextIsParsedOrRefusedWithAReason() throws Exception {
    Fuzzer.fuzz(
        OwnSqlTarget.class,
        "CREATE RESOURCE QUEUE \"q\" ACTIVE THRESHOLD 1 WITH (MAX_COST=-1.0e3, MEMORY_LIMIT='2GB')",
        "ALTER RESOURCE QUEUE q WITHOUT (min_cost); DROP RESOURCE QUEUE IF EXISTS `q`",
        "CREATE USER 'a'@'%' WITH LOGIN RESOURCE QUEUE q; ALTER ROLE a WITH RDS_SUPERUSER",
        "SET statement_mem=1.5GB; select ?; SET GLOBAL sluice.a.b TO ?; SHOW VARIABLES LIKE 'sluice.%'",
        "SET ADB_CONFIG a.b = 0x5; SHOW ADB_CONFIG KEY=$$a$$; CANCEL STATEMENT 1; EXPLAIN QUEUE (x)",
        "with a as (select ?) select * from (gp_toolkit.gp_resqueue_status s join pg_resqueue) /**/");
  }

  /** The parser throws nothing but its own refusals. */
  public static final class OwnSqlTarget {
    /** Loading the classes would otherwise take all of a short run. */
    public static void fuzzerInitialize() {
      fuzzerTestOneInput(
          ("CREATE RESOURCE QUEUE q WITH (MAX_COST=1); ALTER ROLE a RESOURCE QUEUE q; SET"
                  + " ADB_CONFIG a=1; EXPLAIN QUEUE (x); select * from pg_resqueue; CANCEL STATEMENT x")
              .getBytes(UTF_8));
    }

    public static void fuzzerTestOneInput(byte[] input) {
      String sql = new String(input, UTF_8);
      for (Lexicon lexicon : Lexicon.values()) {
        try {
          AdminScript.parse(sql, lexicon, input.length % 2 == 0 ? null : index -> "1");
        } catch (SQLException e) {
          assertThat(e.getSQLState()).isIn("42601", "22023", "HYC00");
        }
      }
    }
  }
}
