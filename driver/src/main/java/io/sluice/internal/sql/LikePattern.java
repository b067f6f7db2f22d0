package io.sluice.internal.sql;

import java.util.Arrays;

/**
 * A SQL LIKE pattern that ignores case: {@code %} is any run of characters, {@code _} is any one,
 * and a backslash makes the next character stand for itself.
 *
 * <p>It tracks every possible position in the pattern at once, one bit each (the shift-and
 * algorithm), so it reads each character of the text once and never backtracks.
 */
public final class LikePattern {
  private static final int ANY = -1;

  private final String pattern;
  private final int length;

  /** The positions that follow a {@code %}, and so survive any character. */
  private final long[] sticky;

  /** The pattern's distinct characters, sorted, with {@link #ANY} first. */
  private final int[] alphabet;

  /** For each of those, the positions that it can lead to. */
  private final long[][] leadsTo;

  private LikePattern(String pattern) {
    this.pattern = pattern;
    int[] written = pattern.strip().codePoints().toArray();
    int[] wanted = new int[written.length + 1];
    wanted[0] = ANY;
    sticky = new long[written.length / 64 + 1];
    int count = 0;
    for (int i = 0; i < written.length; i++) {
      int c = written[i];
      if (c == '%') {
        set(sticky, count);
      } else if (c == '\\' && i + 1 < written.length) {
        wanted[++count] = fold(written[++i]);
      } else if (!Character.isWhitespace(c)) {
        wanted[++count] = c == '_' ? ANY : fold(c);
      } else if (!Character.isWhitespace(written[i - 1])) {
        wanted[++count] = ' ';
      }
    }
    length = count;
    alphabet = Arrays.stream(wanted, 0, count + 1).distinct().sorted().toArray();
    leadsTo = new long[alphabet.length][sticky.length];
    for (int position = 1; position <= count; position++) {
      set(leadsTo[Arrays.binarySearch(alphabet, wanted[position])], position);
    }
  }

  public static LikePattern of(String pattern) {
    return new LikePattern(pattern);
  }

  /** Whether the whole text matches. */
  public boolean matches(String text) {
    long[] reached = new long[sticky.length];
    reached[0] = 1;
    long alive = 1;
    for (int i = 0; i < text.length() && alive != 0; ) {
      int c = text.codePointAt(i);
      i += Character.charCount(c);
      long[] exact = leadsTo[Math.max(0, Arrays.binarySearch(alphabet, fold(c)))];
      long carry = 0;
      alive = 0;
      for (int w = 0; w < reached.length; w++) {
        long before = reached[w];
        reached[w] = ((before << 1 | carry) & (exact[w] | leadsTo[0][w])) | (before & sticky[w]);
        carry = before >>> 63;
        alive |= reached[w];
      }
    }
    return (reached[length / 64] & (1L << (length % 64))) != 0;
  }

  private static void set(long[] bits, int position) {
    bits[position / 64] |= 1L << (position % 64);
  }

  private static int fold(int c) {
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
