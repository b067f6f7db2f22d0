package io.sluice.internal.sql;

import static io.sluice.internal.sql.Chars.isDigit;
import static io.sluice.internal.sql.Chars.isSpace;
import static io.sluice.internal.sql.Chars.isWordPart;
import static io.sluice.internal.sql.Chars.skipDigits;
import static io.sluice.internal.sql.Chars.skipSpace;
import static io.sluice.internal.sql.Chars.skipWord;
import static io.sluice.internal.sql.Syntax.BACKSLASH_ESCAPES;
import static io.sluice.internal.sql.Syntax.BACKTICK_NAMES;
import static io.sluice.internal.sql.Syntax.BRACKET_NAMES;
import static io.sluice.internal.sql.Syntax.CONFIGURABLE_ESCAPES;
import static io.sluice.internal.sql.Syntax.DELIMITED_STRINGS;
import static io.sluice.internal.sql.Syntax.DIGITS_START_NAMES;
import static io.sluice.internal.sql.Syntax.DOLLAR_QUOTES;
import static io.sluice.internal.sql.Syntax.DOLLAR_TAGS;
import static io.sluice.internal.sql.Syntax.DOUBLE_QUOTED_STRINGS;
import static io.sluice.internal.sql.Syntax.ESCAPE_STRINGS;
import static io.sluice.internal.sql.Syntax.EXECUTABLE_COMMENTS;
import static io.sluice.internal.sql.Syntax.HASH_COMMENTS;
import static io.sluice.internal.sql.Syntax.MAYBE_BRACKET_NAMES;
import static io.sluice.internal.sql.Syntax.MONEY;
import static io.sluice.internal.sql.Syntax.NESTED_COMMENTS;
import static io.sluice.internal.sql.Syntax.SLASH_COMMENTS;

import org.jspecify.annotations.Nullable;

/**
 * A cursor over the tokens of SQL text, which passes over white space and comments. It accepts any
 * text, never backs up and allocates nothing for ordinary tokens.
 */
public final class Lexer {
  /** A way to tell quoted text from code. Which is right depends on the server. */
  enum Reading {
    USUAL,
    /** A backslash escapes a quote where it usually does not, and the reverse. */
    OTHER_ESCAPES,
    /** Square brackets quote a name, and an executable comment is only a comment. */
    FENCED
  }

  private final String sql;
  private final Lexicon lexicon;
  private int start;
  private int end;
  private boolean afterOperator;
  private boolean inExecutableComment;
  private boolean unclosed;
  private boolean sawDoubleQuotedString;

  /** The first place that a server's settings or version could read differently, or -1. */
  private int firstDoubt = -1;

  private final Reading reading;

  /** The reading that first parted from this one on what is quoted. */
  private @Nullable Reading rival;

  /** Where the last square bracket or executable comment would end if it hid its content. */
  private int fence = -1;

  public Lexer(String sql, Lexicon lexicon) {
    this(sql, lexicon, Reading.USUAL);
  }

  Lexer(String sql, Lexicon lexicon, Reading reading) {
    this.reading = reading;
    this.sql = sql;
    this.lexicon = lexicon;
  }

  Lexicon lexicon() {
    return lexicon;
  }

  public int start() {
    return start;
  }

  public int end() {
    return end;
  }

  String text() {
    return sql.substring(start, end);
  }

  /** Whether the token is this word, in any letter case. */
  boolean spells(String word) {
    return end - start == word.length() && sql.regionMatches(true, start, word, 0, word.length());
  }

  /** Whether the database might find a statement boundary that this lexer, so far, did not. */
  boolean unsure() {
    if (unclosed || firstDoubt < 0) {
      return unclosed;
    }
    int semicolon = sql.indexOf(';', firstDoubt);
    return semicolon >= 0 && skipSpace(sql, semicolon + 1) < sql.length();
  }

  /** Whether a quote or a comment runs to the end of the text. */
  public boolean unclosed() {
    return unclosed;
  }

  boolean sawDoubleQuotedString() {
    return sawDoubleQuotedString;
  }

  /** Null until a token that may end elsewhere, after which any code may be part of a value. */
  @Nullable Reading rival() {
    return rival;
  }

  /** Whether anything so far was unclosed or open to another reading. */
  boolean sawDoubt() {
    return unclosed || firstDoubt >= 0;
  }

