package io.sluice.internal.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/**
 * Reads the bulk of a large text, its rows and IN lists, several times as fast as the {@link
 * Lexer}. A stretch runs from one comma to a later one, and holds only plain literals, parameters,
 * NULL, TRUE, FALSE, commas, parentheses and white space. Anything else is left to the lexer.
 *
 * <p>All that a stretch can mean to the {@link Classifier} is a change of depth, so the classifier
 * reads an {@linkplain #outline outline} without the long ones.
 */
final class ValueLists {
  /** A stretch whose shape is longer is read in parts. */
  private static final int LONGEST_SHAPE = 4096;

  private static final int SHORTEST_CUT = 64;

  private final String sql;
  private final byte[] buffer = new byte[LONGEST_SHAPE + "false".length()];
  private final StringBuilder outline = new StringBuilder();
  private int outlined;
  private int shapeLength;

  ValueLists(String sql) {
    this.sql = sql;
  }

  /**
   * Reads the stretch that follows a comma.
   *
   * @return the position after the stretch, which is {@code from} if there is none
   */
  int read(int from) {
    String text = sql;
    byte[] out = buffer;
    int length = 0;
    int depth = 0;
    boolean afterValue = false;
    int end = from;
    int lengthAtEnd = 0;
    int depthAtEnd = 0;
    int i = from;
    while (i < text.length() && length < LONGEST_SHAPE) {
      char c = text.charAt(i);
      if (c == ',') {
        out[length++] = ',';
        afterValue = false;
        end = ++i;
        lengthAtEnd = length;
        depthAtEnd = depth;
      } else if (Chars.isSpace(c)) {
        out[length++] = ' ';
        i = Chars.skipSpace(text, i + 1);
      } else if (c == ')') {
        out[length++] = ')';
        afterValue = true;
        depth--;
        i++;
      } else if (afterValue) {
        break;
      } else if (c == '(') {
        out[length++] = '(';
        depth++;
        i++;
      } else if (c < 'A') {
        i = c == '?' ? i + 1 : TokenEnds.ofPlainLiteral(text, i);
        if (i == TokenEnds.NONE) {
          break;
        }
        out[length++] = '?';
        afterValue = true;
      } else {
        for (int left = lengthOfConstant(i); left > 0; left--) {
          out[length++] = (byte) text.charAt(i++);
        }
        afterValue = true;
      }
    }
    shapeLength = lengthAtEnd;
    cut(from, end, depthAtEnd);
    return end;
  }

  /** The shape of the stretch that was read last. */
  String shape() {
    return new String(buffer, 0, shapeLength, ISO_8859_1);
  }

  /** A text with the same kind and traits. */
  String outline() {
    return outlined == 0 ? sql : outline.toString().concat(sql.substring(outlined));
  }

  /** The length of the NULL, TRUE or FALSE that the text goes on with, or 0. */
  private int lengthOfConstant(int start) {
    int first = sql.charAt(start) | 0x20;
    String word = first == 'n' ? "null" : first == 't' ? "true" : "false";
    for (int i = 0; i < word.length(); i++) {
      if ((Chars.at(sql, start + i) | 0x20) != word.charAt(i)) {
        return 0;
      }
    }
    return word.length();
  }

  private void cut(int from, int to, int depth) {
    if (to - from >= SHORTEST_CUT) {
      outline.append(sql.substring(outlined, from));
      outline.append((depth > 0 ? "(" : ")").repeat(Math.abs(depth)));
      outlined = to - 1;
    }
  }
}
