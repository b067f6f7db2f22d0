package io.sluice.internal.config;

import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;

/** How users' text is compared, and how it is put into a message. */
final class Text {
  private static final int LONGEST_SHOWN = 120;
  private static final int MOST_TYPOS = 4;
  private static final int SHORTEST_PART = 4;

  private Text() {}

  static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  static String normal(String text) {
    return lower(text.strip());
  }

  /** Cuts text short and spells out what cannot be seen, so that it stays on one line of a log. */
  static String printable(String text) {
    StringBuilder out = new StringBuilder();
    for (int i = 0; i < Math.min(text.length(), LONGEST_SHOWN); i++) {
      char c = text.charAt(i);
      boolean unseen =
          Character.isISOControl(c)
              || Character.getType(c) == Character.FORMAT
              || (c != ' ' && Character.isSpaceChar(c));
      out.append(unseen ? String.format("\\u%04X", (int) c) : String.valueOf(c));
    }
    return text.length() > LONGEST_SHOWN ? out + "..." : out.toString();
  }

  /**
   * A message's ending that offers the nearest right word, or one that has it as a part; else
   * empty.
   */
  static String suggestion(String wrong, Collection<String> right) {
    if (wrong.length() > LONGEST_SHOWN) {
      return "";
    }
    String nearest = null;
    String longer = null;
    int least = MOST_TYPOS + 1;
    for (String candidate : right) {
      // The parts of a key that are right say nothing of how near the rest is.
      int start =
          wrong.lastIndexOf('.', Arrays.mismatch(wrong.toCharArray(), candidate.toCharArray()) - 1)
              + 1;
      String rest = wrong.substring(start);
      String candidatesRest = candidate.substring(start);
      int bound = Math.min(least, (rest.length() + 1) / 3 + 1);
      int distance = distance(rest, candidatesRest, bound);
      if (distance < bound) {
        least = distance;
        nearest = candidate;
      } else if (longer == null
          && rest.length() >= SHORTEST_PART
          && candidatesRest.contains(rest)) {
        longer = candidate;
      }
    }
    String meant = nearest != null ? nearest : longer;
    return meant == null ? "" : "; did you mean " + printable(meant) + "?";
  }

  /** The edit distance, with a swap of neighbours as one edit, or {@code bound} if it is more. */
  private static int distance(String a, String b, int bound) {
    if (Math.abs(a.length() - b.length()) >= bound) {
      return bound;
    }
    int[][] rows = new int[3][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      int[] row = rows[i % 3];
      int[] above = rows[(i + 2) % 3];
      int least = bound;
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          row[j] = i + j;
        } else {
          int change = a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1;
          row[j] = Math.min(above[j - 1] + change, Math.min(above[j], row[j - 1]) + 1);
          if (i > 1
              && j > 1
              && a.charAt(i - 1) == b.charAt(j - 2)
              && a.charAt(i - 2) == b.charAt(j - 1)) {
            row[j] = Math.min(row[j], rows[(i + 1) % 3][j - 2] + 1);
          }
        }
        least = Math.min(least, row[j]);
      }
      if (least >= bound) {
        return bound;
      }
    }
    return rows[a.length() % 3][b.length()];
  }
}
