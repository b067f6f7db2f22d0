package io.sluice.internal.config;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as settings spell them, such as {@code 500ms}, to and from nanoseconds. */
final class Durations {
  private static final Pattern DURATION =
      Pattern.compile("(\\d{1,12}(?:\\.\\d{1,6})?)\\s*(ms|s|m|h|d)(?:(?<=m)in)?");
  private static final List<String> NAMES = List.of("ms", "s", "m", "h", "d");
  private static final List<TimeUnit> UNITS =
      List.of(
          TimeUnit.MILLISECONDS, TimeUnit.SECONDS, TimeUnit.MINUTES, TimeUnit.HOURS, TimeUnit.DAYS);

  private Durations() {}

  /** Reads lower-case text, to the millisecond. The ceiling keeps deadlines far from overflow. */
  static long parse(String text) {
    Matcher matcher = DURATION.matcher(text);
    if (matcher.matches()) {
      TimeUnit unit = UNITS.get(NAMES.indexOf(matcher.group(2)));
      long millis = Math.round(Double.parseDouble(matcher.group(1)) * unit.toMillis(1));
      if (millis >= 1 && millis <= TimeUnit.DAYS.toMillis(365)) {
        return TimeUnit.MILLISECONDS.toNanos(millis);
      }
    }
    throw new IllegalArgumentException(
        "expected a duration from 1ms to 365d, with a unit: ms, s, m, h or d");
  }

  /** Writes a duration in the largest unit that divides it. */
  static String text(long nanos) {
    int unit = UNITS.size() - 1;
    while (unit > 0 && nanos % UNITS.get(unit).toNanos(1) != 0) {
      unit--;
    }
    return UNITS.get(unit).convert(nanos, TimeUnit.NANOSECONDS) + NAMES.get(unit);
  }
}
