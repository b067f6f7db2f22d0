package io.sluice.demo;

import io.sluice.SluiceDataSource;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/**
 * Run by {@code mvn -q -Pdemo}. For PostgreSQL, add {@code -Ddemo.url}, and if need be {@code
 * -Ddemo.user} and {@code -Ddemo.password}.
 */
public final class Demo {
  private Demo() {}

  /** The one argument is the page to write. */
  public static void main(String[] args) {
    CountDownLatch cleanedUp = interruptOnExit(Thread.currentThread());
    boolean failed = false;
    try {
      run(
          Database.from(System.getProperties()),
          Plan.forCpus(Runtime.getRuntime().availableProcessors()),
          Path.of(args[0]),
          System.out);
    } catch (InterruptedException e) {
      System.out.println("Stopped.");
    } catch (SQLException | IOException | IllegalArgumentException e) {
      System.err.println("The demo failed: " + e.getMessage());
      failed = true;
    } finally {
      cleanedUp.countDown();
    }
    if (failed) {
      System.exit(1);
    }
  }

  static Comparison run(Database database, Plan plan, Path page, PrintStream out)
      throws SQLException, IOException, InterruptedException {
    String setting =
        ("On %s, %s clients run reports without a pause while %s short queries arrive"
                + " each second.%nThe HikariCP pool has %s connections, one for every client.")
            .formatted(database, plan.reportClients(), Plan.SHORT_PER_SECOND, plan.poolSize());
    Path settings = Files.writeString(page.resolveSibling("sluice.properties"), Plan.SETTINGS);
    out.printf("%s%n%nsluice.properties:%n%s%n", setting, Plan.SETTINGS.indent(4));

    Comparison comparison;
    try (Orders orders = new Orders(database, plan.rows());
        Pool pool = new Pool(database, plan.poolSize())) {
      out.printf("Filling %s, which is dropped at the end%n", orders.table());
      orders.fill();
      pool.fill();
      DataSource sluice = SluiceDataSource.wrap(pool.source(), settings);
      int clients = plan.reportClients();
      new Load(orders, pool, sluice, plan.warmUp()).run("Warming up with Sluice", clients, out);
      new Load(orders, pool, pool.source(), plan.warmUp()).run("Warming up without", clients, out);
      comparison =
          new Comparison(
              new Load(orders, pool, pool.source(), plan.length())
                  .run("Without Sluice", clients, out),
              new Load(orders, pool, sluice, plan.length()).run("With Sluice", clients, out));
    }

    out.println();
    for (List<String> row : comparison.table()) {
      out.println("%-26s%16s%14s%15s".formatted(row.toArray()).stripTrailing());
    }
    for (Run run : List.of(comparison.without(), comparison.with())) {
      run.errors().stream().findFirst().ifPresent(e -> out.println(run.title() + ": " + e));
    }
    Files.writeString(page, Timeline.page(setting, plan, comparison));
    out.printf("%nWhat waited and what ran: %s%n", page.toUri());
    return comparison;
  }

  /** Turns Ctrl-C into an interrupt, and delays the exit until the table has been dropped. */
  private static CountDownLatch interruptOnExit(Thread demo) {
    CountDownLatch cleanedUp = new CountDownLatch(1);
    Runnable hook =
        () -> {
          demo.interrupt();
          try {
            if (!cleanedUp.await(90, TimeUnit.SECONDS)) {
              System.err.println("The database does not answer: drop the demo's table by hand.");
            }
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(hook));
    return cleanedUp;
  }
}
