package io.sluice.bench;

import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.openjdk.jmh.util.ListStatistics;

/** What it adds to a point query to hand memory or a degree of parallelism to PostgreSQL. */
final class Tuning {
  private static final String ROW = "%-42s %18s %20s%n";
  private static final List<String> STATEMENTS =
      List.of(
          "reset statement_mem",
          "set statement_mem = '8MB'",
          "set parallel_pipeline_task_num = 4",
          "set parallel_pipeline_task_num = auto");

  private Tuning() {}

  static void run(Request request) throws IOException, SQLException {
    request.allowOnly(List.of());
    System.out.printf("%n" + ROW, "after", "auto-commit us", "in a transaction us");
    Path settings = SettingsFile.of("database.cpus = 8").path();
    try (TestDatabase database = Server.POSTGRESQL.newDatabase()) {
      Lookups.createTable(database);
      for (String sql : STATEMENTS) {
        try (Connection connection = DriverManager.getConnection(database.sluiceUrl(settings));
            Statement statement = connection.createStatement()) {
          statement.execute(sql);
          Figure autoCommit = measure(connection, request.effort());
          connection.setAutoCommit(false);
          System.out.printf(ROW, sql, autoCommit, measure(connection, request.effort()));
        }
      }
    }
  }

  private static Figure measure(Connection connection, Effort effort) throws SQLException {
    ListStatistics samples = new ListStatistics();
    for (int round = -effort.warmUps; round < effort.measurements; round++) {
      double micros = Lookups.micros(id -> Lookups.lookUp(connection, id));
      if (round >= 0) {
        samples.addValue(micros);
      }
    }
    return Figure.of(samples);
  }
}
