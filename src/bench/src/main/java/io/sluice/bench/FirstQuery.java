package io.sluice.bench;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Prints the milliseconds that a new JVM takes to connect to a URL and read one row. */
final class FirstQuery {
  private FirstQuery() {}

  public static void main(String[] args) throws SQLException {
    long start = System.nanoTime();
    // It names a table, since Sluice never queues a query of constants.
    String sql = "select table_name from information_schema.tables where table_name <> ? limit 1";
    try (Connection connection = DriverManager.getConnection(args[0]);
        PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setString(1, "");
      try (ResultSet rows = statement.executeQuery()) {
        if (!rows.next()) {
          throw new SQLException("no row");
        }
        System.out.println((System.nanoTime() - start) / 1e6);
      }
    }
  }
}
