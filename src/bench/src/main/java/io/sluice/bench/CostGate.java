package io.sluice.bench;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.api.Workload;
import io.sluice.bench.Lookups.Lookup;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.openjdk.jmh.util.ListStatistics;

/** What a cost limit adds to a point query, on each real database. */
final class CostGate {
  private static final String ROW = "%-11s %-11s %18s %18s %9s%n";
  private static final String SETTINGS =
      "queue.counted.active_statements = 10\nqueue.costed.max_cost = 1e9\n";

  private CostGate() {}

  static void run(Request request) throws IOException, SQLException {
    List<String> names =
        Stream.of(Server.values()).map(server -> server.name().toLowerCase(Locale.ROOT)).toList();
    request.allowOnly(names);
    System.out.printf(
        "%n" + ROW, "database", "route", "no cost limit us", "max_cost us", "adds us");
    for (String name : request.pick(names)) {
      Path settings = SettingsFile.of(SETTINGS).path();
      try (TestDatabase database = Server.valueOf(name.toUpperCase(Locale.ROOT)).newDatabase();
          HikariDataSource pool = new HikariDataSource()) {
        Lookups.createTable(database);
        try (Connection connection = DriverManager.getConnection(database.sluiceUrl(settings))) {
          compare(name, "url", id -> Lookups.lookUp(connection, id), request.effort());
        }
        pool.setJdbcUrl(database.url());
        SluiceDataSource source = SluiceDataSource.wrap(pool, settings);
        Lookup borrowing =
            id -> {
              try (Connection connection = source.getConnection()) {
                Lookups.lookUp(connection, id);
              }
            };
        compare(name, "datasource", borrowing, request.effort());
      }
    }
  }

  /** The two queues take turns, so that a drift of the machine meets both. */
  private static void compare(String database, String route, Lookup lookup, Effort effort)
      throws SQLException {
    ListStatistics without = new ListStatistics();
    ListStatistics with = new ListStatistics();
    for (int round = -effort.warmUps; round < effort.measurements; round++) {
      double counted = micros("counted", lookup);
      double costed = micros("costed", lookup);
      if (round >= 0) {
        without.addValue(counted);
        with.addValue(costed);
      }
    }
    long added = Math.round(Figure.of(with).median() - Figure.of(without).median());
    System.out.printf(ROW, database, route, Figure.of(without), Figure.of(with), added);
  }

  private static double micros(String queue, Lookup lookup) throws SQLException {
    try (var ignored = Workload.current().withQueue(queue).open()) {
      return Lookups.micros(lookup);
    }
  }
}
