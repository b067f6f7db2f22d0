package io.sluice.internal.dialect;

import io.sluice.internal.sql.Lexicon;

/** MySQL. */
final class MySqlDialect implements Dialect {
  @Override
  public String name() {
    return "mysql";
  }

  @Override
  public Lexicon lexicon() {
    return Lexicon.MYSQL;
  }
}
