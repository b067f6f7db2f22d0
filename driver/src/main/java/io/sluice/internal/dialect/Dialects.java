package io.sluice.internal.dialect;

import io.sluice.internal.config.DialectName;
import io.sluice.internal.sql.Lexicon;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Picks a database's dialect. */
public final class Dialects {
  /** Redshift reports 8.0.2, and YugabyteDB adds its own version to PostgreSQL's. */
  private static final String LIKE_POSTGRESQL = "^[0-8]\\.|-YB-";

  /** CockroachDB's {@code crdb_version}, Materialize's {@code mz_version} and their like. */
  private static final String OTHER_PRODUCT_PARAMETER = "(?!.*server_version).*_version";

  /** Doris reports 5.7.99, and StarRocks 5.1.0. MySQL has had read-only transactions since 5.6. */
  private static final String LIKE_MYSQL =
      "(?i)^[0-4]\\.|^5\\.[0-5]\\.|^5\\.7\\.99|tidb|oceanbase|vitess|planetscale|starrocks|doris"
          + "|singlestore|memsql|clickhouse|tddl|shardingsphere|mycat|matrixone|databend|greptime";

  /** A release of MySQL, which newer StarRocks and Dolt report too. */
  private static final String AMBIGUOUS_MYSQL = "8.0.33";

  /** StarRocks's {@code version_comment} is its own version, as in 3.3.5-6d81f75. */
  private static final String LIKE_MYSQL_COMMENT = "(?i)^\\d+\\.\\d+\\.\\d+|starrocks|dolt";

  private Dialects() {}

  /** A new dialect for the database behind {@code real}: the one set, else the one it reports. */
  public static Dialect of(@Nullable DialectName setting, Connection real) throws SQLException {
    return named(setting != null ? setting : detect(real));
  }

  public static Dialect named(DialectName name) {
    return switch (name) {
      case POSTGRESQL -> new PostgresDialect();
      case MARIADB -> new MySqlFamilyDialect(new MariaDbExplainer());
      case MYSQL -> new MySqlFamilyDialect(new MySqlExplainer());
      case H2 -> new H2Dialect();
      case POSTGRESQL_COMPATIBLE -> new CompatibleDialect(named(DialectName.POSTGRESQL));
      case MYSQL_COMPATIBLE -> new CompatibleDialect(named(DialectName.MYSQL));
      case SQLSERVER -> new GenericDialect(Lexicon.SQLSERVER);
      case ORACLE -> new GenericDialect(Lexicon.ORACLE);
      case GENERIC -> new GenericDialect(Lexicon.GENERIC);
    };
  }

  /** A driver names the product that it was written for, whatever server it reached. */
  static DialectName detect(Connection real) throws SQLException {
    DatabaseMetaData database = real.getMetaData();
    return switch (String.valueOf(database.getDatabaseProductName())) {
      case "PostgreSQL" -> behindPostgresDriver(real, database.getDatabaseProductVersion());
      case "MySQL", "MariaDB" -> behindMySqlDriver(real, database.getDatabaseProductVersion());
      case "Redshift" -> DialectName.POSTGRESQL_COMPATIBLE;
      case "SingleStore", "OceanBase", "StarRocks" -> DialectName.MYSQL_COMPATIBLE;
      case "H2" -> DialectName.H2;
      case "Microsoft SQL Server" -> DialectName.SQLSERVER;
      case "Oracle" -> DialectName.ORACLE;
      default -> DialectName.GENERIC;
    };
  }

  private static DialectName behindPostgresDriver(Connection real, @Nullable String version)
      throws SQLException {
    boolean other = finds(LIKE_POSTGRESQL, version);
    DriverCall atLogin = new DriverCall("org.postgresql.PGConnection", "getParameterStatuses()");
    if (!other && atLogin.on(real) instanceof Map<?, ?> parameters) {
      for (Object name : parameters.keySet()) {
        other |= name.toString().matches(OTHER_PRODUCT_PARAMETER);
      }
    }
    return other ? DialectName.POSTGRESQL_COMPATIBLE : DialectName.POSTGRESQL;
  }

  private static DialectName behindMySqlDriver(Connection real, @Nullable String version)
      throws SQLException {
    if (finds("MariaDB", version)) {
      return DialectName.MARIADB;
    }
    return finds(LIKE_MYSQL, version)
            || (AMBIGUOUS_MYSQL.equals(version)
                && finds(
                    LIKE_MYSQL_COMMENT, OptionalCall.orElse(real, () -> versionComment(real), "")))
        ? DialectName.MYSQL_COMPATIBLE
        : DialectName.MYSQL;
  }

  /** The {@code mysql} client sends this query at each login, so every such server takes it. */
  private static @Nullable String versionComment(Connection real) throws SQLException {
    try (Statement statement = DriverCall.unpooled(real).createStatement();
        ResultSet rows = statement.executeQuery("select @@version_comment limit 1")) {
      return rows.next() ? rows.getString(1) : null;
    }
  }

  private static boolean finds(String pattern, @Nullable String text) {
    return text != null && Pattern.compile(pattern).matcher(text).find();
  }
}
