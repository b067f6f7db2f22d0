package io.sluice.internal.sql;

import static io.sluice.internal.sql.Statements.END;
import static io.sluice.internal.sql.Statements.VALUE;

import java.util.Set;

/**
 * Makes a shape's text fit to be shown, even if it is not valid SQL. An apostrophe that an
 * application failed to escape turns the values after it into code. So where a text shows a sign of
 * that, all is dropped from its first value or quoted name on.
 */
final class Redaction {
  /** Words that may follow a value. Any other is taken for the rest of a broken string. */
  private static final Set<String> AFTER_VALUE =
      Chars.words(
          """
          ACCOUNT AND AS ASC AT BEGIN BETWEEN BY CALL COLLATE COMMENT COMMIT CROSS DAY DAYS DECLARE
          DEFAULT DELETE DESC DIV DO ELSE END ESCAPE EXCEPT EXEC EXECUTE FETCH FOLLOWING FOR FROM
          FULL GROUP HAVING HOUR HOURS IF ILIKE IN INNER INSERT INTERSECT INTO IS JOIN LEFT LIKE
          LIMIT LOCK LOOP MICROSECOND MINUS MINUTE MINUTES MOD MONTH MONTHS NOT NULL NULLS OFFSET ON
          OPTION OR ORDER OUTPUT PERCENT PRECEDING QUARTER REGEXP REPLACE RETURNING RIGHT RLIKE ROW
          ROWS SECOND SECONDS SELECT SEPARATOR SET SIMILAR THEN TO UNION UPDATE USING VALUES WEEK
          WHEN WHERE WINDOW WITH XOR YEAR YEARS""");

  /** Words that may touch the string after them. So may a character set, such as {@code _utf8}. */
  private static final Set<String> PREFIXES = Chars.words("DATE TIME TIMESTAMP INTERVAL E R U");

  private final String text;
  private final Statements in;
  private final boolean quotesMayBeStrings;
  private final StringBuilder shown = new StringBuilder();
  private int copied;

  /** The length of what is safe to show if the text turns out to be broken, once that is known. */
  private int safeLength = -1;

  private boolean broken;

  private Redaction(String text, Lexicon lexicon) {
    this.text = text;
    this.in = Statements.atSemicolons(text, lexicon);
    this.quotesMayBeStrings = lexicon.has(Syntax.MAYBE_DOUBLE_QUOTED_STRINGS);
  }

  /** Takes whether the text is already known to be broken, as by a quote that was left open. */
  static String of(String shape, Lexicon lexicon, boolean broken) {
    Redaction redaction = new Redaction(shape, lexicon);
    redaction.broken = broken;
    while (!redaction.isCut() && redaction.in.nextStatement()) {
      redaction.statement();
    }
    if (redaction.isCut()) {
      return redaction.shown.substring(0, redaction.safeLength).concat("...");
    }
    return redaction.copied == 0 ? shape : redaction.copy(shape.length()).toString();
  }

  private boolean isCut() {
    return broken && safeLength >= 0;
  }

  private void statement() {
    TablePlaces tables = new TablePlaces();
    String beforePrevious = END;
    int previousStart = 0;
    int previousEnd = -1;
    boolean mayBeAlias = false;
    for (; !in.term().equals(END); in.next()) {
      int start = in.start();
      String previous = in.previous();
      boolean isTable = tables.include(in);
      boolean touches = start == previousEnd;
      broken |= mayBeAlias && !in.term().equals(",") && !in.term().equals("FROM");
      mayBeAlias = false;
      if (in.term().equals(VALUE) || isQuoted(start)) {
        boolean afterWord = touches && isWord(previousStart) && !isPrefix(previous);
        broken |= afterWord;
        unsafeFrom(afterWord ? previousStart : start);
        if (quotesMayBeStrings && text.charAt(start) == '"' && !isTable && !isSurelyName()) {
          copy(start).append(VALUE);
          copied = in.end();
        }
      } else if (isWord(start) && looksLikeValue(start, isTable)) {
        broken = true;
        unsafeFrom(start);
      } else if (isWord(start)) {
        boolean afterValue = previous.equals(VALUE) && !beforePrevious.equals("TOP");
        broken |= touches && (afterValue || isQuoted(previousStart));
        mayBeAlias = afterValue && !AFTER_VALUE.contains(in.term());
      } else {
        broken |= in.term().equals("\\");
      }
      beforePrevious = previous;
      previousStart = start;
      previousEnd = in.end();
    }
    broken |= mayBeAlias;
  }

  private boolean isSurelyName() {
    return in.previous().equals("AS") || Chars.at(text, in.end()) == '.';
  }

  /**
   * Whether a word may be a number that MySQL takes for a name, or may hide a value behind what no
   * name has, such as a curly quote or a no-break space.
   */
  private boolean looksLikeValue(int start, boolean isTable) {
    return (Chars.isDigit(text.charAt(start)) && !isTable)
        || !text.substring(start, in.end()).codePoints().allMatch(Redaction::isNamePart);
  }

  private static boolean isNamePart(int c) {
    return c < 128 || (Character.isUnicodeIdentifierPart(c) && !Character.isIdentifierIgnorable(c));
  }

  private static boolean isPrefix(String word) {
    return word.startsWith("_") || PREFIXES.contains(word);
  }

  private boolean isWord(int start) {
    return Chars.isWordPart(text.charAt(start));
  }

  private boolean isQuoted(int start) {
    return "\"`".indexOf(text.charAt(start)) >= 0
        || (text.charAt(start) == '[' && in.lexicon().has(Syntax.BRACKET_NAMES));
  }

  private void unsafeFrom(int position) {
    if (safeLength < 0) {
      safeLength = position;
      shown.append(text, 0, position);
      copied = position;
    }
  }

  private StringBuilder copy(int end) {
    return shown.append(text, copied, end);
  }
}
