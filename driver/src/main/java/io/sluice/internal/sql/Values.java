package io.sluice.internal.sql;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The values that a hint, a {@code SET} and the settings file spell alike. Each reader ignores case
 * and surrounding spaces, and throws an {@link IllegalArgumentException} that says what it expects.
 */
public final class Values {
  /** A priority, an amount of memory or a degree of parallelism that nobody gave. */
  public static final int UNSET = -1;

  /** The degree of parallelism {@code auto}. */
  public static final int AUTO = -2;

  private static final int MAX_PARALLELISM = 1024;
  private static final Pattern MEMORY = Pattern.compile("(\\d{1,12}(?:\\.\\d{1,6})?)\\s*([kmg])b");

  private Values() {}

  /** Reads a query priority, 0 to 39. */
  public static int priority(String text) {
    return switch (normal(text)) {
      case "lowest" -> 5;
      case "low" -> 15;
      case "normal" -> 25;
      case "high" -> 35;
      default -> upTo(39, text, "expected 0 to 39, LOWEST, LOW, NORMAL or HIGH");
    };
  }

  /** Reads a degree of parallelism: a number, where 0 is half of the cpus, or {@link #AUTO}. */
  public static int parallelism(String text) {
    return normal(text).equals("auto")
        ? AUTO
        : upTo(MAX_PARALLELISM, text, "expected 0 to " + MAX_PARALLELISM + " or auto");
  }

  /** Reads an amount of memory, in bytes. */
  public static long memory(String text) {
    Matcher matcher = MEMORY.matcher(normal(text));
    if (matcher.matches()) {
      long unit = 1024L << (10 * "kmg".indexOf(matcher.group(2)));
      double bytes = new BigDecimal(matcher.group(1)).doubleValue() * unit;
      if (bytes >= 1024 && bytes <= 1L << 50) {
        return (long) bytes;
      }
    }
    throw new IllegalArgumentException("expected an amount of 1kB or more, in kB, MB or GB");
  }

  /** Writes an amount of memory so that {@link #memory} reads it, to the kB. */
  public static String memoryText(long bytes) {
    return bytes % (1 << 20) == 0 ? (bytes >> 20) + "MB" : (bytes >> 10) + "kB";
  }

  private static int upTo(int max, String text, String expected) {
    String digits = text.strip();
    if (!digits.matches("\\d{1,9}") || Integer.parseInt(digits) > max) {
      throw new IllegalArgumentException(expected);
    }
    return Integer.parseInt(digits);
  }

  private static String normal(String text) {
    return text.strip().toLowerCase(Locale.ROOT);
  }
}
