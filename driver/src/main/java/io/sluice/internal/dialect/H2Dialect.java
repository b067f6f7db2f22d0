package io.sluice.internal.dialect;

import io.sluice.internal.sql.Lexicon;

/** H2. */
final class H2Dialect implements Dialect {
  @Override
  public String name() {
    return "h2";
  }

  @Override
  public Lexicon lexicon() {
    return Lexicon.H2;
  }
}
