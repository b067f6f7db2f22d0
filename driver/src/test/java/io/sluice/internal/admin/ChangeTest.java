package io.sluice.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.Workload;
import io.sluice.internal.admin.Console.Setup;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.SettingsStore;
import io.sluice.internal.jdbc.SluiceConnection;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The statements that change the settings. */
class ChangeTest {
  private static final String ONE = "queue.pg_default.active_statements=1";

  private static Settings afterRestart(Console console) throws Exception {
    return new SettingsStore(ConfigSource.of(console.rig.settings)).current();
  }

  private static Path overlay(Console console, String suffix) {
    return console.rig.settings.resolveSibling("sluice.auto.properties" + suffix);
  }

  @ParameterizedTest
  @MethodSource(Console.EVERYWHERE)
  void queuesAreCreatedAlteredAndDropped(Setup setup) throws Exception {
    try (Console console =
        setup.open("rule.r.tag=t", "rule.r.queue=reporting", "queue.reporting.max_cost=9")) {
      console.does(
          "CREATE RESOURCE QUEUE adhoc WITH (ACTIVE_STATEMENTS=3);",
          "CREATE RESOURCE QUEUE myqueue WITH (ACTIVE_STATEMENTS=20, MEMORY_LIMIT='2000MB');",
          "CREATE RESOURCE QUEUE executive WITH (ACTIVE_STATEMENTS=3, PRIORITY=MAX);",
          "-- Change the limit\nALTER RESOURCE QUEUE adhoc WITH (ACTIVE_STATEMENTS=5);",
          "ALTER RESOURCE QUEUE adhoc WITH (MAX_COST=-1.0, MEMORY_LIMIT='2GB');",
          "create resource queue Old active threshold 2 cost threshold 1e3 overcommit"
              + " ignore threshold 1.5 with (band.low.max_queued = 0)",
          "alter resource queue old noovercommit without (active_statements)");
      console.gives(
          "ALTER RESOURCE QUEUE adhoc WITH (PRIORITY=LOW);\n"
              + "ALTER RESOURCE QUEUE reporting WITH (PRIORITY=HIGH);",
          "#0",
          "#0");
      assertThat(console.run("SHOW RESOURCE QUEUES"))
          .map(row -> row.substring(0, row.lastIndexOf("|0|0||")))
          .containsExactly(
              "adhoc|enforce|low|0|0|null|5|null|null|null|0MB|2048MB",
              "executive|enforce|max|0|0|null|3|null|null|null|null|null",
              "myqueue|enforce|medium|0|0|null|20|null|null|null|0MB|2000MB",
              "old|enforce|medium|0|0|null|null|null|0|1000|null|null",
              "pg_default|enforce|medium|0|0|null|500|null|null|null|null|null",
              "reporting|enforce|high|0|0|null|null|null|0|9|null|null");
      assertThat(afterRestart(console).all())
          .isEqualTo(console.rig.engine().router().settings().all())
          .containsEntry("queue.old.min_cost", "1.5")
          .containsEntry("queue.old.cost_overcommit", "off")
          .containsEntry("queue.old.band.low.max_queued", "0");

      String threshold =
          "at least one threshold (\"ACTIVE_STATEMENTS\", \"MAX_COST\") must be specified";
      console.fails("CREATE RESOURCE QUEUE q WITH (PRIORITY=LOW)", "42601", threshold);
      console.fails(
          "ALTER RESOURCE QUEUE executive WITHOUT (active_statements, priority)",
          "42601",
          threshold);
      console.fails("CREATE RESOURCE QUEUE ADHOC WITH (MAX_COST=1)", "42710", "already exists");
      console.fails("CREATE RESOURCE QUEUE none WITH (MAX_COST=1)", "42939", "reserved");
      console.fails("CREATE RESOURCE QUEUE q WITH (MAX_COST=0)", "22023", "a number above 0");
      console.fails("ALTER RESOURCE QUEUE q WITH (MAX_COST=1)", "42704", "does not exist");
      console.fails("DROP RESOURCE QUEUE pg_default", "2BP01", "it is built in");
      console.does("SET GLOBAL sluice.default_queue = adhoc");
      console.fails("DROP RESOURCE QUEUE adhoc", "2BP01", "it is the default_queue");
      console.does("SET GLOBAL sluice.default_queue = DEFAULT");
      console.fails("DROP RESOURCE QUEUE reporting", "2BP01", "rule \"r\"");

      console.does("DROP RESOURCE QUEUE adhoc;", "DROP RESOURCE QUEUE IF EXISTS adhoc");
      console.fails("DROP RESOURCE QUEUE adhoc", "42704", "does not exist");

      String create = "CREATE RESOURCE QUEUE q WITH (ACTIVE_STATEMENTS=1)";
      String inBlock = "CREATE RESOURCE QUEUE cannot run inside a transaction block";
      console.run("BEGIN");
      console.fails(create, "25001", inBlock);
      console.run("COMMIT");
      console.connection.setAutoCommit(false);
      console.fails(create, "25001", inBlock);
      console.connection.setAutoCommit(true);
      console.does(create);
    }
  }

