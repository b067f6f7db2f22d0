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
  public static Dialect of(@Nullable String setting, Connection real) throws SQLException {
    return create(setting != null ? DialectName.of(setting) : detect(real.getMetaData()));
  }

  /**
   * A new dialect by its name, in any letter case.
   *
   * @throws IllegalArgumentException if there is none of that name
   */
  public static Dialect named(String name) {
    return create(DialectName.of(name));
  }

  private static Dialect create(DialectName name) {
    return switch (name) {
      case POSTGRESQL -> new PostgresDialect();
      case MARIADB -> new MariaDbDialect();
      case MYSQL -> new MySqlDialect();
      case H2 -> new H2Dialect();
      case GENERIC -> new GenericDialect();
    };
  }

  private static DialectName detect(DatabaseMetaData database) throws SQLException {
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
