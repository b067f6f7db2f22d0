package io.sluice.jars;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.api.Workload;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * An application with a pool of ten, which takes a command on each line of its input. The arguments
 * are its database's URL, and a tag and a tenant for some of its lookups.
 */
final class FloodedShop {
  private static final String REPORT =
      "select region, sum(total), max(nap(%d)) from orders where id < 2 group by region";

  private FloodedShop() {}

  public static void main(String[] arguments) throws Exception {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(arguments[0]);
    pool.setMaximumPoolSize(10);
    SluiceDataSource source = SluiceDataSource.wrap(pool);
    Workload export = Workload.current().withTag("GET /exports/{month}").withTenant("acme");
    System.out.println("ready " + ProcessHandle.current().pid());
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String command = commands.readLine(); command != null; command = commands.readLine()) {
      if (command.equals("look up")) {
        String sql = "select total from orders where id = 1";
        repeat(source, 4, Workload.current().withTag("GET /orders/{id}").withTenant("globex"), sql);
        repeat(
            source,
            2,
            Workload.current().withTag(arguments[1]).withTenant(arguments[2]),
            "select id as \"<i>id</i>\" from orders where id = 1");
      } else if (command.equals("flood")) {
        repeat(source, 13, export, REPORT.formatted(3));
      } else if (command.equals("run away")) {
        repeat(source, 12, export, REPORT.formatted(600));
      } else {
        repeat(source, 1, export.withTag("stuck"), REPORT.formatted(600));
      }
    }
    System.exit(0);
  }

  private static void repeat(SluiceDataSource source, int threads, Workload workload, String sql) {
    Runnable loop =
        () -> {
          try {
            while (true) {
              try (Connection connection = source.getConnection();
                  PreparedStatement statement = connection.prepareStatement(sql)) {
                statement.execute();
              } catch (SQLException e) {
                System.out.println("failed " + e.getSQLState());
              }
              Thread.sleep(ThreadLocalRandom.current().nextLong(20, 200));
            }
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        };
    Stream.generate(() -> new Thread(workload.wrap(loop))).limit(threads).forEach(Thread::start);
  }
}
