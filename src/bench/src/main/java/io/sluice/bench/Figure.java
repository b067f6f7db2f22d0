package io.sluice.bench;

import java.util.Locale;
import org.openjdk.jmh.util.Statistics;

/** A mean, and half the width of its 95% confidence interval. */
record Figure(double mean, double error) {
  static Figure of(Statistics samples) {
    return new Figure(samples.getMean(), samples.getMeanErrorAt(0.95));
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
    return String.format(Locale.ROOT, "%.1f +- %.1f", mean, error);
  }
}
