package io.sluice.internal.dialect;

import java.sql.Connection;

/** MariaDB. Its {@code Last_query_cost} is often 0 or stale, so a cost is the rows examined. */
final class MariaDbDialect extends MySqlFamilyDialect {
  @Override
  public String name() {
    return "mariadb";
  }

  @Override
  String explain() {
    return "EXPLAIN";
  }

  @Override
  double cost(Connection side, double rowsExamined) {
    return rowsExamined;
  }
}
