package io.sluice.simulation;

import java.util.OptionalInt;

/** What a statement does on average: it locks a row until its transaction ends, waits, computes. */
record Cost(OptionalInt lockedRow, double waitMillis, double cpuMillis) {
  static Cost cpu(double millis) {
    return new Cost(OptionalInt.empty(), 0, millis);
  }

  Cost afterWaiting(double millis) {
    return new Cost(lockedRow, millis, cpuMillis);
  }

  Cost locking(int row) {
    return new Cost(OptionalInt.of(row), waitMillis, cpuMillis);
  }
}
