package io.sluice.internal.dialect;

import io.sluice.internal.sql.Lexicon;

/** PostgreSQL. */
final class PostgresDialect implements Dialect {
  @Override
  public String name() {
    return "postgresql";
  }

  @Override
  public Lexicon lexicon() {
    return Lexicon.POSTGRESQL;
  }
}
