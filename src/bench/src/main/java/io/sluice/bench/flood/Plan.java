package io.sluice.bench.flood;

import io.sluice.bench.Effort;
import java.time.Duration;

/**
 * The size of a benchmark.
 *
 * @param scale the size of the data, where 1 gives the statements their documented times
 * @param warmUp the unmeasured start of a run; with none, even the pools start empty
 * @param learning the same for autopilot, which starts each run knowing nothing
 * @param stall how long a database that stalls answers nothing
 */
record Plan(
    int runs, double scale, Duration warmUp, Duration learning, Duration measured, Duration stall) {
  static final int CPUS = Runtime.getRuntime().availableProcessors();

  static Plan of(Effort effort) {
    boolean full = effort == Effort.FULL;
    return new Plan(
        effort == Effort.QUICK ? 1 : 3,
        1,
        Duration.ofSeconds(full ? 5 : 2),
        Duration.ofSeconds(full ? 12 : 7),
        Duration.ofSeconds(full ? 30 : 9),
        Duration.ofSeconds(5));
  }

  /** Traffic goes on after the measured time, so the last measured jobs meet the same load. */
  Duration coolDown() {
    return warmUp.dividedBy(3);
  }

  /**
   * Many short runs, for a load in which the client's own speed counts. The contestants meet the
   * same changes in the machine, and the median leaves out the JIT compiler's first runs.
   */
  Plan inShortRuns() {
    Duration start = warmUp.dividedBy(4);
    return new Plan(4 * runs + 1, scale, start, start, measured.dividedBy(9), stall);
  }

  Plan twiceAsLong() {
    return new Plan(runs, scale, warmUp, learning, measured.multipliedBy(2), stall);
  }

  Plan lengthenedByStall() {
    return new Plan(runs, scale, warmUp, learning, measured.plus(stall), stall);
  }

  int scaled(int count) {
    return Math.max(1, (int) (count * scale));
  }
}
