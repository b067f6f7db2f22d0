package io.sluice.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;

/** MySQL. A cost is the optimizer's {@code Last_query_cost}. */
final class MySqlExplainer extends MySqlFamilyExplainer {
  /** The optimizer's default {@code row_evaluate_cost}. */
  private static final double COST_PER_ROW = 0.1;

  @Override
  boolean catalogTakesSnapshot() {
    return true;
  }

  @Override
  double cost(Connection connection, InternalQuery statement) throws SQLException {
    double rows =
        MySqlPlan.rowsExamined(
            connection,
            statement.after("EXPLAIN FORMAT=TRADITIONAL"),
            explain -> explain.setQueryTimeout(1));
    if (rows <= 1) {
      // What the server reports for a lookup; SHOW STATUS is slower than the lookup itself.
      return 1;
    }
    double cost =
        InternalQuery.of("SHOW SESSION STATUS LIKE 'Last_query_cost'")
            .run(connection, show -> {}, row -> row.getDouble(2))
            .get(0);
    // It is 0 for an UPDATE or a DELETE of one table.
    return cost > 0 ? cost : Math.max(1, rows * COST_PER_ROW);
  }
}
