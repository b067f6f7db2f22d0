package io.sluice.internal.sql;

/** What the {@link Lexer} tells apart. */
public enum Token {
  /** A keyword or an unquoted name. */
  WORD,
  /** A quoted name. */
  QUOTED,
  /** A string or a number. */
  LITERAL,
  /** Any other single character. */
  SYMBOL,
  /** A comment that starts with a plus sign. */
  HINT,
  END
}
