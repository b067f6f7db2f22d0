package io.sluice.internal.dialect;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** Reads the tabular plan of MariaDB and MySQL. */
final class MySqlPlan {
  /** One line of the plan. */
  private record Step(long select, boolean dependent, double rows) {}

  private MySqlPlan() {}

  /** A table is read once per row of those before it, and so is a dependent subquery. */
  static double rowsExamined(
      Connection connection, InternalQuery explain, InternalQuery.Setup setup) throws SQLException {
    List<Step> plan = explain.run(connection, setup, MySqlPlan::step);
    double total = 0;
    double outerRows = 1;
    double loops = 1;
    long select = -1;
    for (Step step : plan) {
      if (step.select() != select) {
        select = step.select();
        loops = step.dependent() ? outerRows : 1;
      }
      loops *= Math.max(1, step.rows());
      total += loops;
      if (!step.dependent()) {
        outerRows = loops;
      }
    }
    return Math.min(total, Double.MAX_VALUE);
  }

  private static Step step(ResultSet row) throws SQLException {
    String type = String.valueOf(row.getString("select_type"));
    return new Step(
        row.getLong("id"),
        type.startsWith("DEPENDENT")
            || type.startsWith("UNCACHEABLE")
            || type.startsWith("LATERAL"),
        row.getDouble("rows"));
  }
}
