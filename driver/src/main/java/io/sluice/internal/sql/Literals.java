package io.sluice.internal.sql;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values that are written in a text. */
public final class Literals {
  private static final Pattern NUMBER = Pattern.compile("\\d{1,18}(\\.\\d{1,18})?");
  private static final Pattern DATE = Pattern.compile("(\\d{4})-(\\d\\d)-(\\d\\d)");

  private Literals() {}

  /**
   * Each as a number, a date or a text without its single quotes. A text that is too long to be
   * worth a scan gives only its length.
   */
  public static List<Object> of(String sql, Lexicon lexicon) {
    if (sql.length() > SqlCache.MAX_LENGTH) {
      return List.of(sql.length());
    }
    List<Object> values = new ArrayList<>();
    Lexer lexer = new Lexer(sql, lexicon);
    for (Token token = lexer.next(); token != Token.END; token = lexer.next()) {
      if (token == Token.LITERAL) {
        values.add(value(lexer.text()));
      }
    }
    return values;
  }

  private static Object value(String literal) {
    if (NUMBER.matcher(literal).matches()) {
      return Double.valueOf(literal);
    }
    boolean quoted = literal.length() >= 2 && literal.startsWith("'");
    String text = quoted ? literal.substring(1, literal.length() - 1) : literal;
    Matcher date = DATE.matcher(text);
    // Counted on from the year, so that no text is an invalid date.
    return date.lookingAt()
        ? LocalDate.ofYearDay(Integer.parseInt(date.group(1)), 1)
            .plusMonths(Long.parseLong(date.group(2)) - 1)
            .plusDays(Long.parseLong(date.group(3)) - 1)
        : text;
  }
}
