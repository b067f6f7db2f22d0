package io.sluice.internal.autopilot;

import io.sluice.internal.admission.Limit;

/**
 * Lets a thread that has got a slot for a demoted flow go on for a while, if it comes straight back
 * with its next statement. A new thread and a new server process for each quick statement would
 * leave the CPUs idle for a fifth of the time. Times are in nanoseconds.
 */
final class Quantum {
  private static final long NANOS = 50_000_000;

  /** When the thread's quantum ends, and by when it must be back. It is a JDK type, so no leak. */
  @SuppressWarnings("ThreadLocalUsage") // There is one for each database.
  private final ThreadLocal<long[]> ofThread = new ThreadLocal<>();

  private volatile long usedUntil;

  Quantum(long now) {
    usedUntil = now;
  }

  /**
   * The slots of a lane under this limit. The first thread to come back finds its slot given to a
   * waiter and passes, so while threads do that, one more runs than there are slots.
   */
  long slotsFor(long limit, long now) {
    return now - usedUntil < 0 && limit != Limit.NONE ? Math.max(1, limit - 1) : limit;
  }

  /** Whether the calling thread's next statement is part of its quantum. */
  boolean goesOn(long now) {
    long[] ends = ofThread.get();
    return ends != null && now - ends[0] < 0 && now - ends[1] < 0;
  }

  /** Notes the end of a demoted statement of the calling thread. */
  void ran(long started, long took, boolean wentOn) {
    long[] before = ofThread.get();
    long end = wentOn && before != null ? before[0] : started + NANOS;
    if (wentOn) {
      usedUntil = end + NANOS;
    }
    ofThread.set(new long[] {end, started + took + took / 4});
  }
}