  @ParameterizedTest
  @MethodSource(Console.EVERYWHERE)
  void aRoleHasAQueueAndChangesNothingUntilItIsASuperuser(Setup setup) throws Exception {
    try (Console console = setup.open("queue.executive.active_statements=3");
        Connection analyst =
            DriverManager.getConnection(
                console.rig.database.asNewUser("analyst").sluiceUrl(console.rig.settings))) {
      String explain = "EXPLAIN QUEUE select * from t";
      console.does("ALTER ROLE analyst RESOURCE QUEUE executive;");
      assertThat(Rig.query(analyst, explain)).isEqualTo("executive");
      console.fails("DROP RESOURCE QUEUE executive", "2BP01", "role \"analyst\"");
      console.fails("ALTER ROLE analyst RESOURCE QUEUE nowhere", "42704", "does not exist");
      console.does("ALTER ROLE analyst RESOURCE QUEUE none;");
      assertThat(Rig.query(analyst, explain)).isEqualTo("pg_default");

      for (String change :
          new String[] {
            "CREATE RESOURCE QUEUE q WITH (ACTIVE_STATEMENTS=1)",
            "ALTER RESOURCE QUEUE executive WITH (ACTIVE_STATEMENTS=9)",
            "DROP RESOURCE QUEUE executive",
            "ALTER ROLE analyst RESOURCE QUEUE executive",
            "CREATE ROLE other RESOURCE QUEUE executive",
            "ALTER ROLE analyst WITH RDS_SUPERUSER"
          }) {
        assertRefused(analyst, change, "must be superuser to alter resource queues");
      }
      String ofSettings = "must be superuser to change settings";
      assertRefused(analyst, "SET GLOBAL sluice.superusers = analyst", ofSettings);
      assertRefused(
          analyst, "SET ADB_CONFIG XIHE_ENV_QUERY_PRIORITY_QUEUE_ENABLE=true", ofSettings);
      assertRefused(analyst, "CANCEL STATEMENT 1", "must be superuser to cancel");
      assertRefused(analyst, "ALTER SYSTEM FLUSH PLAN CACHE", "must be superuser to flush");

      console.does("ALTER ROLE analyst WITH RDS_SUPERUSER;");
      assertThat(Rig.query(analyst, "DROP RESOURCE QUEUE executive")).isEqualTo("0");
      console.does("ALTER ROLE analyst WITH NORDS_SUPERUSER");
      assertThat(afterRestart(console).superusers()).containsExactly("sluice");
    }
  }

  private static void assertRefused(Connection connection, String sql, String message) {
    assertThatThrownBy(() -> Rig.query(connection, sql))
        .hasMessageContainingAll(message, "superusers")
        .hasFieldOrPropertyWithValue("SQLState", "42501");
  }

