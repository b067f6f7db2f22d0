package io.sluice.internal.queueing;

import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;

/** The runs of one digest and tenant in the last minute, in steps of 5 s. Any thread may use it. */
final class RecentOutcomes {
  private static final long STEP_NANOS = 5_000_000_000L;
  private static final int STEPS = 12;

  private final ReentrantLock lock = new ReentrantLock();
  private final int[] timeouts = new int[STEPS];
  private final int[] others = new int[STEPS];
  private long latestStep;

  /** {@code time} is in nanoseconds, and never negative. */
  void add(boolean timedOut, long time) {
    lock.lock();
    try {
      long step = Math.max(latestStep, time / STEP_NANOS);
      for (long old = Math.max(latestStep, step - STEPS) + 1; old <= step; old++) {
        timeouts[(int) (old % STEPS)] = 0;
        others[(int) (old % STEPS)] = 0;
      }
      latestStep = step;
      (timedOut ? timeouts : others)[(int) (step % STEPS)]++;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Whether there were at least this many timeouts, and more than other runs. If so, it forgets
   * them.
   */
  boolean takeIfMostlyTimeouts(long least) {
    lock.lock();
    try {
      long count = IntStream.of(timeouts).asLongStream().sum();
      boolean mostly = count >= least && count > IntStream.of(others).asLongStream().sum();
      if (mostly) {
        Arrays.fill(timeouts, 0);
      }
      return mostly;
    } finally {
      lock.unlock();
    }
  }
}
