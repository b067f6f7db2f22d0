package io.sluice.internal.dialect;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The servers that have statements which Sluice also answers. */
public enum Vendor {
  /** And its descendants, such as AnalyticDB for PostgreSQL. */
  GREENPLUM,
  DORIS,
  OCEANBASE,
  /** And Presto. */
  TRINO,
  /** For MySQL. */
  ANALYTICDB;

  private static final Set<String> BORROWED_NAMES = Set.of("postgresql", "mysql", "mariadb");

  /** What Doris gives as its version, and nothing else does. */
  private static final String DORIS_VERSION = "5.7.99";

  /** What OceanBase and its proxy give at login. They are releases of MySQL too. */
  private static final Set<String> OCEANBASE_VERSIONS = Set.of("5.7.25", "5.6.25");

  private static final DriverCall PARAMETER =
      new DriverCall("org.postgresql.PGConnection", "getParameterStatus(_)");

  /** Whether the connection leads to such a server. */
  public boolean isBehind(Connection real) throws SQLException {
    DatabaseMetaData database = real.getMetaData();
    String product = lower(database.getDatabaseProductName());
    if (!BORROWED_NAMES.contains(product)) {
      return isNamedIn(product); // For the version, Trino's driver would run a query.
    }
    String version = lower(database.getDatabaseProductVersion());
    return isNamedIn(version)
        || switch (this) {
          case GREENPLUM -> PARAMETER.on(real, "gp_server_version") instanceof String;
          case DORIS -> version.equals(DORIS_VERSION);
          case OCEANBASE -> OCEANBASE_VERSIONS.contains(version) && isNamedIn(versionComment(real));
          case TRINO, ANALYTICDB -> false;
        };
  }

  private boolean isNamedIn(String text) {
    return text.contains(lower(name())) || (this == TRINO && text.contains("presto"));
  }

  private static String versionComment(Connection real) throws SQLException {
    try (Statement statement = DriverCall.unpooled(real).createStatement();
        ResultSet rows = statement.executeQuery("select @@version_comment limit 1")) {
      return rows.next() ? lower(rows.getString(1)) : "";
    }
  }

  private static String lower(@Nullable String text) {
    return String.valueOf(text).toLowerCase(Locale.ROOT);
  }
}