  @ParameterizedTest
  @MethodSource(Console.EVERYWHERE)
  void aNewRoleGetsItsQueueOnlyIfTheDatabaseCreatesIt(Setup setup) throws Exception {
    try (Console console = setup.open("queue.reporting.active_statements=3")) {
      String create =
          "CREATE ROLE newcomer " + (setup.server() == Server.POSTGRESQL ? "WITH LOGIN " : "WITH ");
      console.fails(create + "RESOURCE QUEUE nowhere", "42704", "does not exist");
      console.does(create + "RESOURCE QUEUE reporting;");
      assertThatThrownBy(() -> console.run(create + "RESOURCE QUEUE pg_default"))
          .hasMessageMatching("(?is).*newcomer.*");
      assertThat(afterRestart(console).roles()).containsEntry("newcomer", "reporting");
      console.rig.database.execute("DROP ROLE newcomer");
    }
  }

  @ParameterizedTest
  @MethodSource(Console.EVERYWHERE)
  void settingsAreSetAndShownInEachSystemsWords(Setup setup) throws Exception {
    try (Console console = setup.open("database.cpus=8", "queue.rg1.active_statements=9")) {
      console.gives("show parameters like 'workers_per_cpu_quota';", "workers_per_cpu_quota|10");
      console.gives(
          "show parameters like 'px_workers_per_cpu_quota';", "px_workers_per_cpu_quota|10");
      console.gives("show variables like 'parallel_servers_target';", "parallel_servers_target|80");
      console.does(
          "SET GLOBAL parallel_pipeline_task_num = 8;",
          "SET GLOBAL resource_select_only = on",
          "SET GLOBAL large_query_threshold = 50s",
          "SET GLOBAL sluice.queue.rg1.max_queued = 7",
          "SET GLOBAL sluice.database.cpus = DEFAULT");
      console.gives(
          "SHOW parallel_pipeline_task_num; SHOW resource_select_only; SHOW large_query_threshold;"
              + " SHOW sluice.database.cpus",
          "8",
          "on",
          "50s",
          "");
      console.gives(
          "SHOW VARIABLES LIKE 'Sluice.queue.rg1.max_q%'",
          "sluice.queue.rg1.max_query_priority|39", "sluice.queue.rg1.max_queued|7");
      console.fails("SET GLOBAL cpu_quota_concurrency = 10", "22023", "must exceed");
      console.fails("SET GLOBAL sluice.mdoe = off", "22023", "did you mean mode?");
      console.fails("SHOW sluice.mdoe", "42704", "sluice.mdoe");

      String low = "XIHE_ENV_QUERY_LOW_PRIORITY_MAX_CONCURRENT_SIZE";
      console.does("SET ADB_CONFIG XIHE_ENV_QUERY_PRIORITY_QUEUE_ENABLE=true;");
      console.gives("SHOW ADB_CONFIG KEY=" + low + ";", low + "|20");
      console.does("SET ADB_CONFIG " + low + " = 5;", "SET ADB_CONFIG rg1." + low + " = 4;");
      console.gives("SHOW ADB_CONFIG KEY=" + low + ";", low + "|5");
      console.gives("SHOW ADB_CONFIG KEY='rg1." + low + "';", "rg1." + low + "|4");
      console.does(
          "SET ADB_CONFIG XIHE_ENV_QUERY_ETL_MAX_QUEUED_SIZE = 1",
          "SET ADB_CONFIG XIHE_ENV_QUERY_NORMAL_MAX_QUEUED_SIZE = 2",
          "SET ADB_CONFIG XIHE_ENV_QUERY_HIGH_MAX_QUEUED_SIZE = 3");
      assertThat(afterRestart(console).all())
          .containsEntry("band.lowest.max_queued", "1")
          .containsEntry("band.normal.max_queued", "2")
          .containsEntry("band.high.max_queued", "3")
          .containsEntry("band.high.max_concurrent", "40")
          .containsEntry("queue.rg1.band.low.max_concurrent", "4");
      console.fails("SET ADB_CONFIG rg2." + low + " = 5", "42704", "\"rg2\" does not exist");
      console.fails("SET ADB_CONFIG XIHE_ENV_QUERY_LOW = 5", "42704", "unrecognized");

      var shapes = console.connection.unwrap(SluiceConnection.class).session().shapes();
      Object before = shapes.plain("select * from t").stats();
      console.does(
          "ALTER SYSTEM FLUSH PLAN CACHE sql_id='$sql_id' databases='zengquan_zheng'"
              + " tenant='mysql_ob' GLOBAL;");
      assertThat(shapes.plain("select * from t").stats()).isNotSameAs(before);
    }
  }

