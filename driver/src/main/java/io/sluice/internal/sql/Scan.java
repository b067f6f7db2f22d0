package io.sluice.internal.sql;

import java.util.Arrays;

/** One pass over a text: its shape's text, its hints, and where its literals stand. */
final class Scan {
  /** What two texts of one shape share. A text that the lexer is unsure of has its own traits. */
  record Key(String text, boolean unsure) {
    // Written out because a record's own methods take tens of milliseconds to link.
    @Override
    public boolean equals(Object other) {
      return other instanceof Key key && unsure == key.unsure && text.equals(key.text);
    }

    @Override
    public int hashCode() {
      return text.hashCode();
    }
  }

  final Key key;
  final Hints hints;
  private int[] bounds = new int[8];
  private int boundCount;
  private boolean afterIdentified;
  private boolean afterIdentifiedBy;

  Scan(String sql, Lexicon lexicon) {
    Lexer lexer = new Lexer(sql, lexicon);
    StringBuilder shape = new StringBuilder(Math.min(sql.length(), Templates.MAX_LENGTH));
    Hints found = Hints.NONE;
    // The text from copied to last is already as the shape has it, and is appended in one piece.
    int copied = 0;
    int last = 0;
    for (Token token = lexer.next(); token != Token.END; token = lexer.next()) {
      int start = lexer.start();
      if (token == Token.HINT) {
        found = found.followedBy(HintReader.read(sql.substring(start + 3, lexer.end() - 2)));
        continue;
      }
      if (last == 0) {
        copied = start;
      } else if (start > last + 1 || (start > last && sql.charAt(last) != ' ')) {
        shape.append(sql, copied, last).append(' ');
        copied = start;
      }
      last = lexer.end();
      boolean password = lexicon == Lexicon.GENERIC && isPassword(lexer);
      if (token == Token.LITERAL || password) {
        shape.append(sql, copied, start).append('?');
        copied = last;
      }
      if (token == Token.LITERAL && sql.length() <= Templates.MAX_LENGTH) {
        addLiteral(start, last);
      }
    }
    key = new Key(shape.append(sql, copied, last).toString(), lexer.unsure());
    hints = found;
    if (lexer.sawDoubt()) {
      boundCount = 0;
    }
  }

  /** The start and end of each literal that can change without changing this result. */
  int[] replaceableLiterals() {
    return Arrays.copyOf(bounds, boundCount);
  }

  /** Oracle writes a password as a name, after IDENTIFIED BY. Must see every token. */
  private boolean isPassword(Lexer lexer) {
    boolean password = afterIdentifiedBy;
    afterIdentifiedBy = afterIdentified && lexer.spells("by");
    afterIdentified = lexer.spells("identified");
    return password;
  }

  private void addLiteral(int start, int end) {
    if (boundCount == bounds.length) {
      bounds = Arrays.copyOf(bounds, boundCount * 2);
    }
    bounds[boundCount++] = start;
    bounds[boundCount++] = end;
  }
}
