package io.sluice.demo;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * HikariCP, noting when each thread last got a connection. A statement that waits in Sluice borrows
 * again once it may start, so with Sluice or without it, that is the moment when waiting ends and
 * running begins. As a subclass, it needs {@code pool_release = trusted} for that.
 */
public final class Pool extends HikariDataSource {
  @SuppressWarnings("ThreadLocalUsage") // The demo has one pool.
  private final ThreadLocal<Long> borrowed = ThreadLocal.withInitial(System::nanoTime);

  public Pool(Database database, int size) {
    setJdbcUrl(database.url());
    setDataSourceProperties(database.login());
    setMaximumPoolSize(size);
  }

  /** Opens every connection now, so that no measured query pays for one. */
  public void fill() throws SQLException {
    hold(getMaximumPoolSize());
  }

  private void hold(int connections) throws SQLException {
    if (connections > 0) {
      try (Connection unused = getConnection()) {
        hold(connections - 1);
      }
    }
  }

  @Override
  public Connection getConnection() throws SQLException {
    Connection connection = super.getConnection();
    borrowed.set(System.nanoTime());
    return connection;
  }

  long lastBorrowed() {
    return borrowed.get();
  }
}
