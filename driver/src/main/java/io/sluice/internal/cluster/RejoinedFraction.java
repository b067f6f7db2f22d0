package io.sluice.internal.cluster;

/** How many JVMs are back after an outage, of how many there were. */
record RejoinedFraction(int back, int of) {
  static final RejoinedFraction ALL = new RejoinedFraction(1, 1);

  /** What those that are back may use together. The others may still be using their shares. */
  long partOf(long capacity) {
    return Math.min(capacity, Math.max(1, capacity / of * back));
  }
}
