package io.sluice.demo;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.metrics.IMetricsTracker;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/**
 * HikariCP, noting when each thread last got a connection. A statement that waits in Sluice borrows
 * again once it may start, so with Sluice or without it, that is the moment when waiting ends and
 * running begins.
 */
public final class Pool implements AutoCloseable {
  private final HikariDataSource hikari = new HikariDataSource();

  @SuppressWarnings("ThreadLocalUsage") // The demo has one pool.
  private final ThreadLocal<Long> borrowed = ThreadLocal.withInitial(System::nanoTime);

  public Pool(Database database, int size) {
    hikari.setJdbcUrl(database.url());
    hikari.setDataSourceProperties(database.login());
    hikari.setMaximumPoolSize(size);
    hikari.setMetricsTrackerFactory(
        (name, stats) ->
            new IMetricsTracker() {
              @Override
              public void recordConnectionAcquiredNanos(long nanos) {
                borrowed.set(System.nanoTime());
              }
            });
  }

  public DataSource source() {
    return hikari;
  }

  /** Opens every connection now, so that no measured query pays for one. */
  public void fill() throws SQLException {
    hold(hikari.getMaximumPoolSize());
  }

  private void hold(int connections) throws SQLException {
    if (connections > 0) {
      try (Connection unused = hikari.getConnection()) {
        hold(connections - 1);
      }
    }
  }

  long lastBorrowed() {
    return borrowed.get();
  }

  @Override
  public void close() {
    hikari.close();
  }
}