  @Test
  void aRaisedLimitStartsAWaiterAndKeepsCountingWhatRuns() throws Exception {
    try (Console console = Setup.QUICKEST.open(ONE)) {
      Rig rig = console.rig;
      Rig.Gate gate = rig.gate();
      for (int i = 0; i < 3; i++) {
        rig.submit(gate.sql);
      }
      console.does("ALTER RESOURCE QUEUE pg_default WITH (ACTIVE_STATEMENTS=2)");
      assertThat(rig.running("pg_default")).isEqualTo(2);
      assertThat(rig.waiting()).isEqualTo(1);

      console.does("SET GLOBAL sluice.mode = off");
      rig.awaitWaiting(0);
      console.does("SET GLOBAL sluice.mode = enforce");
      rig.submit(gate.sql);
      assertThat(rig.waiting()).isEqualTo(1);
    }
  }

  @Test
  void aQueueInUseCannotBeDroppedButCanLeaveTheFile() throws Exception {
    try (Console console =
        Setup.QUICKEST.open("queue.q.active_statements=1", "rule.r.tag=t", "rule.r.queue=q")) {
      Rig rig = console.rig;
      Rig.Gate gate = rig.gate();
      Task<String> runner;
      Task<String> waiter;
      try (var ignored = Workload.current().withTag("t").open()) {
        runner = rig.submit(gate.sql);
        waiter = rig.submit("select gate(0)");
      }
      console.does("ALTER RESOURCE QUEUE q WITH (MAX_QUEUED=5)");
      rig.edit("superusers=sluice");
      assertThat(waiter.result()).isEqualTo("0");

      console.does("CREATE RESOURCE QUEUE q WITH (ACTIVE_STATEMENTS=1)");
      console.fails("DROP RESOURCE QUEUE q", "2BP01", "1 running and 0 waiting");
      gate.open();
      runner.result();
      console.does("DROP RESOURCE QUEUE q");
    }
  }

  @Test
  void whatTheDatabaseCannotFollowIsNeitherWrittenNorApplied() throws Exception {
    try (Console console = Setup.QUICKEST.open("dialect=generic")) {
      console.fails("CREATE RESOURCE QUEUE q WITH (MAX_COST=5)", "22023", "set dialect");
      assertThat(overlay(console, "")).doesNotExist();
      console.does("CREATE RESOURCE QUEUE q WITH (ACTIVE_STATEMENTS=5)");
    }
  }

  @Test
  void aChangeThatCannotBeWrittenHoldsWithAWarning() throws Exception {
    try (Console console = Setup.QUICKEST.open();
        Statement statement = console.connection.createStatement()) {
      Files.createDirectory(overlay(console, ".tmp"));
      statement.execute("SET GLOBAL sluice.bands = on");
      assertThat((Throwable) statement.getWarnings()).hasMessageContaining("until this JVM exits");
      console.gives("SHOW sluice.bands", "on");
      statement.execute("select 1");
      assertThat((Throwable) statement.getWarnings()).isNull();
    }
  }

