package io.sluice.demo;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Where the demo runs. The URL and the login may hold a password, so only the name is shown. */
public record Database(String name, String url, Properties login) {
  /** Logs a malformed URL whole, password included. Held here so that its level is kept. */
  private static final Logger PGJDBC = Logger.getLogger("org.postgresql");

  /** Embedded H2, or the PostgreSQL that demo.url, demo.user and demo.password describe. */
  static Database from(Properties options) throws SQLException {
    String url = options.getProperty("demo.url");
    Properties login = new Properties();
    if (url == null) {
      return new Database("H2", "jdbc:h2:mem:demo;DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE", login);
    }
    PGJDBC.setLevel(Level.OFF);
    // Asked first, because connecting would quote a malformed URL in its error.
    if (!url.startsWith("jdbc:postgresql:") || !isWellFormed(url)) {
      throw new SQLException("demo.url must look like jdbc:postgresql://HOST:PORT/DATABASE");
    }
    for (String key : new String[] {"user", "password"}) {
      String value = options.getProperty("demo." + key);
      if (value != null) {
        login.setProperty(key, value);
      }
    }
    return new Database("PostgreSQL", url, login);
  }

  private static boolean isWellFormed(String url) {
    try {
      return DriverManager.getDriver(url).acceptsURL(url);
    } catch (SQLException noSuitableDriver) {
      return false;
    }
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(url, login);
  }

  @Override
  public String toString() {
    return name;
  }
}
