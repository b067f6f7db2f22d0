package io.sluice.bench.flood;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;

/** One statement and its parameters. */
record Query(String sql, List<Integer> values) implements Job.Steps {
  static Query of(String sql, int... values) {
    return new Query(sql, Arrays.stream(values).boxed().toList());
  }

  @Override
  public void run(Connection connection) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.size(); i++) {
        statement.setInt(i + 1, values.get(i));
      }
      if (statement.execute()) {
        try (ResultSet rows = statement.getResultSet()) {
          while (rows.next()) {
            rows.getString(1);
          }
        }
      }
    }
  }
}
