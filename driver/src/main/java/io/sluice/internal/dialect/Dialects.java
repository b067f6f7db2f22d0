package io.sluice.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Picks a database's dialect. */
public final class Dialects {
  private Dialects() {}

  /** A new dialect for the database behind {@code real}: the one set, else the one it reports. */
  public static Dialect of(@Nullable String setting, Connection real) throws SQLException {
    return named(setting != null ? setting : detect(real.getMetaData()));
  }

  /**
   * A new dialect by its name, in any letter case.
   *
   * @throws IllegalArgumentException if there is none of that name
   */
  public static Dialect named(String name) {
    return switch (name.strip().toLowerCase(Locale.ROOT)) {
      case "postgresql" -> new PostgresDialect();
      case "mariadb" -> new MariaDbDialect();
      case "mysql" -> new MySqlDialect();
      case "h2" -> new H2Dialect();
      case "generic" -> new GenericDialect();
      default ->
          throw new IllegalArgumentException("expected postgresql, mariadb, mysql, h2 or generic");
    };
  }

  private static String detect(DatabaseMetaData database) throws SQLException {
    return switch (String.valueOf(database.getDatabaseProductName())) {
      case "PostgreSQL" -> "postgresql";
      case "H2" -> "h2";
      // MySQL's driver calls every server MySQL, and MariaDB's can be told to.
      case "MySQL", "MariaDB" ->
          database.getDatabaseProductVersion().contains("MariaDB") ? "mariadb" : "mysql";
      default -> "generic";
    };
  }
}
