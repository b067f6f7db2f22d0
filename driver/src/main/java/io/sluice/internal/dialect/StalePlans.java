package io.sluice.internal.dialect;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.internal.dialect.Pgjdbc.State;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * The PostgreSQL connections on which a statement with a degree of parallelism aborted its
 * transaction, so that its plan could not be discarded. A pool may roll such a connection back and
 * lend it again, so the driver's connection is remembered and not Sluice's session.
 */
final class StalePlans {
  /** A cached plan keeps the number of workers that it was made with. */
  static final String REPLAN = "DISCARD PLANS";

  private final Pgjdbc driver;
  private final Cache<Object, Boolean> connections =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

  StalePlans(Pgjdbc driver) {
    this.driver = driver;
  }

  boolean any() {
    return connections.estimatedSize() > 0;
  }

  void add(Connection connection) throws SQLException {
    connections.put(driver.physical(connection), true);
  }

  /** Discards the connection's plans, if it is one of these and takes statements again. */
  void discard(Connection connection) throws SQLException {
    connections.cleanUp(); // Or one that was collected would keep any() true.
    State state = driver.state(connection);
    if (state != State.FAILED && connections.asMap().remove(driver.physical(connection)) != null) {
      boolean begins = state == State.IDLE && !connection.getAutoCommit();
      driver.run(connection, begins ? REPLAN + ";ROLLBACK" : REPLAN);
    }
  }
}
