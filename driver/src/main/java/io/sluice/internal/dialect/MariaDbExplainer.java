package io.sluice.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.OptionalDouble;

/** MariaDB. Its {@code Last_query_cost} is often 0 or stale, so a cost is the rows examined. */
final class MariaDbExplainer extends MySqlFamilyExplainer {
  @Override
  boolean catalogTakesSnapshot() {
    return false;
  }

  @Override
  double cost(Connection connection, InternalQuery statement) throws SQLException {
    return explain("", connection, statement);
  }

  @Override
  OptionalDouble askReadOnly(Connection side, MySqlText text) throws SQLException {
    if (!side.getAutoCommit()) {
      return super.askReadOnly(side, text);
    }
    try {
      return MySqlCatalog.mayRunStoredFunction(side, text, true)
          ? OptionalDouble.empty()
          : OptionalDouble.of(explain(", tx_read_only = 1", side, text.statement));
    } catch (SQLException | RuntimeException refused) {
      return OptionalDouble.empty();
    }
  }

  private static double explain(String settings, Connection connection, InternalQuery statement)
      throws SQLException {
    String command = "SET STATEMENT max_statement_time = 1" + settings + " FOR EXPLAIN";
    return MySqlPlan.rowsExamined(connection, statement.after(command), explain -> {});
  }
}
