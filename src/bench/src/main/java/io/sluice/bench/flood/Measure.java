package io.sluice.bench.flood;

import static io.sluice.bench.flood.Query.Size.LONG;
import static io.sluice.bench.flood.Query.Size.MEDIUM;
import static io.sluice.bench.flood.Query.Size.SHORT;

import java.util.Locale;

/** A column of the table. */
enum Measure {
  SHORT_P50("short p50 ms"),
  SHORT_P99("short p99 ms"),
  SHORT_RATE("short/s"),
  MEDIUM_P50("medium p50 ms"),
  LONG_RATE("long/s"),
  LONG_MAX("long max ms");

  final String heading;

  Measure(String heading) {
    this.heading = heading;
  }

  double of(Heat heat) {
    return switch (this) {
      case SHORT_P50 -> heat.millis(SHORT, 50);
      case SHORT_P99 -> heat.millis(SHORT, 99);
      case SHORT_RATE -> heat.mix.hasArrivals() ? Double.NaN : heat.shortPerSecond();
      case MEDIUM_P50 -> heat.millis(MEDIUM, 50);
      case LONG_RATE -> heat.longPerSecond();
      case LONG_MAX -> heat.millis(LONG, 100);
    };
  }

  String text(Heat heat) {
    double value = of(heat);
    return Double.isNaN(value)
        ? "-"
        : String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
  }

  /** A rate as a percentage of the other's, and a latency as a factor. */
  String compare(Heat heat, Heat other) {
    double ratio = of(heat) / of(other);
    if (Double.isNaN(ratio)) {
      return "-";
    } else if (this == SHORT_RATE || this == LONG_RATE) {
      return Math.round(100 * ratio) + "%";
    }
    return String.format(
        Locale.ROOT, "%.1fx %s", Math.max(ratio, 1 / ratio), ratio <= 1 ? "better" : "worse");
  }
}
