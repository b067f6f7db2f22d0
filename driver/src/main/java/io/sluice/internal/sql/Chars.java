package io.sluice.internal.sql;

import java.util.Set;

/** The classes of characters, which every lexicon shares, and the runs of each. */
final class Chars {
  private static final boolean[] WORD_PART = new boolean[128];

  static {
    for (char c = 0; c < WORD_PART.length; c++) {
      WORD_PART[c] = Character.isLetterOrDigit(c) || c == '_' || c == '$';
    }
  }

  private Chars() {}

  /** The words of a list, which has one space or line break between any two. */
  static Set<String> words(String list) {
    return Set.of(list.replace('\n', ' ').split(" "));
  }

  static boolean isSpace(char c) {
    return c <= ' ' || c == 0x7f;
  }

  static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  static boolean isWordPart(char c) {
    return c >= 128 || WORD_PART[c];
  }

  /** The character, or NUL past the end. */
  static char at(String sql, int i) {
    return i < sql.length() ? sql.charAt(i) : '\0';
  }

  static int skipSpace(String sql, int from) {
    int i = from;
    while (i < sql.length() && isSpace(sql.charAt(i))) {
      i++;
    }
    return i;
  }

  static int skipWord(String sql, int from) {
    int i = from;
    while (i < sql.length() && isWordPart(sql.charAt(i))) {
      i++;
    }
    return i;
  }

  static int skipDigits(String sql, int from) {
    int i = from;
    while (i < sql.length() && isDigit(sql.charAt(i))) {
      i++;
    }
    return i;
  }
}
