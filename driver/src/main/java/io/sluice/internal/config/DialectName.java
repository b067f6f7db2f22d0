package io.sluice.internal.config;

/** The values of the {@code dialect} setting. */
public enum DialectName {
  POSTGRESQL,
  MYSQL,
  MARIADB,
  H2,
  GENERIC;

  /** For messages. It is spelled out because an annotation needs a constant. */
  public static final String CHOICES = "postgresql, mysql, mariadb, h2 or generic";

  /**
   * Reads a name in any letter case.
   *
   * @throws IllegalArgumentException if it is none of these
   */
  public static DialectName of(String name) {
    return (DialectName) Type.DIALECT.parse(name);
  }
}
