package io.sluice.internal.sql;

import java.util.ArrayList;
import java.util.List;

/** Texts of several statements. */
public final class Scripts {
  private Scripts() {}

  /**
   * Returns each top-level statement as written, with its comments and without its semicolon. Empty
   * statements are left out, and a routine's body stays in one piece.
   */
  public static List<String> split(String sql, Lexicon lexicon) {
    List<String> texts = new ArrayList<>();
    Statements statements = new Statements(sql, lexicon);
    while (statements.nextStatement()) {
      texts.add(statements.text());
    }
    return texts;
  }
}
