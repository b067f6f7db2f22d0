package io.sluice.internal.autopilot;

/**
 * Statements that are expected to take about as long as each other, and what their runs have shown.
 * The autopilot's lock guards every change. Times are in nanoseconds.
 *
 * <p>A slow run raises a score and a quick one lowers it. A light flow counts a slow run only if
 * that began after the last was seen, so all the runs that meet one stall count once.
 */
final class Flow {
  enum Kind {
    /** A shape's statements with no slow value. */
    PLAIN,
    SLOW_VALUES,

    /** The checkouts of one origin. */
    ORIGIN,

    /** The first runs of all flows, of which every slow one counts. */
    FIRST_RUNS
  }

  private static final int HEAVY_SCORE = 2;
  private static final int MOST_SCORE = 4;

  /**
   * A run that is blocked for good must come to look long beside its own flow, and be overtaken.
   */
  private static final long LONGEST_GUESS = 300_000_000_000L;

  /** These two steps balance where one run in ten is below the estimate. */
  private static final double UP = 1.02;

  private static final double DOWN = Math.pow(UP, -9);

  /** Picks its bucket in the {@link FairQueue}. */
  final int hash;

  private final Kind kind;

  /** What its runs will take if they turn out slow, until one has finished; or 0. */
  final long guess;

  private int score;
  private long lastSlow;
  private boolean hasFinishedSlowly;
  private boolean demoted;
  private long usual;
  private long unloaded;
  private long sampledAt;

  Flow(int hash, Kind kind) {
    this(hash, kind, 0);
  }

  Flow(int hash, Kind kind, long guess) {
    this.guess = guess;
    this.hash = hash;
    this.kind = kind;
  }

  /** Takes it for heavy until its own runs say otherwise. */
  Flow expectSlow() {
    score = HEAVY_SCORE;
    usual = guess;
    return this;
  }

  boolean isNew() {
    return usual == 0;
  }

  boolean isSlow() {
    return score >= HEAVY_SCORE;
  }

  /** Whether it is slow, and has shown that within the last second or four of its runs' times. */
  boolean isSlowLately(long now) {
    return isSlow() && now - lastSlow < Math.max(1_000_000_000, 4 * usual);
  }

  void forget() {
    score = 0;
    usual = 0;
    hasFinishedSlowly = false;
  }

  boolean isLight() {
    return !isNew() && !isSlow() && !demoted;
  }

  boolean isDemoted() {
    return demoted && !isSlow();
  }

  /** Such as "heavy for these values". */
  String describe() {
    String weight = isNew() ? "new" : isSlow() ? "heavy" : demoted ? "demoted" : "light";
    return switch (kind) {
      case PLAIN, FIRST_RUNS -> weight;
      case SLOW_VALUES -> weight + " for these values";
      case ORIGIN -> "long holder";
    };
  }

  void demoted(boolean now) {
    demoted = now;
  }

  /** A geometric moving average of its runs. */
  long usual() {
    return usual;
  }

  /** A low quantile of its quick runs, which load hardly changes; 0 before the first. */
  long unloaded() {
    return unloaded;
  }

  /** Whether a run that ends now is to be a sample. Any thread may ask, with no lock. */
  boolean isSampleDue(long now) {
    return unloaded == 0 || now - sampledAt >= DelayMeter.SAMPLE_NANOS;
  }

  void sampled(long now) {
    sampledAt = now;
  }

  void ranQuickly(long took) {
    score = Math.max(0, score - 1);
    hasFinishedSlowly &= isSlow();
    average(took);
    double next = took > unloaded ? unloaded * UP : unloaded * DOWN;
    // Far below the estimate, a run shows that the earlier ones were cold or delayed.
    unloaded = unloaded == 0 ? took : (long) Math.ceil(Math.min(next, 2.0 * took));
  }

  void ranSlowly(long started, long took) {
    if (countSlow(started, took) || isSlow()) {
      average(took);
      hasFinishedSlowly = isSlow();
    }
  }

  /** Notes a run that is slow already, and goes on. */
  void overran(long started, long age) {
    if (isSlow()) {
      lastSlow = started + age;
    } else {
      countSlow(started, age);
    }
    if (isSlow() && (!hasFinishedSlowly || kind == Kind.FIRST_RUNS)) {
      usual = Math.max(Math.max(usual, guess), Math.min(age, LONGEST_GUESS));
    }
  }

  private boolean countSlow(long started, long took) {
    boolean counts = kind == Kind.FIRST_RUNS || score == 0 || isSlow() || started - lastSlow >= 0;
    if (counts) {
      score = Math.min(MOST_SCORE, isNew() ? HEAVY_SCORE : score + 1);
      lastSlow = started + took;
    }
    return counts;
  }

  void average(long took) {
    usual = isNew() ? took : (long) Math.ceil(usual * Math.cbrt((double) took / usual));
  }
}
