package io.sluice.servicebench;

import java.time.Duration;

/**
 * The size of a sitting.
 *
 * @param warmUp how long the contestants together serve lookups, for the JIT compiler
 * @param leadIn the unmeasured start of a run
 * @param runs how many runs a median is taken from
 */
record Plan(int exportRows, Duration warmUp, Duration leadIn, Duration measured, int runs) {
  static final int FLOOD_CLIENTS = 24;
  static final int LOOKUPS_PER_SECOND = 100;

  static final Plan FULL = ofSeconds(45, 2, 6, 3);
  static final Plan QUICK = ofSeconds(15, 1, 3, 1);

  private static Plan ofSeconds(int warmUp, int leadIn, int measured, int runs) {
    return new Plan(
        10_000,
        Duration.ofSeconds(warmUp),
        Duration.ofSeconds(leadIn),
        Duration.ofSeconds(measured),
        runs);
  }

  /** A short run, whose figures nobody reads. */
  Plan rehearsal() {
    return new Plan(exportRows, warmUp, Duration.ZERO, leadIn.dividedBy(2), 1);
  }
}
