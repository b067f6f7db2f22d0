package io.sluice.bench.flood;

import java.time.Duration;

/**
 * The size of a run.
 *
 * @param warmUp the unmeasured start of a run
 * @param learning the same for autopilot, which starts each run knowing nothing
 */
record Plan(
    int cpus, int rows, double tpchScale, Duration warmUp, Duration learning, Duration measured) {
  static final int SMALL_POOL = 10;
  static final int FLOOD_CLIENTS = 24;
  static final int SHORT_CLIENTS = 16;
  static final int SHORT_PER_SECOND = 200;

  /** One of many short runs, for a mix that leaves autopilot little to learn. */
  Plan turn() {
    Duration start = warmUp.dividedBy(4);
    return new Plan(cpus, rows, tpchScale, start, start, measured.dividedBy(5));
  }

  static Plan measuring(int seconds) {
    return new Plan(
        Runtime.getRuntime().availableProcessors(),
        100_000,
        0.05,
        Duration.ofSeconds(2),
        Duration.ofSeconds(10),
        Duration.ofSeconds(seconds));
  }
}
