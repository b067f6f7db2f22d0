package io.sluice.bench;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.util.ListStatistics;

/**
 * Transfers between four rows from 16 threads in a queue of 2, so that the statements which fill
 * the queue mostly wait for locks whose holders need it. Each run starts with no shape known.
 */
final class Transfers {
  private static final int THREADS = 16;
  private static final int ACCOUNTS = 4;
  private static final int SECONDS = 3;
  private static final int TARGET_PERCENT = 70;
  private static final String ROW = "%-11s %-11s %20s %10s %s%n";

  private Transfers() {}

  static void run(Request request) throws Exception {
    // The URL's waiters do hold most of the pool here.
    System.setProperty("org.slf4j.simpleLogger.log.io.sluice", "error");
    List<String> names = List.of("postgresql", "mariadb");
    request.allowOnly(names);
    System.out.printf("%n" + ROW, "database", "route", "transfers/s", "of direct", "");
    for (String name : request.pick(names)) {
      compare(name, request.effort().measurements / 3);
    }
  }

  /** The routes take turns, so that a drift of the machine meets them all. */
  private static void compare(String name, int rounds) throws Exception {
    Server server = Server.valueOf(name.toUpperCase(Locale.ROOT));
    ListStatistics direct = new ListStatistics();
    ListStatistics url = new ListStatistics();
    ListStatistics wrapped = new ListStatistics();
    perSecond(server, null); // Compiles the driver, which would otherwise favour the later runs.
    for (int round = 0; round < rounds; round++) {
      direct.addValue(perSecond(server, null));
      url.addValue(perSecond(server, Route.URL));
      wrapped.addValue(perSecond(server, Route.DATASOURCE));
    }
    System.out.printf(ROW, name, "direct", Figure.of(direct), "", "");
    print(name, Route.URL, Figure.of(url), Figure.of(direct));
    print(name, Route.DATASOURCE, Figure.of(wrapped), Figure.of(direct));
  }

  private static void print(String name, Route route, Figure figure, Figure direct) {
    long percent = (long) (100 * figure.median() / direct.median());
    String verdict = percent >= TARGET_PERCENT ? "met" : "MISSED";
    System.out.printf(
        ROW, name, route, figure, percent + "%", "at least " + TARGET_PERCENT + "%: " + verdict);
  }

  private static double perSecond(Server server, @Nullable Route route) throws Exception {
    Path settings = SettingsFile.of(SettingsFile.limitedQueue(2)).path();
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try (TestDatabase database = server.newDatabase();
        HikariDataSource pool = new HikariDataSource()) {
      database.execute(
          "create table account (id int primary key, paid int, received int)",
          "insert into account values (0, 0, 0), (1, 0, 0), (2, 0, 0), (3, 0, 0)");
      pool.setJdbcUrl(route == Route.URL ? database.sluiceUrl(settings) : database.url());
      pool.setMaximumPoolSize(THREADS);
      pool.setAutoCommit(false);
      DataSource source = route == Route.DATASOURCE ? SluiceDataSource.wrap(pool, settings) : pool;
      source.getConnection().close();
      while (pool.getHikariPoolMXBean().getTotalConnections() < THREADS) {
        Thread.sleep(10);
      }
      long start = System.nanoTime();
      Callable<Long> client = () -> transfer(source, start + TimeUnit.SECONDS.toNanos(SECONDS));
      long done = 0;
      for (Future<Long> each : threads.invokeAll(Collections.nCopies(THREADS, client))) {
        done += each.get();
      }
      double seconds = (System.nanoTime() - start) / 1e9;
      if (database.queryLong("select sum(paid) from account") != done
          || database.queryLong("select sum(received) from account") != done) {
        throw new IllegalStateException("a transfer was lost");
      }
      return done / seconds;
    } finally {
      threads.shutdown();
    }
  }

  /** Rows are locked in the order of their ids, so the database itself meets no deadlock. */
  private static long transfer(DataSource source, long deadline) throws SQLException {
    long done = 0;
    for (; System.nanoTime() - deadline < 0; done++) {
      int from = ThreadLocalRandom.current().nextInt(ACCOUNTS - 1);
      int to = ThreadLocalRandom.current().nextInt(from + 1, ACCOUNTS);
      try (Connection connection = source.getConnection()) {
        update(connection, "update account set paid = paid + 1 where id = ?", from);
        update(connection, "update account set received = received + 1 where id = ?", to);
        connection.commit();
      }
    }
    return done;
  }

  private static void update(Connection connection, String sql, int id) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setInt(1, id);
      statement.executeUpdate();
    }
  }
}
