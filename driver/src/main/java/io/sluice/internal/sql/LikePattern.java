package io.sluice.internal.sql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A SQL LIKE pattern that ignores case: {@code %} is any run of characters, {@code _} is any one,
 * and a backslash makes the next character stand for itself.
 */
public final class LikePattern {
  static final int ANY = -1;

  /** A text is read with these around it, so that a segment can be tied to either end. */
  static final int START = -2;

  static final int END = -3;

  /** The runs between the percent signs, as folded code points. None is empty. */
  final List<int[]> segments = new ArrayList<>();

  private final String pattern;

  private LikePattern(String pattern) {
    this.pattern = pattern;
    int[] written = pattern.strip().codePoints().toArray();
    int[] segment = new int[written.length + 2];
    int length = 0;
    segment[length++] = START;
    for (int i = 0; i < written.length; i++) {
      int c = written[i];
      if (c == '%') {
        add(segment, length);
        length = 0;
      } else if (c == '\\' && i + 1 < written.length) {
        segment[length++] = fold(written[++i]);
      } else if (!Character.isWhitespace(c)) {
        segment[length++] = c == '_' ? ANY : fold(c);
      } else if (!Character.isWhitespace(written[i - 1])) {
        segment[length++] = ' ';
      }
    }
    segment[length++] = END;
    add(segment, length);
  }

  public static LikePattern of(String pattern) {
    return new LikePattern(pattern);
  }

  /** Whether the whole text matches. For many texts or many patterns, use a {@link LikeSet}. */
  public boolean matches(String text) {
    return new LikeSet(List.of(this)).matching(text).get(0);
  }

  private void add(int[] segment, int length) {
    if (length > 0) {
      segments.add(Arrays.copyOf(segment, length));
    }
  }

  static int fold(int c) {
    return Character.toLowerCase(Character.toUpperCase(c));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof LikePattern like && pattern.equals(like.pattern);
  }

  @Override
  public int hashCode() {
    return pattern.hashCode();
  }

  @Override
  public String toString() {
    return pattern;
  }
}
