package com.example.plain;

import io.sluice.Sluice;
import io.sluice.api.Refusal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Uses the parts of Sluice that need its bundled libraries, and the one that logs. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sluice:h2:mem:", "sa", "");
        Statement statement = connection.createStatement()) {
      statement.execute("create resource queue reports with (active_statements = 1)");
      statement.execute("create table item as select 42 price");
      try (ResultSet rows =
          statement.executeQuery("/*+ query_priority=5 */ select price from item")) {
        rows.next();
        System.out.println("price " + rows.getInt(1));
      }
      try {
        statement.executeQuery("select * from item join secret on true");
      } catch (SQLException e) {
        System.out.println("refused by " + Refusal.find(e).orElseThrow(() -> e).reason());
      }
      System.out.println("module " + Sluice.class.getModule().getName());
    }
  }
}
