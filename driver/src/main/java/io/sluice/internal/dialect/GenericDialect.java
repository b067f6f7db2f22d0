package io.sluice.internal.dialect;

import io.sluice.internal.sql.Lexicon;

/** A database that Sluice does not know. */
final class GenericDialect implements Dialect {
  @Override
  public Lexicon lexicon() {
    return Lexicon.GENERIC;
  }
}
