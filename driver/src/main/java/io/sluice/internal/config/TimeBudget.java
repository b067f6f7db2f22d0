package io.sluice.internal.config;

/** So many nanoseconds of the database's time for each period. */
public record TimeBudget(long time, long period) {
  public static final TimeBudget NONE = new TimeBudget(Settings.NONE, Settings.NONE);

  /** Reads lower-case text, such as {@code 30s/1m}. */
  static TimeBudget parse(String text) {
    String[] parts = text.split("/", -1);
    if (parts.length != 2) {
      throw new IllegalArgumentException("expected a duration for each period, as in 30s/1m");
    }
    return new TimeBudget(Durations.parse(parts[0].strip()), Durations.parse(parts[1].strip()));
  }

  String text() {
    return Durations.text(time) + "/" + Durations.text(period);
  }

  public boolean isSet() {
    return time != Settings.NONE;
  }

  /** The time that is earned in each nanosecond. */
  public double rate() {
    return (double) time / period;
  }
}
