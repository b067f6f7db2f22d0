package io.sluice.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.SluiceDataSource;
import io.sluice.internal.config.DialectName;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Way;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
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
      MySQL | 5.7.25 | OceanBase_CE 4.2.1.3 | MYSQL_COMPATIBLE
      MySQL | 5.7.25 | MySQL Community Server (GPL) | MYSQL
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
    answers.put("getParameterStatuses", () -> Map.of("server_version", "", parameterOrComment, ""));
    AtomicInteger queries = new AtomicInteger();
    answers.put(
        "createStatement",
        () -> {
          queries.incrementAndGet();
          return standIn(answers, Statement.class);
        });
    answers.put("executeQuery", () -> standIn(answers, ResultSet.class));
    answers.put("next", () -> true);
    answers.put("getString", () -> parameterOrComment);
    answers.put("close", () -> null);

    assertThat(ServerType.of(connection).dialect()).isEqualTo(expected);
    assertThat(queries).hasValue(product.equals("MySQL") && parameterOrComment != null ? 1 : 0);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '^',
      value = {"ann@%", "'ann'@'%'", "'default_cluster:ann'@'%'"})
  void aUserIsKnownWithoutItsHostAndCluster(String account) throws SQLException {
    Map<String, Callable<?>> answers = new HashMap<>();
    AtomicInteger rows = new AtomicInteger(1);
    answers.put("createStatement", () -> standIn(answers, Statement.class));
    answers.put("getResultSet", () -> standIn(answers, ResultSet.class));
    answers.put("execute", () -> true);
    answers.put("next", () -> rows.getAndDecrement() > 0);
    answers.put("getString", () -> account);
    answers.put("getMoreResults", () -> false);
    answers.put("getUpdateCount", () -> -1);
    answers.put("setFetchSize", () -> null);
    answers.put("close", () -> null);
    Dialect dialect = Dialects.named(DialectName.MYSQL_COMPATIBLE);

    assertThat(dialect.authenticatedUser(standIn(answers, Connection.class))).isEqualTo("ann");
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, postgresql_compatible", "MARIADB, mysql_compatible"})
  void aCompatibleServerIsAskedForNothingButItsUser(Server server, String dialect)
      throws Exception {
    List<String> sent = new CopyOnWriteArrayList<>();
    try (Rig rig =
            new Rig(
                server,
                Way.URL,
                "dialect=" + dialect,
                "queue.pg_default.active_statements=1",
                "queue.pg_default.queue_timeout=300ms",
                "role.nobody.queue=pg_default",
                "deadlock_timeout=60m");
        Connection plain = rig.database.connect()) {
      rig.database.execute("create table t(n int)");
      Map<String, Callable<?>> pool =
          Map.of(
              "getConnection", () -> noting(sent, Connection.class, plain),
              "getLoginTimeout", () -> 0,
              "isWrapperFor", () -> false);
      try (Connection connection =
          SluiceDataSource.wrap(standIn(pool, DataSource.class), rig.settings).getConnection()) {
        String read = "select /*+ SET_VAR(statement_mem=37MB) */ count(*) from t";
        connection.setAutoCommit(false);
        Rig.query(connection, read);
        rig.submit(rig.gate().sql);
        // A whole wait in a transaction, in which PostgreSQL would be asked about locks.
        assertThatThrownBy(() -> Rig.query(connection, read)).hasMessageContaining("queue_timeout");
        String drop = "drop user if exists nobody";
        Rig.query(connection, drop);
        connection.rollback();

        assertThat(sent)
            .filteredOn(sql -> !sql.startsWith("SELECT CURRENT_USER()"))
            .containsExactly(read, drop);
      }
    }
  }

  /** Passes all calls on, and notes their SQL. */
  private static <T> T noting(List<String> sent, Class<T> type, Object real) {
    InvocationHandler handler =
        (self, method, arguments) -> {
          if (method.getName().matches("execute.*|prepare.*") && arguments != null) {
            sent.add((String) arguments[0]);
          }
          if (method.getName().equals("unwrap") && type.equals(arguments[0])) {
            return self;
          }
          Object result = method.invoke(real, arguments);
          return method.getName().equals("createStatement")
              ? noting(sent, Statement.class, result)
              : result;
        };
    return type.cast(
        Proxy.newProxyInstance(Dialect.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static <T> T standIn(Map<String, Callable<?>> answers, Class<T> type, Class<?>... more) {
    Class<?>[] types = more.length == 0 ? new Class<?>[] {type} : new Class<?>[] {type, more[0]};
    return type.cast(
        Proxy.newProxyInstance(
            Dialect.class.getClassLoader(),
            types,
            (self, method, arguments) ->
                method.getDeclaringClass() == Object.class
                    ? method.invoke(answers, arguments)
                    : answers.get(method.getName()).call()));
  }
}
