package io.sluice.bench.flood;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** What a client does with one borrowed connection. Autopilot is not told its size. */
record Job(Size size, Steps steps) {
  /** How a developer who splits the pool by hand would class a job. */
  enum Size {
    SHORT,
    MEDIUM,
    LONG
  }

  interface Steps {
    void run(Connection connection) throws SQLException;
  }

  static Job query(Size size, String sql, int... values) {
    return new Job(size, Query.of(sql, values));
  }

  static Job session(Size size, List<Steps> steps) {
    return new Job(
        size,
        connection -> {
          for (Steps step : steps) {
            step.run(connection);
          }
        });
  }

  /** The application works for this long while it holds the connection. */
  static Steps pause(int millis) {
    return connection -> LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
  }

  /** After a failure the pool rolls back, when the connection is closed. */
  Job inTransaction() {
    return session(size, List.of(c -> c.setAutoCommit(false), steps, Connection::commit));
  }
}
