package io.sluice.internal.sql;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the tables that a shape names, as far as they can be known. */
final class Tables {
  /** The most characters in a shape that is parsed. */
  static final int MAX_LENGTH = 20_000;

  /** The deepest nesting of brackets and CASE in a shape that is parsed. */
  static final int MAX_NESTING = 12;

  /** Server, database, schema and table. */
  private static final int MAX_PARTS = 4;

  private Tables() {}

  /** The parser runs only if one of the names stands in the text. */
  static Set<String> among(Set<String> lowerCaseNames, String shape, Lexicon lexicon) {
    Set<String> found = identifiers(lowerCaseNames, shape, lexicon);
    Set<String> tables = found.isEmpty() ? null : parse(shape, lexicon);
    if (tables != null) {
      found.retainAll(tables);
    }
    return found;
  }

  /** Returns null if the shape cannot be parsed. */
  private static @Nullable Set<String> parse(String shape, Lexicon lexicon) {
    if (shape.length() > MAX_LENGTH) {
      return null;
    }
    Set<String> names = new HashSet<>();
    Statements in = new Statements(shape, lexicon);
    while (in.nextStatement()) {
      if (nesting(in) > MAX_NESTING || !TableParser.addTables(in.text(), lexicon, names)) {
        return null;
      }
    }
    return names;
  }

  /** The names whose dotted parts stand in the text, quoted or not. */
  private static Set<String> identifiers(Set<String> names, String shape, Lexicon lexicon) {
    Set<String> found = new HashSet<>();
    Deque<String> parts = new ArrayDeque<>();
    Lexer lexer = new Lexer(names.isEmpty() ? "" : shape, lexicon);
    boolean afterDot = false;
    for (Token token = lexer.next(); token != Token.END; token = lexer.next()) {
      if (token == Token.WORD || token == Token.QUOTED) {
        while (parts.size() > (afterDot ? MAX_PARTS - 1 : 0)) {
          parts.removeLast();
        }
        parts.addFirst(plain(lexer.text()));
        String name = null;
        for (String part : parts) {
          name = name == null ? part : part + '.' + name;
          if (names.contains(name)) {
            found.add(name);
          }
        }
      }
      if (!lexer.spells("[") && !lexer.spells("]")) {
        afterDot = lexer.spells(".");
      }
    }
    return found;
  }

  /** A name as a rule spells it. */
  static String plain(String identifier) {
    String unquoted = identifier.replace("\"", "").replace("`", "");
    return unquoted.replace("[", "").replace("]", "").toLowerCase(Locale.ROOT);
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
