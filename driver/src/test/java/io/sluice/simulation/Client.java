package io.sluice.simulation;

import static io.sluice.simulation.SimulatedClock.millis;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** What the body of a request works with. */
record Client(
    SimulatedClock clock, SimulatedDatabase database, Pod pod, Request.Kind kind, Random random) {
  Connection connect() throws SQLException {
    return pod.connect(kind);
  }

  /** Runs a statement whose cost does not depend on its parameters. */
  void execute(Connection connection, String sql, Cost cost, Integer... parameters)
      throws SQLException {
    execute(connection, sql, any -> cost, parameters);
  }

  void execute(
      Connection connection, String sql, Function<List<Integer>, Cost> cost, Integer... parameters)
      throws SQLException {
    database.define(sql, cost);
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setInt(i + 1, parameters[i]);
      }
      if (sql.startsWith("select")) {
        try (ResultSet rows = statement.executeQuery()) {
          rows.next();
        }
      } else {
        statement.executeUpdate();
      }
    }
  }

  /** Spends time in the application. */
  void work(double millis) {
    clock.sleep(millis(millis));
  }

  double elapsedSeconds() {
    return clock.elapsed() / 1e9;
  }
}
