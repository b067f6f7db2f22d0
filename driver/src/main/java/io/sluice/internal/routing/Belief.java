package io.sluice.internal.routing;

import java.util.Locale;

/**
 * What autopilot makes of one {@link History}.
 *
 * <p>Load and stalls only ever make a run longer, and a shape that is wrongly taken for long waits
 * behind every report. So a shape is believed quicker at once, but slower only when a run that
 * began after the evidence was in bears it out: runs that met the same stall count as one.
 */
final class Belief {
  static final long MEDIUM_NANOS = 10_000_000;
  static final long LONG_NANOS = 150_000_000;

  /** How long a short shape stays in doubt after two of its runs were slow at the same time. */
  static final long DOUBT_NANOS = 2_000_000_000;

  private static final int MEDIUM_STEP = History.step(MEDIUM_NANOS);
  private static final int LONG_STEP = History.step(LONG_NANOS);
  private static final int BASELINE_RUNS = 8;

  private final History history;
  private volatile Pace pace = Pace.UNSURE;

  // Guarded by the autopilot's lock.
  private Pace settled = Pace.UNSURE;
  private boolean suspected;
  private long suspectedAt;
  private boolean doubted;
  private long doubtedAt;
  private long overranAt;

  /** The mean logarithm of the run times that were measured with the database not crowded. */
  private double baseline;

  private int baselineRuns;

  Belief(History history) {
    this.history = history;
  }

  /** Never {@link Pace#LARGE}: that is the history's own word. */
  Pace pace() {
    return pace;
  }

  /** Takes in a run that the history has recorded. */
  void ran(long started, long took) {
    Pace typical =
        history.mostlyReached(LONG_STEP)
            ? Pace.LONG
            : history.mostlyReached(MEDIUM_STEP) ? Pace.MEDIUM : Pace.SHORT;
    boolean confirms =
        suspected
            && started - suspectedAt >= 0
            && took >= (typical == Pace.LONG ? LONG_NANOS : MEDIUM_NANOS);
    if (confirms || settled.isAtLeast(typical)) {
      baselineRuns = typical == settled ? baselineRuns : 0;
      settled = typical;
      suspected = false;
    } else if (!suspected) {
      suspected = true;
      suspectedAt = started + took;
    }
    review(started + took);
  }

  /** One tick of the timer found a run that has outlasted a short one's time. */
  void overran(long tick) {
    if (tick == overranAt) {
      doubted = true;
      doubtedAt = tick;
      review(tick);
    }
    overranAt = tick;
  }

  /** Lets a doubt lapse. */
  void review(long now) {
    doubted &= now - doubtedAt < DOUBT_NANOS;
    pace = settled == Pace.SHORT && (suspected || doubted) ? Pace.UNSURE : settled;
  }

  /**
   * The logarithm of how many times its baseline a run took, or NaN if there is none yet. A {@code
   * calm} run then goes into the baseline.
   */
  double inflation(long took, boolean calm) {
    double run = Math.log((double) Math.max(1, took));
    double inflation = baselineRuns == 0 ? Double.NaN : run - baseline;
    if (calm) {
      baselineRuns = Math.min(baselineRuns + 1, BASELINE_RUNS);
      baseline += (run - baseline) / baselineRuns;
    }
    return inflation;
  }

  /** For {@code EXPLAIN QUEUE}. */
  String describe() {
    long median = history.median();
    if (median == 0) {
      return "unsure, since it has not run yet";
    }
    String runs =
        median < 1_000_000
            ? "its recent runs took under 1 ms"
            : "its recent runs took about " + Math.round(median / 1e6) + " ms";
    if (pace != Pace.UNSURE) {
      return pace.name().toLowerCase(Locale.ROOT) + ", since " + runs;
    }
    return "unsure, since "
        + runs
        + (suspected ? ", which the next has yet to confirm" : ", but some take far longer");
  }
}
