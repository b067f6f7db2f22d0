package io.sluice.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.internal.admin.Console.Setup;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.SettingsStore;
import io.sluice.internal.execution.Session;
import io.sluice.internal.jdbc.SluiceConnection;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Scripts;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.PGConnection;

/** A role's queue and superuser right go where the role goes. */
class DroppedRoleTest {
  private static final String QUEUE = "queue.q.active_statements=1";

  /** Roles belong to a whole server, which the tests share. */
  private static final AtomicInteger NAMES = new AtomicInteger();

  private final String ann = "ann" + NAMES.incrementAndGet();
  private final String bob = "bob" + NAMES.incrementAndGet();

  private static String create(Console console, String user) {
    return "CREATE USER "
        + user
        + (console.rig.database.server() == Server.H2 ? " PASSWORD 'p'" : "");
  }

  private static void createWithBoth(Console console, String... users) throws SQLException {
    for (String user : users) {
      console.does(
          create(console, user) + " RESOURCE QUEUE q", "ALTER ROLE " + user + " RDS_SUPERUSER");
    }
  }

  /** Just these have the queue and the right, also after a restart. */
  private static void assertHaveBoth(Console console, String... users) throws Exception {
    Settings settings = new SettingsStore(ConfigSource.of(console.rig.settings)).current();
    assertThat(settings.all()).isEqualTo(console.rig.engine().router().settings().all());
    assertThat(settings.roles().keySet()).containsExactlyInAnyOrder(users);
    var superusers = new TreeSet<>(settings.superusers());
    superusers.remove("sluice");
    assertThat(superusers).containsExactlyInAnyOrder(users);
  }

