package io.sluice.bench.flood;

import static io.sluice.bench.flood.Job.Size.LONG;
import static io.sluice.bench.flood.Job.Size.MEDIUM;
import static io.sluice.bench.flood.Job.Size.SHORT;

import java.util.Locale;

/** A column of the table: the median of a figure over a contestant's runs. */
enum Measure {
  SHORT_P50("short p50"),
  SHORT_P99("short p99"),
  MEDIUM_P50("medium p50"),
  LONG_MAX("long max"),
  LONG_RATE("long/s"),
  GOODPUT("goodput/s");

  final String heading;

  Measure(String heading) {
    this.heading = heading;
  }

  double of(Score score) {
    return score.median(run -> of(run.tally()));
  }

  private double of(Tally tally) {
    return switch (this) {
      case SHORT_P50 -> tally.millis(SHORT, 50);
      case SHORT_P99 -> tally.millis(SHORT, 99);
      case MEDIUM_P50 -> tally.millis(MEDIUM, 50);
      case LONG_MAX -> tally.millis(LONG, 100);
      case LONG_RATE -> tally.longPerSecond();
      case GOODPUT -> tally.goodput();
    };
  }

  double ratio(Score score, Score other) {
    return of(score) / of(other);
  }

  String text(Score score) {
    double value = of(score);
    return Double.isNaN(value)
        ? "-"
        : String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%,.0f", value);
  }
}
