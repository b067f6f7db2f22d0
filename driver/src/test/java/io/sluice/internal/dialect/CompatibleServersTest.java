package io.sluice.internal.dialect;

import static io.sluice.servers.Server.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.config.DialectName;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.PGConnection;

/** None of these products can run here, so stand-ins report what their sources say that they do. */
class CompatibleServersTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      PostgreSQL | 15.4 (Debian 15.4-1.pgdg120+1) | TimeZone | POSTGRESQL
      PostgreSQL | 12.12 | gp_server_version | POSTGRESQL
      PostgreSQL | 8.0.2 | TimeZone | POSTGRESQL_COMPATIBLE
      PostgreSQL | 15.12-YB-2025.2.8.1-b0 | TimeZone | POSTGRESQL_COMPATIBLE
      PostgreSQL | 13.0.0 | crdb_version | POSTGRESQL_COMPATIBLE
      PostgreSQL | 9.5.0 | mz_version | POSTGRESQL_COMPATIBLE
      MySQL | 8.0.36-0ubuntu0.22.04.1 | | MYSQL
      MySQL | 8.0.33 | MySQL Community Server - GPL | MYSQL
      MySQL | 5.5.5-10.11.6-MariaDB | | MARIADB
      MySQL | 8.0.11-TiDB-v7.5.1 | | MYSQL_COMPATIBLE
      MySQL | 5.7.25-OceanBase_CE-v4.4.2.1 | | MYSQL_COMPATIBLE
      MySQL | 8.0.30-Vitess | | MYSQL_COMPATIBLE
      MySQL | 5.7.99 | | MYSQL_COMPATIBLE
      MySQL | 5.1.0 | | MYSQL_COMPATIBLE
      MySQL | 8.0.33 | 3.3.5-6d81f75 | MYSQL_COMPATIBLE
      Microsoft SQL Server | | | SQLSERVER
      Oracle | | | ORACLE
      SQLite | | | GENERIC
      """)
  void aServerIsKnownByWhatItReports(
      String product, String version, String parameterOrComment, DialectName expected)
      throws SQLException {
    Map<String, Callable<?>> answers = new HashMap<>();
    Connection connection = standIn(answers, Connection.class, PGConnection.class);
    answers.put("getMetaData", () -> standIn(answers, DatabaseMetaData.class));
    answers.put("getDatabaseProductName", () -> product);
    answers.put("getDatabaseProductVersion", () -> version);
    answers.put("unwrap", () -> connection);
    answers.put("isWrapperFor", () -> true);
    if (parameterOrComment != null) { // Otherwise a query fails the test.
      answers.put(
          "getParameterStatuses", () -> Map.of("server_version", "", parameterOrComment, ""));
      answers.put("createStatement", () -> standIn(answers, Statement.class));
      answers.put("executeQuery", () -> standIn(answers, ResultSet.class));
      answers.put("next", () -> true);
      answers.put("getString", () -> parameterOrComment);
      answers.put("close", () -> null);
    }
    assertThat(Dialects.detect(connection)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"ann, ann", "default_cluster:ann, ann"})
  void aUserIsKnownWithoutItsCluster(String reported, String user) throws SQLException {
    Dialect original = standIn(Map.of("authenticatedUser", () -> reported), Dialect.class);
    assertThat(new CompatibleDialect(original).authenticatedUser(null)).isEqualTo(user);
  }

  @Test
  void aCompatibleServerGetsOnlyTheApplicationsStatements() throws Exception {
    try (Rig rig =
            new Rig(
                POSTGRESQL,
                Way.URL,
                "dialect=postgresql_compatible",
                "queue.pg_default.active_statements=1",
                "deadlock_timeout=60m");
        Connection connection = rig.connect()) {
      rig.database.execute("create table t(n int)");
      Rig.Gate gate = rig.gate();
      connection.setAutoCommit(false);
      Rig.query(connection, "insert into t values (1)");
      rig.submit(gate.sql);
      String memory =
          "select /*+ SET_VAR(statement_mem=37MB) */ current_setting('work_mem') from t";
      Task<String> waiter = Task.start(() -> Rig.query(connection, memory));
      rig.awaitWaiting(1);
      String asked =
          "select count(*) from pg_stat_activity where datname = current_database()"
              + " and state = 'idle in transaction' and query not like 'insert%'";
      assertThat(rig.database.queryLong(asked)).isZero();
      gate.open();
      assertThat(waiter.result()).isEqualTo("4MB");
    }
  }

  private static <T> T standIn(Map<String, Callable<?>> answers, Class<T> type, Class<?>... more) {
    Class<?>[] types = more.length == 0 ? new Class<?>[] {type} : new Class<?>[] {type, more[0]};
    return type.cast(
        Proxy.newProxyInstance(
            Dialect.class.getClassLoader(),
            types,
            (self, method, arguments) -> answers.get(method.getName()).call()));
  }
}
