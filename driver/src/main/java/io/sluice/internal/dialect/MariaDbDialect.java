package io.sluice.internal.dialect;

import io.sluice.internal.sql.Lexicon;

/** MariaDB. */
final class MariaDbDialect implements Dialect {
  @Override
  public String name() {
    return "mariadb";
  }

  @Override
  public Lexicon lexicon() {
    return Lexicon.MYSQL;
  }
}
