package io.sluice.internal.dialect;

import io.sluice.internal.config.DialectName;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Picks a database's dialect. */
public final class Dialects {
  private Dialects() {}

  /** A new dialect for the database behind {@code real}: the one set, else the one it reports. */
  public static Dialect of(@Nullable DialectName setting, Connection real) throws SQLException {
    return named(setting != null ? setting : detect(real.getMetaData()));
  }

  public static Dialect named(DialectName name) {
    return switch (name) {
      case POSTGRESQL -> new PostgresDialect();
      case MARIADB -> new MySqlFamilyDialect(new MariaDbAsker());
      case MYSQL -> new MySqlFamilyDialect(new MySqlAsker());
      case H2 -> new H2Dialect();
      case GENERIC -> new GenericDialect();
    };
  }

  static DialectName detect(DatabaseMetaData database) throws SQLException {
    return switch (String.valueOf(database.getDatabaseProductName())) {
      case "PostgreSQL" -> DialectName.POSTGRESQL;
      case "H2" -> DialectName.H2;
      // MySQL's driver calls every server MySQL, and MariaDB's can be told to.
      case "MySQL", "MariaDB" ->
          database.getDatabaseProductVersion().contains("MariaDB")
              ? DialectName.MARIADB
              : DialectName.MYSQL;
      default -> DialectName.GENERIC;
    };
  }
}
