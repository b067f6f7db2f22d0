package io.sluice.bench;

/** How long to measure. Warm-up and measurement are counted in iterations. */
public enum Effort {
  /** Enough to see a large change. */
  QUICK(1, 8, 5),
  /** A whole suite in about four minutes. */
  NORMAL(1, 30, 10),
  /** Several JVMs for each figure, and every peer in every case that has a target. */
  FULL(3, 40, 20);

  static final int ITERATION_MILLIS = 100;

  final int forks;
  final int warmUps;
  final int measurements;

  Effort(int forks, int warmUps, int measurements) {
    this.forks = forks;
    this.warmUps = warmUps;
    this.measurements = measurements;
  }
}
