package io.sluice.internal.config;

/** The values of the {@code dialect} setting. */
public enum DialectName {
  POSTGRESQL,
  MYSQL,
  MARIADB,
  H2,
  SQLSERVER,
  ORACLE,
  POSTGRESQL_COMPATIBLE,
  MYSQL_COMPATIBLE,
  GENERIC;

  /** For messages. It is spelled out because an annotation needs a constant. */
  public static final String CHOICES =
      "postgresql, mysql, mariadb, h2, sqlserver, oracle, postgresql_compatible, mysql_compatible or generic";
}
