package io.sluice.bench;

import java.util.Locale;
import org.openjdk.jmh.util.Statistics;

/** A median, and half the interquartile range. One late recompilation would swamp a mean. */
record Figure(double median, double spread) {
  static Figure of(Statistics samples) {
    return new Figure(
        samples.getPercentile(50), (samples.getPercentile(75) - samples.getPercentile(25)) / 2);
  }

  static String verdict(double value, double limit, String unit) {
    return String.format(
        Locale.ROOT,
        "%.2f%s, at most %.2f: %s",
        value,
        unit,
        limit,
        value <= limit ? "met" : "MISSED");
  }

  @Override
  public String toString() {
    return String.format(Locale.ROOT, "%.1f +- %.1f", median, spread);
  }
}