  @ParameterizedTest
  @MethodSource(Console.EVERYWHERE)
  void aRenameMovesThemAndADropTakesThem(Setup setup) throws Exception {
    try (Console console = setup.open(QUEUE)) {
      createWithBoth(console, ann);
      console.does(
          (setup.server() == Server.MARIADB ? "RENAME USER %s TO %s" : "ALTER USER %s RENAME TO %s")
              .formatted(ann, bob));
      assertHaveBoth(console, bob);

      console.does("drop /* at last */ user if exists " + bob, "DROP RESOURCE QUEUE q");
      assertHaveBoth(console);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB", "MYSQL"})
  void aNewUserOfTheSameNameInheritsNothingEvenWithinOneBatch(Server server) throws Exception {
    try (Console console = new Setup(server, Way.URL, false).open(QUEUE);
        Statement batch = console.connection.createStatement()) {
      createWithBoth(console, ann, bob);
      batch.addBatch("DROP USER " + ann);
      batch.addBatch(create(console, ann));
      batch.executeBatch();
      assertHaveBoth(console, bob);
    }
  }

  @Test
  void theFilesLinesGoTooButOnlyWithARoleThatWasThere() throws Exception {
    try (Console console = new Setup(Server.POSTGRESQL, Way.URL, false).open()) {
      console.rig.edit(QUEUE, "superusers=sluice," + ann, "role." + ann + ".queue=q");
      console.does("DROP ROLE IF EXISTS " + ann, "CREATE ROLE " + ann);
      assertHaveBoth(console, ann);

      console.does("DO $$ BEGIN DROP ROLE " + ann + "; END $$");
      assertHaveBoth(console);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB"})
  void aDropThatTheDatabaseRefusesTakesNothing(Server server) throws Exception {
    try (Console console = new Setup(server, Way.URL, false).open(QUEUE);
        Connection plain =
            DriverManager.getConnection(
                console.rig.database.asNewUser(bob).sluiceUrl(console.rig.settings))) {
      createWithBoth(console, ann);
      assertThatThrownBy(() -> Rig.query(plain, "DROP USER " + ann))
          .isInstanceOf(SQLException.class);
      assertHaveBoth(console, ann);
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void onPostgresqlOnlyACommittedDropCounts(Way way) throws Exception {
    try (Console console = new Setup(Server.POSTGRESQL, way, false).open(QUEUE)) {
      Connection connection = console.connection;
      createWithBoth(console, ann, bob);
      console.does("BEGIN", "DROP ROLE %s, \"%s\"".formatted(ann, bob), "ROLLBACK");
      connection.setAutoCommit(false);
      console.does("DROP ROLE " + ann);
      console.fails("select 1 / 0", "22012", "zero");
      console.fails("DROP ROLE " + bob, "25P02", "aborted");
      connection.rollback();
      assertHaveBoth(console, ann, bob);

      console.does("DROP ROLE " + ann, "CREATE ROLE " + ann);
      Savepoint savepoint = connection.setSavepoint();
      console.does("DROP ROLE " + bob);
      connection.rollback(savepoint);
      assertHaveBoth(console, ann, bob);
      connection.commit();
      assertHaveBoth(console, bob);

      // The driver refuses this inside a transaction, so Sluice has left none open.
      connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      console.does("DROP GROUP " + bob);
      connection.setAutoCommit(true);
      assertHaveBoth(console);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aMysqlUserIsGoneWithItsLastAccount(Server server) throws Exception {
    try (Console console = new Setup(server, Way.URL, false).open(QUEUE)) {
      createWithBoth(console, ann, bob);
      console.does("CREATE USER " + ann + "@localhost", "DROP USER '" + ann + "'@'%'");
      assertHaveBoth(console, ann, bob);
      console.does("RENAME USER `%s`@localhost TO other%1$s@localhost".formatted(ann));
      assertHaveBoth(console, "other" + ann, bob);

      console.connection.setAutoCommit(false);
      console.run("DROP USER ?@localhost, ?@'%'", "other" + ann, bob);
      console.connection.rollback();
      assertHaveBoth(console);
    }
  }

  @Test
  void whatFollowsADropInItsBatchCanStillBeRolledBack() throws Exception {
    try (Console console = Setup.QUICKEST.open(QUEUE);
        Statement batch = console.connection.createStatement()) {
      createWithBoth(console, ann);
      console.does("create table t(x int)");
      console.connection.setAutoCommit(false);
      batch.addBatch("DROP USER " + ann);
      batch.addBatch("insert into t values (1)");
      batch.executeBatch();
      console.connection.rollback();

      console.gives("select count(*) from t", "0");
      assertHaveBoth(console);
    }
  }

  @Test
  void mariadbDropsThoseOfAListThatExistAndThenFails() throws Exception {
    try (Console console = new Setup(Server.MARIADB, Way.URL, false).open(QUEUE)) {
      createWithBoth(console, ann);
      console.fails("DROP USER %s, %s".formatted(bob, ann), "HY000", "failed");
      assertHaveBoth(console);
    }
  }

  @Test
  void onAnUnknownDatabaseASuperusersStatementDecides() throws Exception {
    try (Console console = Setup.QUICKEST.open(QUEUE, "dialect=generic")) {
      createWithBoth(console, ann);
      assertThatThrownBy(() -> console.run("DROP ROLE " + ann)).isInstanceOf(SQLException.class);
      console.does("ALTER USER %s RENAME TO %s".formatted(ann, bob));
      assertHaveBoth(console, bob);
      console.does("DROP USER " + bob);
      assertHaveBoth(console);
    }
  }

  private static Connection connectAs(Console console, String user) throws SQLException {
    return DriverManager.getConnection(
        console.rig.database.asNewUser(user).sluiceUrl(console.rig.settings));
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void aTextThatDidNotRunMovesNothing(Server server) throws Exception {
    try (Console console = new Setup(server, Way.URL, false).open(QUEUE);
        Connection plain = connectAs(console, bob)) {
      createWithBoth(console, ann);
      String rename = "RENAME USER %s TO %s".formatted(ann, bob);
      for (Connection connection : List.of(plain, console.connection)) {
        Rig.query(connection, "DO 1 /*!99999 ; " + rename + " */");
        Rig.query(connection, "/*!99999 " + rename + " */");
        try (PreparedStatement empty = connection.prepareStatement(rename)) {
          empty.executeBatch();
        }
      }
      assertHaveBoth(console, ann);
    }
  }

  @Test
  void theRightFollowsAnOrdinaryUsersRenameOnlyIfTheCatalogShowsIt() throws Exception {
    try (Console console = new Setup(Server.MARIADB, Way.URL, false).open(QUEUE)) {
      createWithBoth(console, ann);
      console.rig.database.asNewUser(bob);
      console.does("GRANT CREATE USER ON *.* TO " + bob, "GRANT SELECT ON mysql.* TO " + bob);
      try (Connection manager = connectAs(console, bob)) {
        Rig.query(manager, "RENAME USER %s TO second%1$s".formatted(ann));
      }
      assertHaveBoth(console, "second" + ann);

      console.does("REVOKE SELECT ON mysql.* FROM " + bob);
      try (Connection manager = connectAs(console, bob)) {
        Rig.query(manager, "RENAME USER second%s TO third%1$s".formatted(ann));
      }
      Settings settings = console.rig.engine().router().settings();
      assertThat(settings.superusers()).containsExactly("sluice");
      assertThat(settings.roles()).containsOnlyKeys("third" + ann);
    }
  }

  /** SQL Server cannot run here, so the watch is only told that the text succeeded. */
  @ParameterizedTest
  @CsvSource({
    "sluice, DROP LOGIN %s, true",
    "sluice, DROP ROLE IF EXISTS %s, false",
    "sluice, DROP USER %s, false",
    "sluice, RETURN; ALTER LOGIN %s WITH NAME = me, false",
    "sluice, IF 1 = 0 DROP LOGIN %s, false",
    "me, ALTER LOGIN %s WITH NAME = me, false",
    "me, DROP LOGIN %s, false"
  })
  void onSqlServerOnlyASuperusersPlainStatementAboutALoginCounts(
      String caller, String sql, boolean drops) throws Exception {
    try (Console console = Setup.QUICKEST.open(QUEUE, "dialect=sqlserver")) {
      createWithBoth(console, ann);
      try (Connection connection =
          caller.equals("me") ? connectAs(console, caller) : console.rig.connect()) {
        Session session = connection.unwrap(SluiceConnection.class).session();
        String text = sql.formatted(ann);
        boolean alone = Scripts.statements(text, Lexicon.SQLSERVER).size() == 1;
        RoleWatch watch = RoleWatch.begin(console.rig.engine(), session, List.of(text), alone);
        assertThat(watch == null || watch.settle(true)).isTrue();
      }
      assertHaveBoth(console, drops ? new String[0] : new String[] {ann});
    }
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '^',
      value = {
        "MARIADB, DO RELEASE_LOCK('drop-user-42')",
        "MYSQL, DO RELEASE_LOCK('drop user 42')",
        "MARIADB, EXECUTE IMMEDIATE 'DO ''drop user 42'''",
        "H2, EXECUTE IMMEDIATE 'SET @a = ''drop user 42'''",
        "POSTGRESQL, DO $$ BEGIN PERFORM 'drop user 42'; END $$"
      })
  void aQuestionAboutRolesNeitherCommitsNorRollsBack(Server server, String sql) throws Exception {
    try (Console console = new Setup(server, Way.URL, false).open()) {
      console.run("create table t(x int)");
      console.connection.setAutoCommit(false);
      console.run("insert into t values (1)");
      console.run(sql);
      console.gives("select count(*) from t", "1");
      console.connection.rollback();
      console.gives("select count(*) from t", "0");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL"})
  void theQuestionAfterADropBeginsNoTransaction(Server server) throws Exception {
    try (Console console = new Setup(server, Way.URL, false).open(QUEUE)) {
      createWithBoth(console, ann);
      console.run("create table t(x int)");
      console.connection.setAutoCommit(false);
      console.does("DROP USER " + ann, "SET TRANSACTION READ ONLY");
      console.rig.database.execute("insert into t values (1)");
      console.gives("select count(*) from t", "1");
      assertHaveBoth(console);
    }
  }

  @Test
  void aCatalogThatCannotBeReadFailsNoStatement() throws Exception {
    try (Console console = new Setup(Server.POSTGRESQL, Way.URL, false).open();
        Connection plain = connectAs(console, bob)) {
      console.does("REVOKE SELECT ON pg_roles FROM PUBLIC");
      plain.setAutoCommit(false);
      Rig.query(plain, "create table t(x int)");
      Rig.query(plain, "DO $$ BEGIN IF false THEN DROP ROLE sluice; END IF; END $$");
      plain.commit();

      console.gives("select count(*) from t", "0");
      console.gives("SHOW sluice.superusers", "sluice");
    }
  }

  @Test
  void aSharedConnectionIsNotAskedAndItsRolledBackDropTakesNothing() throws Exception {
    try (Console console = new Setup(Server.POSTGRESQL, Way.URL, false).open(QUEUE)) {
      createWithBoth(console, ann);
      int pid = console.connection.unwrap(PGConnection.class).getBackendPID();
      console.does("BEGIN", "DROP ROLE " + ann, "ROLLBACK");
      assertHaveBoth(console, ann);

      console.does("DROP ROLE " + ann);
      String last = "select count(*) from pg_stat_activity where query like 'DROP%' and pid = ";
      assertThat(console.rig.database.queryLong(last + pid)).isOne();
      assertHaveBoth(console);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MARIADB, USER, CREATE OR REPLACE USER %s",
    "MARIADB, USER, BEGIN NOT ATOMIC DROP USER %s; END",
    "MARIADB, USER, EXECUTE IMMEDIATE 'DROP USER %s'",
    "MARIADB, USER, /*!50000 DROP USER %s */",
    "MARIADB, ROLE, DROP ROLE %s",
    "H2, ROLE, EXECUTE IMMEDIATE 'DROP ROLE %s'"
  })
  void otherWaysToDropTakeThemToo(Server server, String what, String sql) throws Exception {
    try (Console console = new Setup(server, Way.URL, false).open(QUEUE)) {
      console.does(
          "CREATE %s %s RESOURCE QUEUE q".formatted(what, ann),
          "ALTER ROLE " + ann + " RDS_SUPERUSER");
      console.run(sql.formatted(ann));
      assertHaveBoth(console);
    }
  }
}
