package io.sluice.bench.flood;

import static io.sluice.bench.flood.Contestant.BIG_POOL;
import static io.sluice.bench.flood.Contestant.POOL;
import static io.sluice.bench.flood.Contestant.TWO_POOLS;
import static io.sluice.bench.flood.Measure.GOODPUT;
import static io.sluice.bench.flood.Measure.LONG_RATE;
import static io.sluice.bench.flood.Measure.MEDIUM_P50;
import static io.sluice.bench.flood.Measure.SHORT_P99;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** What autopilot must achieve under a load, and against which rival. */
enum Target {
  MATCHES_TWO_POOLS(TWO_POOLS),
  KEEPS_75_PERCENT(POOL),
  KEEPS_90_PERCENT(POOL),
  BEATS_BIG_POOL(BIG_POOL),
  DOES_NO_HARM(POOL),
  LIMIT_DOES_NOT_RISE(TWO_POOLS),
  PROTECTS_IN_2_SECONDS(TWO_POOLS),
  /** The ratios are shown, and have no bound. */
  NO_ERROR(BIG_POOL);

  /** One condition of a target. A figure that is NaN meets none. */
  record Check(boolean met, String text) {}

  final Contestant rival;

  Target(Contestant rival) {
    this.rival = rival;
  }

  List<Check> check(Score own, Score other) {
    double p99 = SHORT_P99.of(own);
    double p99Ratio = SHORT_P99.ratio(own, other);
    Check noError = new Check(own.errorCount() == 0, own.errorCount() + " errors");
    Check under5 = check(p99 < 5, "p99 %.1f ms (under 5)", p99);
    return switch (this) {
      case MATCHES_TWO_POOLS ->
          List.of(
              check(p99Ratio <= 2 || p99 < 6, "p99 %.1fx, %.1f ms (2x, or under 6)", p99Ratio, p99),
              share(LONG_RATE, 90, own, other),
              noError);
      case KEEPS_75_PERCENT -> List.of(under5, share(LONG_RATE, 75, own, other), noError);
      case KEEPS_90_PERCENT -> List.of(under5, share(LONG_RATE, 90, own, other), noError);
      case BEATS_BIG_POOL ->
          List.of(
              better(SHORT_P99, 15, own, other),
              better(MEDIUM_P50, 4, own, other),
              share(LONG_RATE, 95, own, other),
              noError);
      case DOES_NO_HARM -> {
        long unlike = own.errors().stream().filter(error -> !other.hasErrorLike(error)).count();
        yield List.of(
            share(GOODPUT, 95, own, other),
            check(unlike == 0, unlike == 0 ? "no new kind of error" : "a new kind of error"));
      }
      case LIMIT_DOES_NOT_RISE -> {
        double rise = own.median(run -> run.lastLimit() - run.firstLimit());
        yield List.of(check(rise <= 0, "limit moved by %+.0f (at most 0)", rise), noError);
      }
      case PROTECTS_IN_2_SECONDS -> {
        double seconds = own.median(run -> run.tally().secondsUnprotected());
        yield List.of(check(seconds <= 2, "protected after %.1f s (2)", seconds), noError);
      }
      case NO_ERROR ->
          List.of(
              check(true, "short p99 %.1fx better", 1 / p99Ratio),
              check(true, "long/s %.0f%%", 100 * LONG_RATE.ratio(own, other)),
              noError);
    };
  }

  private static Check share(Measure rate, int least, Score own, Score other) {
    double percent = 100 * rate.ratio(own, other);
    return check(percent >= least, rate.heading + " %.1f%% (%.0f%%)", percent, least);
  }

  private static Check better(Measure latency, int least, Score own, Score other) {
    double factor = latency.ratio(other, own);
    return check(factor >= least, latency.heading + " %.1fx better (%.0fx)", factor, least);
  }

  private static Check check(boolean met, String format, double... figures) {
    Object[] values = Arrays.stream(figures).boxed().toArray();
    return new Check(met, String.format(Locale.ROOT, format, values));
  }
}
