package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.internal.jdbc.ConnectionRequest;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SluiceDriverTest {
  private static final String[] CLOSED_QUEUE = {
    "queue.q.active_statements=1", "queue.q.max_queued=0"
  };

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "postgresql://h/d?a=%20+b&c=jdbc:sluice:x | postgresql://h/d?a=%20+b&c=jdbc:sluice:x |",
        "postgresql://h/d?sluice.queue=q | postgresql://h/d | q",
        "postgresql://h/d?sluice.queue=q&a=%2f | postgresql://h/d?a=%2f | q",
        "postgresql://h/d?a=1&SLUICE.Queue=a%20b+&sluice.config=f&b= | postgresql://h/d?a=1&b= | a b+",
        "postgresql://h/sluice.db?x=sluice.queue | postgresql://h/sluice.db?x=sluice.queue |",
        "h2:mem:a;sluice.queue=q%;INIT=a\\;b | h2:mem:a;INIT=a\\;b | q%",
        "h2:mem:a?sluice.queue=q;MODE=MySQL | h2:mem:a;MODE=MySQL | q",
        "db2://h:1/D:sluice.queue=q; | db2://h:1/D | q",
        "db2://h:1/D:sluice.config=C:/f;sluice.queue=q;user=a; | db2://h:1/D:user=a; | q",
        "db2://h:1/D:user=a;sluice.queue=q; | db2://h:1/D:user=a; | q",
        "teradata://h/TMODE=ANSI,sluice.queue=q | teradata://h/TMODE=ANSI | q",
        "teradata://h/sluice.queue=q,sluice.config=/a/f,TMODE=ANSI | teradata://h/TMODE=ANSI | q",
        "teradata://h/sluice.queue=q | teradata://h | q",
        "hive2://h/d;sluice.queue=q?a=b | hive2://h/d?a=b | q",
        "hive2://h/d;sluice.queue=q#a=b | hive2://h/d#a=b | q",
        "hive2://h/d?sluice.queue=q;a=b#c=d | hive2://h/d?a=b#c=d | q",
        "sqlserver://h;password={a}};sluice.queue=b};x=1 | sqlserver://h;password={a}};sluice.queue=b};x=1 |",
        "sqlserver://h;sluice.queue={a;b};x=1 | sqlserver://h;x=1 | a;b",
        "postgresql://sluice.a,sluice.b/d?p=a,sluice.queue=b | postgresql://sluice.a,sluice.b/d?p=a,sluice.queue=b |",
        "sqlite:sluice.db?sluice.queue=q | sqlite:sluice.db | q",
        "p6spy:mysql://h/d?sluice.queue=q | p6spy:mysql://h/d | q"
      })
  void theRealUrlPassesByteForByteLessSluicesParameters(String given, String real, String queue)
      throws SQLException {
    ConnectionRequest request = new ConnectionRequest("jdbc:sluice:" + given, null);
    assertThat(request.url).isEqualTo("jdbc:" + real);
    assertThat(request.value("sluice.queue")).isEqualTo(queue);
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdbc:h2:", "jdbc-secretsmanager:"})
  void aRealUrlThatHasItsOwnSchemeKeepsIt(String scheme) throws SQLException {
    ConnectionRequest request = new ConnectionRequest("jdbc:sluice:" + scheme + "x://h", null);
    assertThat(request.url).isEqualTo(scheme + "x://h");
    assertThat(request.scheme()).isEqualTo(scheme);
  }

  @Test
  void otherUrlsAreLeftToOtherDrivers() throws SQLException {
    assertThat(new SluiceDriver().connect("jdbc:h2:mem:", new Properties())).isNull();
  }

  @Test
  void theCallersPropertiesAreReadButNotChanged() throws Exception {
    try (Rig rig = new Rig(Server.H2, Way.URL, CLOSED_QUEUE)) {
      Properties defaults = new Properties();
      defaults.setProperty("sluice.config", rig.settings.toString());
      Properties given = new Properties(defaults);
      given.setProperty("sluice.queue", "Q");
      String url = rig.database.url().replace("jdbc:", "jdbc:sluice:");
      try (Connection connection = DriverManager.getConnection(url, given)) {
        assertThat(given).containsOnlyKeys("sluice.queue");
        Rig.Gate gate = rig.gate();
        try (var scope = Workload.current().withQueue("q").open()) {
          rig.submit(gate.sql);
        }
        assertThat(catchThrowable(() -> Rig.query(connection, gate.sql)))
            .isInstanceOf(Refusal.class);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nosuch://ann:hunter2@h/d?password=hunter2",
        "h2:mem:;PASSWORD=hunter2;sluice.queue=nowhere",
        "h2:mem:;PASSWORD=hunter2;sluice.query_priority=40",
        "h2:mem:;PASSWORD=hunter2;sluice.confg=hunter2",
        "h2:mem:;PASSWORD=hunter2;sluice.config=missing.properties"
      })
  void aBadUrlIsAConfigurationErrorThatShowsNoPassword(String url) {
    assertThat(catchThrowable(() -> new SluiceDriver().connect("jdbc:sluice:" + url, null)))
        .hasMessageNotContaining("hunter2")
        .isInstanceOfSatisfying(
            SQLNonTransientConnectionException.class,
            e -> assertThat(e.getSQLState()).isEqualTo("08001"));
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aBadFileFailsTheFirstConnectionWithEveryProblemUntilItIsMended(Way way) throws Exception {
    try (Rig rig = new Rig(Server.H2, way, "queue.q.active_statments=1", "default_queue=none")) {
      assertThat(catchThrowable(rig::connect))
          .isInstanceOf(SQLNonTransientConnectionException.class)
          .hasMessageContainingAll(
              rig.settings.toString(), "active_statments", "active_statements", "default_queue");
      Files.writeString(rig.settings, CLOSED_QUEUE[0]);
      assertThat(rig.query("select 1")).isEqualTo("1");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB"})
  void aRoleIsTheUserThatTheDatabaseAuthenticated(Server server) throws Exception {
    try (Rig rig =
        new Rig(server, Way.URL, "rule.r.user=Sluice_Analyst", "rule.r.reject=not for analysts")) {
      rig.database.execute("create table t(x int)");
      TestDatabase analyst = rig.database.asNewUser("sluice_analyst");
      try (Connection connection = DriverManager.getConnection(analyst.sluiceUrl(rig.settings))) {
        assertThat(catchThrowable(() -> Rig.query(connection, "select * from t")))
            .hasMessageContaining("not for analysts");
      }
      assertThat(rig.query("select count(*) from t")).isEqualTo("0");
    }
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void aRuleSeesTheApplicationName(Way way) throws Exception {
    try (Rig rig = new Rig(Server.POSTGRESQL, way, "rule.r.application=etl", "rule.r.reject=no");
        Connection connection = rig.connect()) {
      connection.setClientInfo("ApplicationName", "etl");
      assertThat(catchThrowable(() -> Rig.query(connection, "select * from pg_class")))
          .isInstanceOf(Refusal.class);
      assertThat(Rig.query(connection, "show application_name")).isEqualTo("etl");
    }
  }
}
