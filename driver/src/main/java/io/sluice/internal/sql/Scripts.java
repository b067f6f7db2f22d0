package io.sluice.internal.sql;

import java.util.ArrayList;
import java.util.List;

/** Texts of several statements. */
public final class Scripts {
  private Scripts() {}

  /**
   * Cuts a text at its top-level semicolons, and returns each piece as written, with its comments.
   * Empty pieces are left out, and a routine's body stays whole.
   */
  public static List<String> split(String sql, Lexicon lexicon) {
    return texts(Statements.atSemicolons(sql, lexicon));
  }

  /** As {@link #split}, but it also cuts where the database needs no semicolon. */
  public static List<String> statements(String sql, Lexicon lexicon) {
    return texts(new Statements(sql, lexicon));
  }

  /** Whether every server of the lexicon would agree on what is code, quoted or a comment. */
  public static boolean isBeyondDoubt(String sql, Lexicon lexicon) {
    Lexer lexer = new Lexer(sql, lexicon);
    while (lexer.next() != Token.END) {}
    return !lexer.sawDoubt();
  }

  /** How many parameters a prepared text has. To PostgreSQL's driver, {@code ??} is an operator. */
  public static int parameters(String sql, Lexicon lexicon) {
    Lexer lexer = new Lexer(sql, lexicon);
    int count = 0;
    while (lexer.next() != Token.END) {
      if (lexer.spells("?") && sql.startsWith("?", lexer.end())) {
        lexer.next();
      } else if (lexer.spells("?")) {
        count++;
      }
    }
    return count;
  }

  private static List<String> texts(Statements statements) {
    List<String> texts = new ArrayList<>();
    while (statements.nextStatement()) {
      texts.add(statements.text());
    }
    return texts;
  }
}
