package io.sluice.bench;

import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.openjdk.jmh.util.ListStatistics;

/** Three JVMs fill one shared limit. The runs are timed by PostgreSQL, on its own clock. */
public final class Saturation {
  static final int LIMIT = 4;
  private static final int JVMS = 3;
  private static final int RUNS_OF_A_THREAD = 20;

  private Saturation() {}

  static void run(SettingsFile settings) throws Exception {
    try (TestDatabase database = Server.POSTGRESQL.newDatabase()) {
      database.execute("create unlogged table run (jvm int, began timestamptz, ended timestamptz)");
      String path = System.getProperty("java.class.path");
      List<String> url = List.of(database.sluiceUrl(settings.path()));
      inParallel(
          JVMS,
          () -> {
            new Jvm(List.of(), path, Saturation.class, url).measureInto(new ListStatistics());
            return null;
          });
      long peak =
          database.queryLong(
              "select max((select count(*) from run b where b.began <= a.began and a.began <"
                  + " b.ended)) from run a");
      long permille =
          database.queryLong(
              """
              with each as (select min(began) as first, max(ended) as last from run group by jvm),
                span as (select max(first) as first, min(last) as last from each)
              select (1000 * extract(epoch from sum(least(ended, last) - greatest(began, first)))
                / extract(epoch from last - first))::bigint
              from run, span where ended > first and began < last group by first, last""");
      double busy = permille / 10.0 / LIMIT;
      System.out.printf(
          "%n%d JVMs on a limit of %d, 200 ms statements: %.1f%% busy, at most %d at once: %s%n",
          JVMS, LIMIT, busy, peak, busy >= 90 && peak <= LIMIT ? "met" : "MISSED");
    }
  }

  public static void main(String[] args) throws Exception {
    inParallel(LIMIT, () -> work(args[0]));
  }

  private static int work(String url) throws SQLException {
    String sql =
        "insert into run select %d, statement_timestamp(), clock_timestamp() from pg_sleep(0.2)"
            .formatted(ProcessHandle.current().pid());
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      int done = 0;
      while (done < RUNS_OF_A_THREAD) {
        done += statement.executeUpdate(sql);
      }
      return done;
    }
  }

  private static void inParallel(int copies, Callable<Object> task) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Object> each : threads.invokeAll(Collections.nCopies(copies, task))) {
        each.get();
      }
    } finally {
      threads.shutdown();
    }
  }
}