  /**
   * Reads the token at a place where an operand is expected.
   *
   * @return its end, or {@link TokenEnds#NONE} unless it is a literal beyond doubt
   */
  static int endOfLiteral(String sql, Lexicon lexicon, int start) {
    int end = TokenEnds.ofPlainLiteral(sql, start);
    if (end != TokenEnds.NONE) {
      return end; // The commonest need no lexer to be allocated.
    }
    Lexer lexer = new Lexer(sql, lexicon);
    lexer.start = start;
    Token token = lexer.token(sql.charAt(start), true);
    return token == Token.LITERAL && !lexer.sawDoubt() ? lexer.end : TokenEnds.NONE;
  }

  /** Whether some server may take the text after the token for part of a name or a comment. */
  boolean fenced() {
    return fence >= end;
  }

  /** Moves on from one comma to the end of a later one, over text that is beyond doubt. */
  void skipTo(int afterComma) {
    end = afterComma;
  }

  /** Moves to the next token that is not a hint. */
  public Token nextCode() {
    Token token = next();
    while (token == Token.HINT) {
      token = next();
    }
    return token;
  }

  Token next() {
    while (true) {
      start = skipSpace(sql, end);
      if (start == sql.length()) {
        end = start;
        unclosed |= inExecutableComment;
        return Token.END;
      }
      char c = sql.charAt(start);
      Token token = c > '/' || !comment(c) ? token(c, afterOperator) : null;
      if (start < fence && end > fence && fence < sql.length()) {
        doubt(Reading.FENCED);
      }
      if (token != null) {
        afterOperator = token == Token.SYMBOL && c != ')' && c != ']' && c != '}' && c != '?';
        return token;
      }
      if (c == '/' && at(start + 1) == '*' && at(start + 2) == '+' && !unclosed) {
        return Token.HINT;
      }
    }
  }

  private Token token(char c, boolean signed) {
    if (isDigit(c)) {
      return number(start);
    }
    if (c == '$' && dollarQuoted()) {
      return Token.LITERAL;
    }
    if (isWordPart(c)) {
      return isMoney(c) ? number(start + 1) : wordOrPrefixedString(c);
    }
    if (c == '\'' || (c == '"' && lexicon.has(DOUBLE_QUOTED_STRINGS))) {
      sawDoubleQuotedString |= c == '"';
      return string(start);
    }
    if (c == '"' || (c == '`' && lexicon.has(BACKTICK_NAMES))) {
      quoted(start, c, false, false);
      return Token.QUOTED;
    }
    if (c == '[' && lexicon.has(BRACKET_NAMES)) {
      quoted(start, ']', false, false);
      return Token.QUOTED;
    }
    // A sign belongs to its number, so that a value's sign does not make another shape.
    if (((c == '-' && signed) || (c == '.' && !followsName())) && isDigit(at(start + 1))) {
      return number(c == '-' ? start + 1 : start);
    }
    end = start + 1;
    return c == '[' && lexicon.has(MAYBE_BRACKET_NAMES) ? bracket() : Token.SYMBOL;
  }

  private boolean isMoney(char c) {
    return lexicon.has(MONEY)
        && Character.getType(c) == Character.CURRENCY_SYMBOL
        && isDigit(at(start + 1));
  }

  /** It opens a name on Sybase and SQLite, and an array elsewhere. */
  private Token bracket() {
    if (fence < start) {
      raiseFence("]");
      for (int i = end; reading == Reading.FENCED && i < fence; i++) {
        if ("'\"`$-/".indexOf(at(i)) >= 0) {
          unclosed |= fence == sql.length();
          end = Math.min(fence + 1, sql.length());
          return Token.LITERAL; // Left in a shape, it would mislead whatever reads that.
        }
      }
    }
    return Token.SYMBOL;
  }

  private void raiseFence(String closer) {
    int found = sql.indexOf(closer, start + closer.length());
    fence = found < 0 ? sql.length() : found;
  }

  private boolean followsName() {
    return start > 0 && (isWordPart(at(start - 1)) || at(start - 1) == '`');
  }

  private Token wordOrPrefixedString(char first) {
    end = skipWord(sql, start + 1);
    if (at(end) == '\'' && lexicon.has(DELIMITED_STRINGS) && (spells("q") || spells("nq"))) {
      close(TokenEnds.ofDelimited(sql, end));
      return Token.LITERAL;
    }
    if (end == start + 1 && at(end) == '\'') {
      int prefix = first | 0x20;
      if (prefix == 'e' && lexicon.has(ESCAPE_STRINGS)) {
        quoted(end, '\'', true, false);
        return Token.LITERAL;
      }
      if (prefix == 'n' || prefix == 'x' || prefix == 'b') {
        return string(end);
      }
    }
    return Token.WORD;
  }

