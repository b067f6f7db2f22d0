package io.sluice.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.SluiceDataSource;
import io.sluice.testing.Rig;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.PGConnection;

/** Servers that have some of Sluice's statements themselves. None of them can run in a test. */
class VendorTest {
  /**
   * Stands in for a driver, and notes the SQL that it is given.
   *
   * @param comment its {@code version_comment} or {@code gp_server_version}, if any
   */
  private record StandIn(
      String product, String version, String comment, List<Object> sent, AtomicInteger rows)
      implements InvocationHandler {
    <T> T as(Class<T> type) {
      Class<?>[] types =
          type == Connection.class
              ? new Class<?>[] {type, PGConnection.class}
              : new Class<?>[] {type};
      return type.cast(Proxy.newProxyInstance(getClass().getClassLoader(), types, this));
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      Class<?> type = method.getReturnType();
      if (method.getName().matches("execute|executeQuery|addBatch|prepareStatement")
          && arguments != null) {
        sent.add(arguments[0]);
      }
      return switch (method.getName()) {
        case "getDatabaseProductName" -> product;
        case "getDatabaseProductVersion" -> version;
        case "getString" -> comment;
        case "getParameterStatuses" -> Map.of("gp_server_version", comment);
        case "getAutoCommit" -> true;
        case "next" -> rows.getAndDecrement() > 0;
        case "getUpdateCount" -> -1;
        case "execute", "executeQuery" -> {
          rows.set(1);
          yield type == boolean.class ? (Object) true : as(type);
        }
        case "isWrapperFor" -> ((Class<?>) arguments[0]).isInstance(proxy);
        case "unwrap" -> proxy;
        case "equals" -> proxy == arguments[0];
        default -> {
          if (type.isInterface() && type.getPackageName().equals("java.sql")) {
            yield as(type);
          }
          yield Map.<Class<?>, Object>of(boolean.class, false, int.class, 0).get(type);
        }
      };
    }
  }

  private static final Map<String, List<String>> SERVERS =
      Map.of(
          "Greenplum", List.of("PostgreSQL", "9.4.26", "6.27.1"),
          "Doris", List.of("MySQL", "5.7.99", "Doris version doris-2.1.0"),
          "OceanBase", List.of("MySQL", "5.7.25", "OceanBase_CE 4.2.1.3"),
          "OceanBase's driver", List.of("OceanBase", "5.7.25-OceanBase-v4.2.1.10", ""),
          "MySQL", List.of("MySQL", "5.7.25", "MySQL Community Server (GPL)"),
          "Trino", List.of("Trino", "476", ""),
          "Presto", List.of("Presto", "0.293", ""));

  private final List<Object> sent = new ArrayList<>();

  @TempDir Path folder;

  private Connection connect(String server, String settings) throws Exception {
    List<String> facts = SERVERS.get(server);
    DataSource pool =
        new StandIn(facts.get(0), facts.get(1), facts.get(2), sent, new AtomicInteger())
            .as(DataSource.class);
    Path file = Files.writeString(Files.createTempFile(folder, "sluice", ".properties"), settings);
    Connection connection = SluiceDataSource.wrap(pool, file).getConnection();
    sent.clear(); // Sluice may have asked for the user.
    return connection;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          Trino | SET SESSION query_priority = 100
          Presto | RESET SESSION query_priority
          Doris | SET parallel_pipeline_task_num = 8, exec_mem_limit = 1
          Doris | SET GLOBAL parallel_pipeline_task_num = 8
          Doris | SHOW VARIABLES LIKE 'parallel_pipeline_task_num'
          OceanBase | SET GLOBAL parallel_servers_target = 20
          OceanBase | SHOW PARAMETERS LIKE 'workers_per_cpu_quota'
          OceanBase's driver | ALTER SYSTEM FLUSH PLAN CACHE GLOBAL
          Greenplum | SET LOCAL statement_mem = '1GB'
          Greenplum | SHOW max_statement_mem
          Greenplum | CREATE RESOURCE QUEUE q WITH (ACTIVE_STATEMENTS=3)
          Greenplum | CREATE ROLE ann LOGIN RESOURCE QUEUE q
          Greenplum | select * from gp_toolkit.gp_resqueue_status
          """)
  void aServerGetsItsOwnStatementAsItWasWritten(String server, String sql) throws Exception {
    try (Connection connection = connect(server, "queue.q.active_statements=1");
        Statement statement = connection.createStatement();
        PreparedStatement prepared = connection.prepareStatement(sql)) {
      prepared.execute();
      statement.execute(sql);
      statement.addBatch(sql);
      statement.executeBatch();
    }
    assertThat(sent).containsExactly(sql, sql, sql);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          Trino | # | SHOW sluice.query_priority | ^^
          Trino | # | SHOW statement_mem | 125MB
          Trino | superusers=ann | SHOW query_priority | ^^
          Greenplum | # | SHOW sluice.statement_mem | 125MB
          Greenplum | # | SHOW RESOURCE QUEUES | pg_default
          Greenplum | superusers=ann | SHOW statement_mem | 125MB
          MySQL | # | SHOW PARAMETERS LIKE 'workers_per_cpu_quota' | workers_per_cpu_quota
          """)
  void sluiceAnswersTheRestAndAllOnceItHasSuperusers(
      String server, String settings, String sql, String answer) throws Exception {
    try (Connection connection = connect(server, settings)) {
      assertThat(Rig.query(connection, sql)).isEqualTo(answer);
    }
    assertThat(sent).isEmpty();
  }

  @Test
  void aTextOfBothKindsIsShared() throws Exception {
    try (Connection connection = connect("Greenplum", "#");
        Statement statement = connection.createStatement()) {
      statement.execute("SET sluice.query_priority = 3;SET statement_mem = '9GB'");
      assertThat(Rig.query(connection, "SHOW query_priority")).isEqualTo("3");
    }
    assertThat(sent).containsExactly("SET statement_mem = '9GB'");
  }
}
