package io.sluice.internal.sql;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tables that a shape names, as far as they are known. */
final class Tables {
  /** The most characters in a shape that is parsed. */
  static final int MAX_LENGTH = 20_000;

  /** The deepest nesting of brackets and CASE in a shape that is parsed. */
  static final int MAX_NESTING = 12;

  private static final Tables UNKNOWN = new Tables(null);

  private final @Nullable Set<String> names;

  private Tables(@Nullable Set<String> names) {
    this.names = names;
  }

  static Tables of(String shape, Lexicon lexicon) {
    if (shape.length() > MAX_LENGTH) {
      return UNKNOWN;
    }
    Set<String> names = new HashSet<>();
    Statements in = new Statements(shape, lexicon);
    while (in.nextStatement()) {
      if (nesting(in) > MAX_NESTING || !TableParser.addTables(in.text(), names)) {
        return UNKNOWN;
      }
    }
    return new Tables(names);
  }

  boolean mayInclude(String lowerCaseName) {
    return names == null || names.contains(lowerCaseName);
  }

  /** Whether the name's dotted parts stand in the text, quoted or not. */
  static boolean isIdentifierIn(String shape, Lexicon lexicon, String lowerCaseName) {
    String[] parts = lowerCaseName.split("\\.", -1);
    Lexer lexer = new Lexer(shape, lexicon);
    int matched = 0;
    boolean afterDot = false;
    for (Token token = lexer.next(); token != Token.END; token = lexer.next()) {
      int quote = token == Token.QUOTED ? 1 : 0;
      int start = lexer.start() + quote;
      int end = lexer.end() - quote;
      boolean dot = token == Token.SYMBOL && shape.charAt(start) == '.';
      if (afterDot && spells(shape, start, end, parts[matched])) {
        matched++;
      } else if (!dot) {
        matched = spells(shape, start, end, parts[0]) ? 1 : 0;
      }
      if (matched == parts.length) {
        return true;
      }
      afterDot = dot;
    }
    return false;
  }

  /** A name's part as a rule spells it. */
  static String plain(String identifier) {
    return identifier.replace("\"", "").replace("`", "").toLowerCase(Locale.ROOT);
  }

  private static boolean spells(String text, int start, int end, String part) {
    return end - start == part.length() && text.regionMatches(true, start, part, 0, end - start);
  }

  private static int nesting(Statements in) {
    int depth = 0;
    int deepest = 0;
    for (String term = in.term(); !term.equals(Statements.END); term = in.next()) {
      switch (term) {
        case "(", "[", "{", "CASE" -> deepest = Math.max(deepest, ++depth);
        case ")", "]", "}", "END" -> depth = Math.max(0, depth - 1);
        default -> {}
      }
    }
    return deepest;
  }
}
