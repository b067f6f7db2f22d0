package io.sluice.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.internal.admin.Console.Setup;
import io.sluice.internal.config.TestSettings;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing gets past a queue, a rule or a privilege by the way it is written. */
class GuardsTest {
  private static final String[] PAYROLL = {
    "rule.r.sql_like=select % from payroll%", "rule.r.reject=Ask first"
  };

  @Test
  void onlyAQueryOfNothingButTheViewsSkipsTheRules() throws Exception {
    try (Console console =
        new Setup(Server.POSTGRESQL, Way.DATA_SOURCE, false)
            .open("rule.r.sql_like=select %", "rule.r.reject=No")) {
      // PostgreSQL's driver does not look for the tables as it prepares a statement.
      for (String sql :
          List.of(
              "select x from payroll, (select 1 from pg_resqueue) v",
              "select (select max(1) from rsqname) from pg_resqueue",
              "select slow() from pg_resqueue",
              "select 1 from pg_resqueue, mine.pg_resqueue",
              "select 1 from pg_resqueue, pg_resqueue.rsqname",
              "select 1 from pg_resqueue straight_join rsqname",
              "select 1 from pg_resqueue union table \"payroll\"")) {
        console.fails(sql, "53000", "rejected by rule");
      }
      console.gives(
          "select count(*) as n from pg_catalog.pg_resqueue q join pg_resqueue_status s"
              + " on s.rsqname = q.rsqname where q.rsqcountlimit > 1.5 order by n",
          "1");
    }
  }

  @Test
  void aBackslashTakesNoStatementPastItsRuleAndIsNoHint() throws Exception {
    try (Console console = new Setup(Server.MARIADB, Way.URL, false).open(PAYROLL)) {
      console.fails("select 'O\\'Brien' from payroll", "53000", "Ask first");
      console.gives("select 'it\\'s from payroll'", "it's from payroll");
      console.run("set sql_mode = 'NO_BACKSLASH_ESCAPES'");
      console.fails("select 'C:\\' from payroll", "53000", "Ask first");
      console.fails("select 'C:\\' from payroll -- '", "53000", "Ask first");
      console.gives("select 'C:\\', ' from payroll'", "C:\\| from payroll");
      console.gives("select 'C:\\', '/*+ query_priority=99 */'", "C:\\|/*+ query_priority=99 */");
    }
  }

  @Test
  void theFileStillRevokesASuperuserAfterAGrantBySql() throws Exception {
    try (Console console = Setup.QUICKEST.open()) {
      console.does("ALTER ROLE ann RDS_SUPERUSER", "ALTER ROLE bob NORDS_SUPERUSER");
      console.gives("SHOW sluice.superusers", "ann,sluice");
      assertThat(console.rig.engine().router().settings().roles()).isEmpty();
      console.rig.edit("superusers=bob,cy");
      console.gives("SHOW sluice.superusers", "ann,cy");
      console.fails("SET GLOBAL sluice.bands = on", "42501", "superuser");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"pool_size=5", "# The size is unknown."})
  void aDataSourceThatSwitchesUsersDoesNotLendTheFirstOnesPrivileges(String size) throws Exception {
    try (Rig rig = new Rig(Server.H2, Way.URL, "superusers=sluice", size)) {
      AtomicReference<String> url = new AtomicReference<>(rig.database.url());
      InvocationHandler connects =
          (proxy, method, arguments) ->
              method.getName().equals("getConnection")
                  ? DriverManager.getConnection(url.get())
                  : method.invoke(new JdbcDataSource(), arguments);
      DataSource switching =
          (DataSource)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(), new Class<?>[] {DataSource.class}, connects);
      try (SluiceDataSource source = SluiceDataSource.wrap(switching, rig.settings);
          Connection connection = source.getConnection()) {
        String change = "SET GLOBAL sluice.bands = on";
        assertThat(Rig.query(connection, change)).isEqualTo("0");
        url.set(rig.database.asNewUser("analyst").url());
        try (Connection analysts = source.getConnection()) {
          assertThatThrownBy(() -> Rig.query(analysts, change)).hasMessageContaining("\"analyst\"");
        }
      }
    }
  }

  @Test
  void setGlobalNeitherDropsAQueueNorTakesTheReservedName() throws Exception {
    try (Console console = Setup.QUICKEST.open("queue.q.active_statements=1")) {
      console.fails("SET GLOBAL sluice.queue.q.active_statements = DEFAULT", "42601", "threshold");
      console.fails("SET GLOBAL sluice.queue.none.active_statements = 1", "42939", "reserved");
      console.does(
          "SET GLOBAL sluice.queue.q.max_cost = 5",
          "SET GLOBAL sluice.queue.q.active_statements = DEFAULT",
          "SET GLOBAL sluice.queue.pg_default.active_statements = DEFAULT");
    }
    assertThatThrownBy(() -> TestSettings.of(Map.of("queue.None.max_cost", "1")))
        .hasMessageContaining("reserved");
  }

  @Test
  void explainForeseesTheFailureOfAStatementThatIsNotQueued() throws Exception {
    try (Console console = Setup.QUICKEST.open()) {
      String sql = "/*+ query_priority=99 */ drop table t";
      console.fails(sql, "22023", "query_priority");
      assertThat(console.run("EXPLAIN QUEUE " + sql).get(0)).contains("fails: Bad value");
    }
  }

  @Test
  void noErrorOfSluicesOwnCostsAPoolItsConnectionOrTheTransaction() throws Exception {
    try (Rig rig = new Rig(Server.POSTGRESQL, Way.URL, "#");
        HikariDataSource pool = new HikariDataSource()) {
      rig.database.execute("create table t(x int)");
      pool.setJdbcUrl(rig.database.sluiceUrl(rig.settings));
      pool.setMaximumPoolSize(1);
      try (Connection connection = pool.getConnection();
          Statement statement = connection.createStatement();
          PreparedStatement prepared = connection.prepareStatement("SHOW RESOURCE QUEUES")) {
        connection.setAutoCommit(false);
        statement.execute("insert into t values (1)");
        for (ThrowingCallable unsupported :
            List.<ThrowingCallable>of(
                () -> statement.execute("SET LOCAL statement_mem = '1GB'"),
                () -> statement.execute("SET sluice.mode = off"),
                () -> statement.execute("select 1; SET GLOBAL sluice.mode = off"),
                () -> {
                  statement.addBatch("RESET sluice.statement_mem");
                  statement.executeBatch();
                },
                prepared::addBatch,
                prepared::getParameterMetaData,
                () -> prepared.executeQuery().deleteRow())) {
          assertThatThrownBy(unsupported).isInstanceOf(SQLFeatureNotSupportedException.class);
        }
        connection.commit();
      }
      assertThat(rig.database.queryLong("select count(*) from t")).isOne();
    }
  }
}
