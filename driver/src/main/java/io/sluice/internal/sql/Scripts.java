package io.sluice.internal.sql;

import java.util.ArrayList;
import java.util.Arrays;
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

  /**
   * Returns a text of the same length that a tokenizer can read without knowing the database's
   * quotes and comments. Comments become spaces, strings {@code 'xxx'} and quoted names {@code
   * "xxx"}. A symbol other than {@code =(),.?} becomes {@code %}, and so does an unclosed quote.
   */
  public static String masked(String sql, Lexicon lexicon) {
    char[] masked = new char[sql.length()];
    Arrays.fill(masked, ' ');
    Lexer lexer = new Lexer(sql, lexicon);
    for (Token token = lexer.next(); token != Token.END; token = lexer.next()) {
      int start = lexer.start();
      int end = lexer.end();
      char first = sql.charAt(start);
      if (token == Token.SYMBOL || lexer.unclosed()) {
        masked[start] = "=(),.?".indexOf(first) < 0 ? '%' : first;
      } else if (token == Token.WORD || Chars.isDigit(first) || first == '-' || first == '.') {
        for (int i = start; i < end; i++) {
          char c = sql.charAt(i);
          masked[i] = c >= 128 || c == '$' ? 'x' : c;
        }
      } else if (token != Token.HINT) {
        Arrays.fill(masked, start, end, 'x');
        masked[start] = token == Token.QUOTED ? '"' : '\'';
        masked[end - 1] = masked[start];
      }
    }
    return new String(masked);
  }
}
