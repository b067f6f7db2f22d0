package io.sluice.internal.admin;

import io.sluice.internal.sql.Lexer;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Scripts;
import io.sluice.internal.sql.Token;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A cursor over one statement's tokens, which are found as they are asked for. */
final class Words {
  /**
   * A token. Past the end, it is empty.
   *
   * @param term its text in upper case, or the start of a very long one
   */
  record Word(String term, Token token, int start, int end) {}

  /** No token is read that starts later in a statement. */
  static final int MAX_LENGTH = 1 << 20;

  private static final int LONGEST_NAME = 512;

  final String sql;
  final Lexicon lexicon;

  private final Lexer lexer;
  private final int offset;
  private final int parametersBefore;
  private final @Nullable IntFunction<@Nullable Object> parameters;
  private final List<Word> words = new ArrayList<>();
  private int at;
  private int parametersRead;

  /**
   * Starts at the first token.
   *
   * @param offset where the statement stands in the application's text
   * @param parameters the values by index, or null if the text was not prepared
   */
  Words(
      String sql,
      Lexicon lexicon,
      int offset,
      int parametersBefore,
      @Nullable IntFunction<@Nullable Object> parameters) {
    this.sql = sql;
    this.lexicon = lexicon;
    this.lexer = new Lexer(sql, lexicon);
    this.offset = offset;
    this.parametersBefore = parametersBefore;
    this.parameters = parameters;
  }

  /** The token this far from the cursor, in either direction. */
  Word peek(int distance) {
    int index = at + distance;
    // One more is read, since it may be the rest of the last.
    while (index + 1 >= words.size() && read()) {}
    return index < 0
        ? new Word("", Token.END, 0, 0)
        : index < words.size()
            ? words.get(index)
            : new Word("", Token.END, sql.length(), sql.length());
  }

  private boolean read() {
    Token token = lexer.nextCode();
    if (token == Token.END || lexer.start() >= MAX_LENGTH) {
      return false;
    }
    int start = lexer.start();
    Word last = words.isEmpty() ? null : words.get(words.size() - 1);
    if (token == Token.WORD && last != null && last.end == start && isNumber(last)) {
      start = words.remove(words.size() - 1).start; // As in 1.5GB.
    }
    boolean open = lexer.unclosed(); // An open quote is only a symbol.
    int end = open ? start + 1 : lexer.end();
    String term =
        sql.substring(start, Math.min(end, start + LONGEST_NAME)).toUpperCase(Locale.ROOT);
    words.add(new Word(term, open ? Token.SYMBOL : token, start, end));
    return true;
  }

  String term(int distance) {
    return peek(distance).term;
  }

  boolean atEnd() {
    return term(0).isEmpty();
  }

  Word next() {
    Word word = peek(0);
    at += atEnd() ? 0 : 1;
    return word;
  }

  /** Moves past these terms if all of them come next. */
  boolean take(String... terms) {
    for (int i = 0; i < terms.length; i++) {
      if (!term(i).equals(terms[i])) {
        return false;
      }
    }
    at += terms.length;
    return true;
  }

  void expect(String term) throws SQLException {
    if (!take(term)) {
      throw expected(term.length() == 1 ? '"' + term + '"' : term);
    }
  }

  void expectEnd() throws SQLException {
    if (!atEnd()) {
      throw expected("the end of the statement");
    }
  }

  /** What was found there stays out of the message, since it may be a password. */
  SQLException expected(String what) {
    return Failure.SYNTAX.because(
        "syntax error at position " + (offset + peek(0).start + 1) + ": expected " + what);
  }

  /** Reads a name, quoted or not, in lower case. */
  String name(String what) throws SQLException {
    if (!isBare() && !isQuoted()) {
      throw expected(what);
    }
    String name = isBare() ? text(next()) : unquote(next());
    if (name.isBlank()
        || name.length() > LONGEST_NAME
        || !name.equals(name.strip())
        || name.chars().anyMatch(Character::isISOControl)) {
      throw Failure.BAD_VALUE.because(
          "a name has 1 to "
              + LONGEST_NAME
              + " characters, with no control character and no space at either end");
    }
    return name.toLowerCase(Locale.ROOT);
  }

  /** Reads names with dots between them. */
  String key(String what) throws SQLException {
    StringBuilder key = new StringBuilder(name(what));
    while (take(".")) {
      key.append('.').append(name(what));
    }
    return key.toString();
  }

  /** Reads a string, a parameter, or a word or a number with its sign and unit. */
  String value() throws SQLException {
    if (isQuoted()) {
      return unquote(next());
    } else if (parameters != null && take("?")) {
      int index = parametersBefore + ++parametersRead;
      Object value = parameters.apply(index);
      if (value == null) {
        throw Failure.BAD_VALUE.because("parameter " + index + " has no value");
      }
      return value.toString();
    }
    String sign = take("-") ? "-" : "";
    if (!isBare()) {
      throw expected("a value");
    }
    String word = sign + text(next());
    return take("/") ? word + "/" + text(next()) : word; // As in 30s/1m.
  }

  /** Reads a duration, whose unit may stand apart from its number. */
  String duration() throws SQLException {
    String amount = value();
    return atEnd() || term(0).equals("CLUSTER") ? amount : amount + " " + value();
  }

  /** Reads {@code =} or TO, and then a value, or null for DEFAULT, which ends the statement. */
  @Nullable String assignment() throws SQLException {
    if (!take("TO")) {
      expect("=");
    }
    String value = take("DEFAULT") ? null : value();
    expectEnd();
    return value;
  }

  boolean isPrepared() {
    return parameters != null;
  }

  /** The indexes of the statement's parameters in the application's text. */
  List<Integer> parameters() {
    int count = isPrepared() ? Scripts.parameters(sql, lexicon) : 0;
    return IntStream.rangeClosed(parametersBefore + 1, parametersBefore + count).boxed().toList();
  }

  String text(Word word) {
    return sql.substring(word.start, word.end);
  }

  /** Whether the token is a word or a quoted name. */
  boolean isName() {
    return peek(0).token == Token.WORD || peek(0).token == Token.QUOTED;
  }

  /** Whether the token is an unquoted word or a number. */
  private boolean isBare() {
    return peek(0).token == Token.WORD || isNumber(peek(0));
  }

  private static boolean isNumber(Word word) {
    return word.token == Token.LITERAL && "0123456789.-".indexOf(word.term.charAt(0)) >= 0;
  }

  private boolean isQuoted() {
    return peek(0).token == Token.QUOTED
        || (peek(0).token == Token.LITERAL && "'\"".indexOf(term(0).charAt(0)) >= 0);
  }

  private String unquote(Word word) {
    String quote = sql.substring(word.end - 1, word.end);
    return sql.substring(word.start + 1, word.end - 1).replace(quote + quote, quote);
  }
}