  @Test
  void timeLimitsApplyWhileAChangeWaitsForTheOverlay() throws Exception {
    try (Console console = Setup.QUICKEST.open("queue.pg_default.statement_timeout=20ms")) {
      AtomicReference<Thread> changer = new AtomicReference<>();
      Task<String> change;
      try (FileChannel other =
          FileChannel.open(
              overlay(console, ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        other.lock();
        change =
            Task.start(
                () -> {
                  changer.set(Thread.currentThread());
                  return Rig.query(console.connection, "SET GLOBAL sluice.bands = on");
                });
        Task.until(
            "the change waited",
            () -> changer.get() != null && changer.get().getState() == Thread.State.TIMED_WAITING);
        assertThat(console.rig.submit(Console.endless(console.rig)).failure())
            .hasMessageContaining("statement_timeout");
        assertThat(change.isDone()).isFalse();
      }
      assertThat(change.result()).isEqualTo("0");
    }
  }

  @ParameterizedTest
  @MethodSource(Console.EVERYWHERE)
  void namesStayText(Setup setup) throws Exception {
    try (Console console = setup.open()) {
      String name = "é'); drop table t; -- =#\\ ?.\"x";
      String quoted = '"' + name.replace("\"", "\"\"") + '"';
      console.does(
          "CREATE RESOURCE QUEUE " + quoted + " WITH (ACTIVE_STATEMENTS=7)",
          "ALTER ROLE \"a.b,c\" RESOURCE QUEUE " + quoted);
      console.gives("select rsqname from pg_resqueue where rsqcountlimit = 7", name);
      assertThat(afterRestart(console).roles()).containsEntry("a.b,c", name);
      console.fails("ALTER ROLE \"a.b,c\" WITH RDS_SUPERUSER", "22023", "comma");
      console.fails("ALTER ROLE \" ann\" WITH RDS_SUPERUSER", "22023", "no space");
      console.fails("DROP RESOURCE QUEUE \"a\nb\"", "22023", "control character");
    }
  }

  @Test
  void withAdminSqlOffAllGoesToTheDatabase() throws Exception {
    try (Console console = new Setup(Server.POSTGRESQL, Way.URL, true).open();
        var earlier = console.connection.prepareStatement("SHOW sluice.mode")) {
      console.does("SET GLOBAL sluice.admin_sql = off", "SET sluice.mode = 'the database''s'");
      assertThat(Console.rows(earlier.executeQuery())).containsExactly("the database's");
      console.fails("select * from pg_resqueue", "42P01", "pg_resqueue");
      console.fails("SET statement_mem = '1GB'", "42704", "unrecognized");

      new Admin(console.rig.engine()).execute("SET GLOBAL sluice.admin_sql = on");
      assertThat(Console.rows(earlier.executeQuery())).containsExactly("enforce");
    }
  }

  @Test
  void greenplumsMinusOneClearsALimitAndIsStoredAsAnyReleaseReadsIt() throws Exception {
    try (Console console = Setup.QUICKEST.open()) {
      console.does(
          "CREATE RESOURCE QUEUE q WITH (ACTIVE_STATEMENTS=2, MAX_COST=5000, MIN_COST=50)",
          "ALTER RESOURCE QUEUE q WITH (MAX_COST=-1.0, MIN_COST=-1.0, MAX_QUEUED=-1.0)");
      assertThat(Files.readAllLines(overlay(console, "")))
          .contains("queue.q.max_cost=-1", "queue.q.min_cost=0", "queue.q.max_queued=-1");
      console.fails("ALTER RESOURCE QUEUE q WITH (MIN_COST=-2)", "22023", "0 or more");
    }
  }

  @Test
  void aPatternWithALiteralIsSetWithAWarning() throws Exception {
    try (Console console = Setup.QUICKEST.open("rule.r.tag=t", "rule.r.reject=no");
        Statement statement = console.connection.createStatement()) {
      statement.execute("SET GLOBAL sluice.rule.r.sql_like = '%id = $1%'");
      assertThat((Throwable) statement.getWarnings()).hasMessageContaining("look for a literal");
      statement.execute("SET GLOBAL sluice.rule.r.sql_like = '%id < ?%'");
      assertThat((Throwable) statement.getWarnings()).isNull();
    }
  }
}
