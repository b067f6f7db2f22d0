package io.sluice.servers;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** How one product makes and removes databases and logins. */
interface Instance {
  String ADMIN = "sluice";
  String PASSWORD = "open-sesame";

  String url(String database, String user);

  void create(String database) throws SQLException;

  void drop(String database) throws SQLException;

  /** Makes the login if it is new, and lets it use the database's present and future tables. */
  void admit(String database, String user) throws SQLException;

  static void execute(String url, String... sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      for (String each : sql) {
        statement.execute(each);
      }
    }
  }
}
