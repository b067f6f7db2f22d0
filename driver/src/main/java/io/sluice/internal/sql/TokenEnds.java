package io.sluice.internal.sql;

import static io.sluice.internal.sql.Chars.at;
import static io.sluice.internal.sql.Chars.isDigit;
import static io.sluice.internal.sql.Chars.isWordPart;
import static io.sluice.internal.sql.Chars.skipDigits;
import static io.sluice.internal.sql.Chars.skipWord;

/**
 * Where a literal or a comment ends, given where it starts. Each method returns the position after
 * it, or {@link #NONE}. Which of them a database has is the {@link Lexer}'s business.
 */
final class TokenEnds {
  static final int NONE = -1;

  private TokenEnds() {}

  /** A number or a string that every database reads alike, where an operand is expected. */
  static int ofPlainLiteral(String sql, int start) {
    char first = sql.charAt(start);
    if (first == '\'') {
      return ofPlainString(sql, start);
    }
    int digits = first == '-' ? start + 1 : start;
    int end = skipDigits(sql, digits);
    if (end == digits) {
      return NONE;
    }
    if (at(sql, end) == '.') {
      end = skipDigits(sql, end + 1);
    }
    return isWordPart(at(sql, end)) ? NONE : end;
  }

  private static int ofPlainString(String sql, int open) {
    int i = open;
    do {
      i = sql.indexOf('\'', i + 1);
      if (i < 0 || sql.charAt(i - 1) == '\\') {
        return NONE;
      }
    } while (at(sql, ++i) == '\'');
    return i;
  }

  /** Any number, from after its sign. */
  static int ofNumber(String sql, int start) {
    int i = ofDigitGroups(sql, start);
    int radix = at(sql, i) | 0x20;
    if (i == start + 1 && at(sql, start) == '0' && (radix == 'x' || radix == 'b' || radix == 'o')) {
      return skipWord(sql, i);
    }
    if (at(sql, i) == '.') {
      i = ofDigitGroups(sql, i + 1);
    }
    if ((at(sql, i) | 0x20) == 'e') {
      int exponent = at(sql, i + 1) == '-' || at(sql, i + 1) == '+' ? i + 2 : i + 1;
      i = isDigit(at(sql, exponent)) ? ofDigitGroups(sql, exponent) : i;
    }
    return i;
  }

  /** Digits, with the underscores that H2, DuckDB, SQLite and PostgreSQL 16 allow among them. */
  private static int ofDigitGroups(String sql, int start) {
    int i = skipDigits(sql, start);
    while (i > start && at(sql, i) == '_' && isDigit(at(sql, i + 1))) {
      i = skipDigits(sql, i + 1);
    }
    return i;
  }

  /** Oracle's {@code q'[it's]'}, from its first quote. */
  static int ofDelimited(String sql, int quote) {
    char open = at(sql, quote + 1);
    int pair = "[({<".indexOf(open);
    return after(sql, String.valueOf(pair < 0 ? open : "])}>".charAt(pair)).concat("'"), quote + 2);
  }

  /** The {@code $tag$} that opens a string. Unless {@code named}, only {@code $$} does. */
  static int ofDollarTag(String sql, int start, boolean named) {
    int i = start + 1;
    if (named && !isDigit(at(sql, i))) {
      while (at(sql, i) != '$' && isWordPart(at(sql, i))) {
        i++;
      }
    }
    return at(sql, i) == '$' ? i + 1 : NONE;
  }

  static int ofLineComment(String sql, int start, boolean endsAtReturn) {
    int i = start;
    while (i < sql.length() && sql.charAt(i) != '\n' && !(endsAtReturn && sql.charAt(i) == '\r')) {
      i++;
    }
    return i;
  }

  static int ofBlockComment(String sql, int start, boolean nests) {
    int i = start + 2;
    int depth = 1;
    for (int star = sql.indexOf('*', i); star >= 0; star = sql.indexOf('*', i)) {
      boolean opens = nests && star > i && sql.charAt(star - 1) == '/';
      i = star + 1;
      if (opens) {
        depth++;
      } else if (at(sql, i) == '/') {
        i++;
        if (--depth == 0) {
          return i;
        }
      }
    }
    return NONE;
  }

  /** Whatever the next {@code closer} ends. */
  static int after(String sql, String closer, int from) {
    int found = sql.indexOf(closer, from);
    return found < 0 ? NONE : found + closer.length();
  }
}
