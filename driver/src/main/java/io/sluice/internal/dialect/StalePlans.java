package io.sluice.internal.dialect;

import io.sluice.internal.dialect.Pgjdbc.State;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * The PostgreSQL connections on which a statement with a degree of parallelism aborted its
 * transaction, so that its plan could not be discarded. A pool may roll such a connection back and
 * lend it again, so the driver's connection is remembered and not Sluice's session.
 */
final class StalePlans {
  /** A cached plan keeps the number of workers that it was made with. */
  static final String REPLAN = "DISCARD PLANS";

  private final Pgjdbc driver;
  private final Set<Object> connections = Collections.newSetFromMap(new WeakHashMap<>());

  /** Read before every statement, which the set's lock would slow. */
  private volatile boolean any;

  StalePlans(Pgjdbc driver) {
    this.driver = driver;
  }

  boolean any() {
    return any;
  }

  void add(Connection connection) throws SQLException {
    Object physical = driver.physical(connection);
    synchronized (connections) {
      connections.add(physical);
      any = true;
    }
  }

  /** Discards the connection's plans, if it is one of these and takes statements again. */
  void discard(Connection connection) throws SQLException {
    State state = driver.state(connection);
    if (state != State.FAILED && remove(driver.physical(connection))) {
      boolean begins = state == State.IDLE && !connection.getAutoCommit();
      driver.run(connection, begins ? REPLAN + ";ROLLBACK" : REPLAN);
    }
  }

  private boolean remove(Object physical) {
    synchronized (connections) {
      boolean removed = connections.remove(physical);
      any = !connections.isEmpty();
      return removed;
    }
  }
}
