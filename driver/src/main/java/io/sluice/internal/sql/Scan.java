package io.sluice.internal.sql;

import io.sluice.internal.sql.Lexer.Reading;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One pass over a text: its shape's text, its hints, and where its literals stand. */
final class Scan {
  /**
   * What two texts of one shape share.
   *
   * @param unsure as {@link Lexer#unsure}; such a text has its own traits
   * @param broken whether a quote may lack its partner, so that less of the text is shown
   */
  record Key(String text, Lexicon lexicon, boolean unsure, boolean broken, @Nullable Doubt doubt) {
    /** The characters that it keeps. */
    int length() {
      return doubt == null
          ? text.length()
          : text.length() + doubt.shown.length() + (doubt.other == null ? 0 : doubt.other.length());
    }

    // Written out because a record's own methods take tens of milliseconds to link.
    @Override
    public boolean equals(Object other) {
      return other instanceof Key key
          && lexicon == key.lexicon
          && unsure == key.unsure
          && broken == key.broken
          && text.equals(key.text)
          && Objects.equals(doubt, key.doubt);
    }

    @Override
    public int hashCode() {
      return text.hashCode();
    }
  }

  /**
   * What is known of a text whose quotes can be read in two ways.
   *
   * @param shown the part that is code in both
   * @param unusual whether the shape follows the unusual reading, since the usual one is not SQL
   * @param other the shape in the unusual reading, if both may be SQL
   */
  record Doubt(String shown, boolean unusual, @Nullable String other) {}

  final Key key;
  final Hints hints;

  /** A text with the same kind and traits, which may be much shorter. */
  final String outline;

  private int[] bounds = new int[8];
  private int boundCount;

  /** False if no server could run the text in this reading. */
  private boolean possible = true;

  private final boolean hasDoubleQuotedString;

  /** A text that has a double-quoted string for a table was written for ANSI_QUOTES. */
  static Scan of(String sql, Lexicon lexicon) {
    Scan scan = new Scan(sql, lexicon, Reading.USUAL);
    return scan.hasDoubleQuotedString && TablePlaces.holdValue(scan.key.text, lexicon)
        ? new Scan(sql, Lexicon.MYSQL_ANSI_QUOTES, Reading.USUAL)
        : scan;
  }

  private Scan(String sql, Lexicon lexicon, Reading reading) {
    Lexer lexer = new Lexer(sql, lexicon, reading);
    Passwords passwords = new Passwords();
    // A text that can be a template must note each of its literals, so it skips none.
    ValueLists lists = sql.length() > Templates.MAX_LENGTH ? new ValueLists(sql) : null;
    StringBuilder shape = new StringBuilder(Math.min(sql.length(), Templates.MAX_LENGTH));
    Hints found = Hints.NONE;
    // The text from copied to last is already as the shape has it, and is appended in one piece.
    int copied = 0;
    int last = 0;
    int certain = -1; // The length of the shape before the first token that is in doubt.
    for (Token token = lexer.next(); token != Token.END; token = lexer.next()) {
      int start = lexer.start();
      if (token == Token.HINT) {
        if (lexer.rival() == null && reading == Reading.USUAL) {
          found = found.followedBy(HintReader.read(sql.substring(start + 3, lexer.end() - 2)));
        }
        continue;
      }
      if (last == 0) {
        copied = start;
      } else if (start > last + 1 || (start > last && sql.charAt(last) != ' ')) {
        shape.append(sql, copied, last).append(' ');
        copied = start;
      }
      if (certain < 0 && lexer.rival() != null) {
        certain = shape.length() + start - copied;
      }
      boolean password = passwords.include(lexer, start == last);
      last = lexer.end();
      if (token == Token.LITERAL || password) {
        shape.append(sql, copied, start).append('?');
        copied = last;
      } else if (token == Token.SYMBOL && sql.charAt(start) == '\\') {
        possible &= sql.startsWith("N", last); // MySQL's \N is NULL.
      } else if (lists != null && sql.charAt(start) == ',' && !lexer.fenced()) {
        int end = lists.read(last);
        if (end > last) {
          shape.append(sql, copied, last).append(lists.shape());
          lexer.skipTo(end);
          copied = end;
          last = end;
        }
      }
      if (token == Token.LITERAL && lists == null) {
        addLiteral(start, last);
      }
    }
    String text = shape.append(sql, copied, last).toString();
    possible &= !lexer.unclosed();
    hints = found;
    hasDoubleQuotedString = lexer.sawDoubleQuotedString();
    outline = lists == null ? sql : lists.outline();
    if (lexer.sawDoubt()) {
      boundCount = 0;
    }
    // A value's closing quote may have ended up in what looks like a last line comment.
    boolean broken =
        lexer.unsure()
            || (sql.indexOf('\'', last) >= 0 && sql.lastIndexOf("*/") < sql.lastIndexOf('\''));
    boolean inDoubt = reading == Reading.USUAL && lexer.rival() != null;
    key =
        inDoubt
            ? keyInDoubt(sql, lexer, text, broken, certain < 0 ? text.length() : certain)
            : new Key(text, lexicon, lexer.unsure(), broken, null);
  }

  /** Scans the text in the rival reading too, and lets the one that can run give the shape. */
  private Key keyInDoubt(String sql, Lexer lexer, String text, boolean broken, int certain) {
    String shown = text.substring(0, certain).concat("...");
    Scan second = new Scan(sql, lexer.lexicon(), Objects.requireNonNull(lexer.rival()));
    String other = second.possible ? second.key.text : null;
    return other != null && !possible
        ? new Key(other, lexer.lexicon(), lexer.unsure(), broken, new Doubt(shown, true, null))
        : new Key(text, lexer.lexicon(), lexer.unsure(), broken, new Doubt(shown, false, other));
  }

  /** The start and end of each literal that can change without changing this result. */
  int[] replaceableLiterals() {
    return Arrays.copyOf(bounds, boundCount);
  }

  private void addLiteral(int start, int end) {
    if (boundCount == bounds.length) {
      bounds = Arrays.copyOf(bounds, boundCount * 2);
    }
    bounds[boundCount++] = start;
    bounds[boundCount++] = end;
  }
}
