package io.sluice.scale;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.api.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** With {@code -Dshapes=15000000 -Dheap=256m}, this takes some minutes. */
class ManyShapesTest {
  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void distinctShapesAndTenantsFitInASmallHeap(@TempDir Path folder) throws Exception {
    Path settings =
        Files.writeString(
            folder.resolve("sluice.properties"),
            """
            queue.pg_default.active_statements = 2
            queue.pg_default.tenant_active_statements = 1
            database.cpus = 2
            rule.r.sql_like = %group by%
            rule.r.query_priority = low
            """);
    String shapes = System.getProperty("shapes", "450000");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + System.getProperty("heap", "64m"),
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName(),
                settings.toString(),
                shapes)
            .redirectErrorStream(true)
            .start();
    try {
      assertThat(new String(child.getInputStream().readAllBytes(), UTF_8).strip())
          .isEqualTo(shapes + " answers; heaviest: [select x as heavy from t, whale]");
    } finally {
      child.destroy();
    }
  }

  /** Two in three statements have a shape and a tenant of their own. Every other is prepared. */
  static final class Child {
    private Child() {}

    public static void main(String[] arguments) throws SQLException {
      String url = "jdbc:sluice:h2:mem:;sluice.config=" + arguments[0];
      try (Connection connection = DriverManager.getConnection(url);
          Statement plain = connection.createStatement()) {
        plain.execute("create table t(x int) as select 1");
        int answers = 0;
        for (int i = Integer.parseInt(arguments[1]); i > 0; i--) {
          boolean heavy = i % 3 == 0;
          String sql = "select x as " + (heavy ? "heavy" : "a" + i) + " from t";
          try (var scope = Workload.current().withTenant(heavy ? "whale" : "tenant " + i).open();
              PreparedStatement prepared = i % 2 == 0 ? connection.prepareStatement(sql) : null;
              ResultSet rows =
                  prepared == null ? plain.executeQuery(sql) : prepared.executeQuery()) {
            answers += rows.next() ? rows.getInt(1) : 0;
          }
        }
        List<Object> heaviest = List.of(heaviest("DIGEST", "sql"), heaviest("TENANT", "name"));
        System.out.println(answers + " answers; heaviest: " + heaviest);
      }
    }

    private static Object heaviest(String by, String column) throws SQLException {
      return Sluice.execute("SHOW QUEUE STATISTICS BY " + by).stream()
          .filter(row -> row.get("name") != null && !row.get("name").equals("(other)"))
          .findFirst()
          .orElseThrow()
          .get(column);
    }
  }
}
