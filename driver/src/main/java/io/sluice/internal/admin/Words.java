package io.sluice.internal.admin;

import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Scripts;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserTokenManager;
import net.sf.jsqlparser.parser.SimpleCharStream;
import net.sf.jsqlparser.parser.StringProvider;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over one statement's tokens. JSqlParser's tokenizer finds them, as they are asked for,
 * in a {@linkplain Scripts#masked masked} copy; their text comes from the original.
 */
final class Words {
  /**
   * A token. Past the end, it is empty.
   *
   * @param term its text in upper case
   */
  record Word(String term, int start, int end) {}

  private static final int LONGEST_NAME = 512;

  final String sql;
  final Lexicon lexicon;

  private final String masked;
  private final int offset;
  private final int parametersBefore;
  private final @Nullable IntFunction<@Nullable Object> parameters;
  private final List<Word> words = new ArrayList<>();
  private @Nullable CCJSqlParserTokenManager source;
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
    this.masked = Scripts.masked(sql, lexicon);
    this.offset = offset;
    this.parametersBefore = parametersBefore;
    this.parameters = parameters;
  }

  /** The token this far from the cursor, in either direction. */
  Word peek(int distance) {
    if (source == null) {
      source = new CCJSqlParserTokenManager(new SimpleCharStream(new StringProvider(masked + ' ')));
    }
    int index = at + distance;
    while (index >= words.size()) {
      var token = source.getNextToken();
      if (token.kind == CCJSqlParserConstants.EOF) {
        return new Word("", sql.length(), sql.length());
      }
      String image = token.image.strip();
      int start = masked.indexOf(image, words.isEmpty() ? 0 : words.get(words.size() - 1).end);
      int end = start + image.length();
      words.add(new Word(sql.substring(start, end).toUpperCase(Locale.ROOT), start, end));
    }
    return index < 0 ? new Word("", 0, 0) : words.get(index);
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
    StringBuilder value = new StringBuilder(sign).append(text(next()));
    while (isBare() && peek(0).start == peek(-1).end) { // 1.5GB is two tokens.
      value.append(text(next()));
    }
    return value.toString();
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
    // To PostgreSQL's driver, ?? is an operator.
    long count = isPrepared() ? masked.replace("??", "").chars().filter(c -> c == '?').count() : 0;
    return IntStream.rangeClosed(parametersBefore + 1, parametersBefore + (int) count)
        .boxed()
        .toList();
  }

  String text(Word word) {
    return sql.substring(word.start, word.end);
  }

  /** Whether the token is a word or a quoted name. */
  boolean isName() {
    char first = atEnd() ? ' ' : masked.charAt(peek(0).start);
    return first == '"' || (isBare() && !term(0).matches("[-.]?[0-9.]+"));
  }

  /** Whether the token is an unquoted word or a number. */
  private boolean isBare() {
    return !atEnd() && Character.isJavaIdentifierPart(masked.charAt(peek(0).end - 1));
  }

  private boolean isQuoted() {
    return !atEnd()
        && "'\"`".indexOf(term(0).charAt(0)) >= 0
        && "'\"".indexOf(masked.charAt(peek(0).start)) >= 0;
  }

  private String unquote(Word word) {
    String quote = word.term.substring(0, 1);
    return sql.substring(word.start + 1, word.end - 1).replace(quote + quote, quote);
  }
}
