package io.sluice.internal.dialect;

import io.sluice.internal.sql.Lexicon;

/** A database whose SQL Sluice reads, and which it asks nothing. */
final class GenericDialect implements Dialect {
  private final Lexicon lexicon;

  GenericDialect(Lexicon lexicon) {
    this.lexicon = lexicon;
  }

  @Override
  public Lexicon lexicon() {
    return lexicon;
  }
}
