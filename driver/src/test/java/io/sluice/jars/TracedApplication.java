package io.sluice.jars;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.Sluice;
import io.sluice.SluiceDataSource;
import io.sluice.api.Workload;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.sql.DataSource;

/** Has one statement wait for another, by each way in. It knows nothing of OpenTelemetry. */
final class TracedApplication {
  private TracedApplication() {}

  public static void main(String[] arguments) throws Exception {
    String sluiceUrl = arguments[0].replace("jdbc:", "jdbc:sluice:");
    run("by_url", () -> DriverManager.getConnection(sluiceUrl));
    try (HikariDataSource below = pool(arguments[0]);
        HikariDataSource above = pool(sluiceUrl)) {
      run("under_pool", above::getConnection);
      DataSource wrapped = SluiceDataSource.wrap(below);
      run("wrapped", wrapped::getConnection);
    }
  }

  private static HikariDataSource pool(String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(3);
    return pool;
  }

  /** The first statement waits for a lock, which goes once the second waits for the first. */
  private static void run(String way, Callable<Connection> connect) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Connection holder = connect.call();
        var unmanaged = Workload.unmanaged().open()) {
      execute(holder, "select pg_advisory_lock(1)");
      var first = threads.submit(() -> execute(connect, "select pg_advisory_xact_lock(1)"));
      await("running");
      var second =
          threads.submit(() -> execute(connect, "select count(*) as " + way + " from pg_class"));
      await("waiting");
      execute(holder, "select pg_advisory_unlock(1)");
      first.get();
      second.get();
    } finally {
      threads.shutdown();
    }
  }

  private static void await(String state) throws Exception {
    while (!Sluice.execute("SHOW RESOURCE QUEUES").get(0).get(state).equals(1L)) {
      Thread.sleep(5);
    }
  }

  private static boolean execute(Callable<Connection> connect, String sql) throws Exception {
    try (Connection connection = connect.call()) {
      return execute(connection, sql);
    }
  }

  private static boolean execute(Connection connection, String sql) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return statement.execute();
    }
  }
}
