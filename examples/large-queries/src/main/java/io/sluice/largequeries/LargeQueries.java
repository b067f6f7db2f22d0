package io.sluice.largequeries;

import io.sluice.SluiceDataSource;
import io.sluice.demo.Database;
import io.sluice.demo.Load;
import io.sluice.demo.Orders;
import io.sluice.demo.Pool;
import io.sluice.demo.Run;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.function.ToDoubleFunction;
import javax.sql.DataSource;

/**
 * Run by {@code mvn -q -Plarge-queries}, on a PostgreSQL server that it starts and removes.
 *
 * <p>It repeats a stress test of OceanBase's large-query settings: on 8 CPUs, 50 clients run a
 * query of 0.7 s and 50 one of 10 s, with a threshold of 5 s. The proportions are kept, and the
 * times are shorter.
 */
public final class LargeQueries {
  private static final int CLIENTS_PER_CPU = 6;
  private static final int SLOW_OVER_FAST = 14;

  /** Both groups together stay under the server's 300 connections. */
  private static final int MAX_CLIENTS = 120;

  private LargeQueries() {}

  /** The one argument is the folder for the settings files. */
  public static void main(String[] args) throws Exception {
    int cpus = Runtime.getRuntime().availableProcessors();
    run(cpus, 700_000, Duration.ofSeconds(15), Path.of(args[0]), System.out);
  }

  /** Returns the runs without Sluice, with its worker limits alone, and with all its limits. */
  static List<Run> run(int cpus, int rows, Duration length, Path folder, PrintStream out)
      throws SQLException, IOException, InterruptedException {
    int clients = Math.min(CLIENTS_PER_CPU * cpus, MAX_CLIENTS);
    List<Run> runs = new ArrayList<>();
    try (TestDatabase server = Server.POSTGRESQL.newDatabase()) {
      // One process a query, so that a worker is a CPU's work.
      String url = server.url() + "&options=-c%20max_parallel_workers_per_gather=0";
      Database database = new Database("PostgreSQL", url, new Properties());
      try (Orders slow = new Orders(database, rows);
          Orders fast = new Orders(database, rows / SLOW_OVER_FAST);
          Pool pool = new Pool(database, 2 * clients)) {
        slow.fill();
        fast.fill();
        pool.fill();
        Duration brief = length.dividedBy(3);
        Run pair =
            new Load(slow, pool, pool.source(), brief)
                .runBeside(fast, "One client of each", 1, out);
        long threshold = Math.max(1, Math.round(Run.percentile(pair.reports(), 50) / 2));
        out.printf(
            Locale.ROOT,
            "%nThe fast query takes %.0f ms and the slow one %.0f ms. On %d CPUs, %d clients run"
                + " each.%nlarge_query_threshold = %dms%n%n",
            Run.percentile(pair.shorts(), 50),
            Run.percentile(pair.reports(), 50),
            cpus,
            clients,
            threshold);

        List<String> titles = List.of("Without Sluice", "No large limit", "Large limit");
        List<DataSource> sources =
            List.of(
                pool.source(),
                sluice(pool, folder.resolve("workers.properties"), cpus, "-1"),
                sluice(pool, folder.resolve("large.properties"), cpus, threshold + "ms"));
        PrintStream silent = new PrintStream(OutputStream.nullOutputStream());
        for (int i = 0; i < sources.size(); i++) {
          // Sluice learns here which shape is large.
          new Load(slow, pool, sources.get(i), brief).runBeside(fast, "", clients, silent);
          runs.add(
              new Load(slow, pool, sources.get(i), length)
                  .runBeside(fast, titles.get(i), clients, out));
        }
      }
    }
    print(runs, out);
    return runs;
  }

  private static DataSource sluice(Pool pool, Path file, int cpus, String threshold)
      throws IOException {
    String settings = "database.cpus = %s\nlarge_query_threshold = %s\n".formatted(cpus, threshold);
    return SluiceDataSource.wrap(pool.source(), Files.writeString(file, settings));
  }

  private static void print(List<Run> runs, PrintStream out) {
    out.printf("%n%-20s", "");
    runs.forEach(run -> out.printf("%16s", run.title()));
    out.println();
    row(out, "Fast p50, ms", runs, run -> Run.percentile(run.shorts(), 50));
    row(out, "Fast p99, ms", runs, run -> Run.percentile(run.shorts(), 99));
    row(out, "Fast per second", runs, run -> run.shorts().size() * 1000 / run.millis());
    row(out, "Slow p50, ms", runs, run -> Run.percentile(run.reports(), 50));
    row(out, "Slow per second", runs, Run::reportsPerSecond);
    row(out, "Errors", runs, run -> run.errors().size());
  }

  private static void row(
      PrintStream out, String label, List<Run> runs, ToDoubleFunction<Run> figure) {
    out.printf("%-20s", label);
    runs.forEach(run -> out.printf(Locale.ROOT, "%16.1f", figure.applyAsDouble(run)));
    out.println();
  }
}