  private Token number(int from) {
    int digits = skipDigits(sql, from);
    end = TokenEnds.ofNumber(sql, from);
    if (lexicon.has(DIGITS_START_NAMES) && digits > from && isWordPart(at(digits))) {
      if (end == digits || at(digits) == '_') {
        end = skipWord(sql, digits);
        return Token.WORD;
      }
    } else if (Character.isLetter(at(end)) && !isWordPart(at(end + 1)) && at(end + 1) != '\'') {
      end++; // A type's suffix, as in 1.5f and 10L.
    }
    return Token.LITERAL;
  }

  private Token string(int open) {
    quoted(open, at(open), lexicon.has(BACKSLASH_ESCAPES), lexicon.has(CONFIGURABLE_ESCAPES));
    return Token.LITERAL;
  }

  /**
   * Passes over quoted text.
   *
   * @param quote the character that closes it, unless it is doubled
   * @param escapes whether a backslash escapes a quote, by the database's default
   * @param configurable whether a server setting can reverse that
   */
  private void quoted(int open, char quote, boolean escapes, boolean configurable) {
    for (int i = sql.indexOf(quote, open + 1); i >= 0; i = sql.indexOf(quote, i + 1)) {
      if (followsOddBackslashes(i)) {
        if (configurable) {
          doubt(Reading.OTHER_ESCAPES);
        }
        if (escapes != (configurable && reading == Reading.OTHER_ESCAPES)) {
          continue;
        }
      }
      if (at(++i) != quote) {
        end = i;
        return;
      }
    }
    close(TokenEnds.NONE);
  }

  private boolean followsOddBackslashes(int position) {
    int i = position;
    while (sql.charAt(i - 1) == '\\') {
      i--;
    }
    return ((position - i) & 1) == 1;
  }

  private boolean dollarQuoted() {
    int body = TokenEnds.ofDollarTag(sql, start, lexicon.has(DOLLAR_TAGS));
    if (body == TokenEnds.NONE || !lexicon.has(DOLLAR_QUOTES)) {
      return false;
    }
    close(TokenEnds.after(sql, sql.substring(start, body), body));
    return true;
  }

  /** Passes over a comment, or over the marks around MySQL's executable one. */
  private boolean comment(char c) {
    char second = at(start + 1);
    boolean hash = lexicon.has(HASH_COMMENTS);
    if (c == '/' && second == '*') {
      if (!lexicon.has(EXECUTABLE_COMMENTS) || !opensExecutableComment()) {
        close(TokenEnds.ofBlockComment(sql, start, lexicon.has(NESTED_COMMENTS)));
      }
    } else if (c == '*' && second == '/' && inExecutableComment) {
      inExecutableComment = false;
      end = start + 2;
    } else if ((c == '-' && second == '-' && (!hash || isSpace(at(start + 2))))
        || (c == '#' && hash)
        || (c == '/' && second == '/' && lexicon.has(SLASH_COMMENTS))) {
      end = TokenEnds.ofLineComment(sql, start, !hash);
    } else {
      return false;
    }
    return true;
  }

  private boolean opensExecutableComment() {
    int mark = at(start + 2) == 'M' ? start + 3 : start + 2;
    if (at(mark) != '!' || reading == Reading.FENCED) {
      return false;
    }
    doubt(); // It is code or a comment, depending on the server's version.
    inExecutableComment = true;
    if (fence < start) {
      raiseFence("*/");
    }
    int version = mark + 1;
    int digits = skipDigits(sql, version) - version;
    end = version + (digits < 5 ? 0 : Math.min(digits, 6));
    return true;
  }

  private void doubt(Reading other) {
    doubt();
    rival = rival == null ? other : rival;
  }

  private void doubt() {
    if (firstDoubt < 0) {
      firstDoubt = start;
    }
  }

  private void close(int found) {
    unclosed |= found == TokenEnds.NONE;
    end = found == TokenEnds.NONE ? sql.length() : found;
  }

  private char at(int i) {
    return Chars.at(sql, i);
  }
}
