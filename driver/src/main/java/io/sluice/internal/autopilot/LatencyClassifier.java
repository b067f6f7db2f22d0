package io.sluice.internal.autopilot;

import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.latency.RecentLatencies;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Finds the latency class of one shape from its {@link RecentLatencies}.
 *
 * <p>Load and stalls only ever make a run longer, and a shape that is wrongly taken for long waits
 * behind every report. So a shape is classed as quicker at once, but slower only when a run that
 * began after the evidence was in bears it out: runs that met the same stall count as one. Load
 * alone makes a lookup look medium, so a short shape must stay so for {@link #BURST_NANOS}.
 */
public final class LatencyClassifier {
  /**
   * The logarithms of how many times its baseline a run's time was, and the concurrency that it
   * met.
   */
  record Growth(double time, double concurrency) {}

  static final long MEDIUM_NANOS = 10_000_000;
  static final long LONG_NANOS = 150_000_000;

  /** How long a short shape stays MIXED after two of its runs were slow at the same time. */
  static final long MIXED_NANOS = 2_000_000_000;

  /** Longer than the bursts of load in which short statements take as long as medium ones. */
  private static final long BURST_NANOS = 1_000_000_000;

  private static final int MEDIUM_STEP = RecentLatencies.step(MEDIUM_NANOS);
  private static final int LONG_STEP = RecentLatencies.step(LONG_NANOS);
  private static final int BASELINE_RUNS = 8;

  final ProbePolicy probes;
  private final RecentLatencies latencies;
  private volatile LatencyClass latencyClass = LatencyClass.UNSURE;

  /** The slower latency class that its recent runs suggest, until a further one confirms it. */
  private volatile @Nullable LatencyClass suspected;

  private volatile boolean probed;

  // Guarded by the autopilot's lock.
  private LatencyClass settled = LatencyClass.UNSURE;
  private long suspectedAt;
  private boolean mixed;
  private long mixedSince;
  private long overranAt;

  // Mean logarithms over the runs that ended with no more of their latency class running than CPUs.
  private double baselineTime;
  private double baselineCrowd;
  private int baselineRuns;

  public LatencyClassifier(RecentLatencies latencies) {
    this.latencies = latencies;
    this.probes = new ProbePolicy(latencies);
  }

  /** Never {@link LatencyClass#LARGE}: the worker policy decides that. */
  public LatencyClass latencyClass() {
    return latencyClass;
  }

  /**
   * Whether a probe reclassified this shape as short. Statements that are queued already then keep
   * their old class, because their parameters may still be slow.
   */
  public boolean wasProbed() {
    return probed;
  }

  /** Whether a run of this length could change anything. */
  public boolean learnsFrom(long took) {
    return took >= MEDIUM_NANOS || latencyClass != LatencyClass.SHORT || suspected != null;
  }

  /** Takes in a run that the latencies have recorded, and that started at this latency class. */
  void ran(LatencyClass startedAs, long started, long took) {
    boolean probe = startedAs == LatencyClass.MIXED && settled.isAtLeast(LatencyClass.MEDIUM);
    probes.ended(probe, took);
    LatencyClass typical =
        latencies.mostlyReached(LONG_STEP)
            ? LatencyClass.LONG
            : latencies.mostlyReached(MEDIUM_STEP) ? LatencyClass.MEDIUM : LatencyClass.SHORT;
    boolean foreseen = suspected != null && suspected.isAtLeast(typical);
    boolean confirms =
        foreseen
            && started - suspectedAt
                >= (settled == LatencyClass.SHORT && typical == LatencyClass.MEDIUM
                    ? BURST_NANOS
                    : 0)
            && took >= (typical == LatencyClass.LONG ? LONG_NANOS : MEDIUM_NANOS);
    if (confirms || settled.isAtLeast(typical)) {
      if (typical != settled) {
        baselineRuns = 0;
        probed = probe && typical == LatencyClass.SHORT;
        probes.reset();
      }
      settled = typical;
      suspected = null;
    } else {
      suspectedAt = foreseen ? suspectedAt : started + took;
      suspected = typical;
    }
    review(started + took);
  }

  /** One tick of the housekeeper found a run that has outlasted a short one's time. */
  void overran(long ran, long tick) {
    if (!mixed && ran < LONG_NANOS) {
      return;
    }
    if (tick == overranAt) {
      mixed = true;
      mixedSince = tick;
      review(tick);
    }
    overranAt = tick;
  }

  /** Works out the class, and ends MIXED once its 2 s are over. */
  void review(long now) {
    mixed &= now - mixedSince < MIXED_NANOS;
    if (settled != LatencyClass.SHORT) {
      latencyClass = settled;
    } else {
      latencyClass =
          mixed
              ? LatencyClass.MIXED
              : suspected == LatencyClass.LONG ? LatencyClass.UNSURE : LatencyClass.SHORT;
    }
  }

  /**
   * Compares a run with the baseline, or returns null if there is none yet.
   *
   * @param concurrency how many statements ran that are not short, and at least the CPUs
   * @param calm whether the run then goes into the baseline
   */
  @Nullable Growth compare(long took, long concurrency, boolean calm) {
    Growth growth =
        new Growth(
            Math.log((double) Math.max(1, took)) - baselineTime,
            Math.log((double) concurrency) - baselineCrowd);
    boolean known = baselineRuns > 0;
    if (calm) {
      baselineRuns = Math.min(baselineRuns + 1, BASELINE_RUNS);
      baselineTime += growth.time / baselineRuns;
      baselineCrowd += growth.concurrency / baselineRuns;
    }
    return known ? growth : null;
  }

  /** For {@code EXPLAIN QUEUE}. */
  String describe() {
    long median = latencies.median();
    if (median == 0) {
      return "unsure, since it has not run yet";
    }
    String runs =
        median < 1_000_000
            ? "its recent runs took under 1 ms"
            : "its recent runs took about " + Math.round(median / 1e6) + " ms";
    return latencyClass.name().toLowerCase(Locale.ROOT)
        + ", since "
        + runs
        + switch (latencyClass) {
          case UNSURE -> ", which the next has yet to confirm";
          case MIXED -> ", but some take far longer";
          default -> "";
        };
  }
}
