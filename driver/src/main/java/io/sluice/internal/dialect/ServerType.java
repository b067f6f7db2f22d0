package io.sluice.internal.dialect;

import io.sluice.internal.config.DialectName;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a server is, by what it reports. It is found once for each database. */
public record ServerType(DialectName dialect, @Nullable Vendor vendor) {
  /** Redshift reports 8.0.2, and YugabyteDB adds its own version to PostgreSQL's. */
  private static final String LIKE_POSTGRESQL = "^[0-8]\\.|-YB-";

  /** CockroachDB's {@code crdb_version}, Materialize's {@code mz_version} and their like. */
  private static final String OTHER_PRODUCT_PARAMETER = "(?!.*server_version).*_version";

  /** StarRocks reports 5.1.0. MySQL has had read-only transactions since 5.6. */
  private static final String LIKE_MYSQL =
      "(?i)^[0-4]\\.|^5\\.[0-5]\\.|tidb|oceanbase|vitess|planetscale|starrocks|doris"
          + "|singlestore|memsql|clickhouse|tddl|shardingsphere|mycat|matrixone|databend|greptime";

  /** Releases of MySQL that newer StarRocks, Dolt, OceanBase and its proxy report too. */
  private static final Set<String> AMBIGUOUS_MYSQL = Set.of("8.0.33", "5.7.25", "5.6.25");

  /** StarRocks's {@code version_comment} is its own version, as in 3.3.5-6d81f75. */
  private static final String LIKE_MYSQL_COMMENT =
      "(?i)^\\d+\\.\\d+\\.\\d+|starrocks|dolt|oceanbase";

  /** What Doris gives as its version, and nothing else does. */
  private static final String DORIS_VERSION = "5.7.99";

  /** It is generic if the driver says nothing. */
  public static ServerType of(Connection real) throws SQLException {
    return OptionalCall.orElse(real, () -> detect(real), new ServerType(DialectName.GENERIC, null));
  }

  /** A driver names the product that it was written for, whatever server it reached. */
  private static ServerType detect(Connection real) throws SQLException {
    DatabaseMetaData database = real.getMetaData();
    String product = String.valueOf(database.getDatabaseProductName());
    // No other driver is asked for the version, for which Trino's would run a query.
    return switch (product) {
      case "PostgreSQL" ->
          behindPostgresDriver(real, String.valueOf(database.getDatabaseProductVersion()));
      case "MySQL", "MariaDB" ->
          behindMySqlDriver(real, String.valueOf(database.getDatabaseProductVersion()));
      default -> new ServerType(dialectOf(product), vendorIn(product));
    };
  }

  private static DialectName dialectOf(String product) {
    return switch (product) {
      case "Redshift" -> DialectName.POSTGRESQL_COMPATIBLE;
      case "SingleStore", "OceanBase", "StarRocks" -> DialectName.MYSQL_COMPATIBLE;
      case "H2" -> DialectName.H2;
      case "Microsoft SQL Server" -> DialectName.SQLSERVER;
      case "Oracle" -> DialectName.ORACLE;
      default -> DialectName.GENERIC;
    };
  }

  private static ServerType behindPostgresDriver(Connection real, String version)
      throws SQLException {
    boolean other = finds(LIKE_POSTGRESQL, version);
    Vendor vendor = vendorIn(version);
    DriverCall atLogin = new DriverCall("org.postgresql.PGConnection", "getParameterStatuses()");
    if (atLogin.on(real) instanceof Map<?, ?> parameters) {
      for (Object name : parameters.keySet()) {
        other |= name.toString().matches(OTHER_PRODUCT_PARAMETER);
      }
      vendor = parameters.containsKey("gp_server_version") ? Vendor.GREENPLUM : vendor;
    }
    return new ServerType(
        other ? DialectName.POSTGRESQL_COMPATIBLE : DialectName.POSTGRESQL, vendor);
  }

  private static ServerType behindMySqlDriver(Connection real, String version) throws SQLException {
    if (version.contains("MariaDB")) {
      return new ServerType(DialectName.MARIADB, null);
    } else if (version.startsWith(DORIS_VERSION)) {
      return new ServerType(DialectName.MYSQL_COMPATIBLE, Vendor.DORIS);
    }
    String comment =
        AMBIGUOUS_MYSQL.contains(version)
            ? OptionalCall.orElse(real, () -> versionComment(real), "")
            : "";
    boolean other = finds(LIKE_MYSQL, version) || finds(LIKE_MYSQL_COMMENT, comment);
    return new ServerType(
        other ? DialectName.MYSQL_COMPATIBLE : DialectName.MYSQL,
        vendorIn(version + " " + comment));
  }

  private static @Nullable Vendor vendorIn(String text) {
    for (Vendor vendor : Vendor.values()) {
      if (finds("(?i)" + vendor.name(), text)) {
        return vendor;
      }
    }
    return finds("(?i)presto", text) ? Vendor.TRINO : null;
  }

  /** The {@code mysql} client sends this query at each login, so every such server takes it. */
  private static @Nullable String versionComment(Connection real) throws SQLException {
    try (Statement statement = DriverCall.unpooled(real).createStatement();
        ResultSet rows = statement.executeQuery("select @@version_comment limit 1")) {
      return rows.next() ? rows.getString(1) : null;
    }
  }

  private static boolean finds(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).find();
  }
}
