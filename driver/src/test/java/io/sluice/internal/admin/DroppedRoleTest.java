package io.sluice.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.internal.admin.Console.Setup;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.SettingsStore;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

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
  void onAnUnknownDatabaseTheStatementsSuccessDecides() throws Exception {
    try (Console console = Setup.QUICKEST.open(QUEUE, "dialect=generic")) {
      createWithBoth(console, ann);
      assertThatThrownBy(() -> console.run("DROP ROLE " + ann)).isInstanceOf(SQLException.class);
      console.does("ALTER USER %s RENAME TO %s".formatted(ann, bob));
      assertHaveBoth(console, bob);
      console.does("DROP USER " + bob);
      assertHaveBoth(console);
    }
  }
}
