package io.sluice.internal.cluster;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Wakes the {@link RedisSyncLoop}. {@link #signalNow} wakes it at once. {@link #signalSoon} lets it
 * sleep up to 1 ms more, so that a release can travel with the next statement's request and does
 * not keep the connection busy just when that needs it.
 */
final class FlushSignal {
  static final long BATCH_NANOS = 1_000_000;

  private final Semaphore signals = new Semaphore(0);
  private volatile boolean signalledSoon;
  private volatile boolean asleep;

  /** Ends the present rest, or else the next. */
  void signalNow() {
    if (signals.availablePermits() == 0) {
      signals.release();
    }
  }

  /** The same, within 1 ms. */
  void signalSoon() {
    signalledSoon = true;
    if (asleep) {
      signalNow();
    }
  }

  /** Returns whether it was woken. If not, the rest may have been shorter than asked. */
  boolean rest(long nanos) {
    // Set before signalledSoon is read, so that one of the two threads sees the other.
    asleep = true;
    if (signalledSoon) {
      asleep = false;
      signalledSoon = false;
    }
    try {
      return signals.tryAcquire(
          asleep ? nanos : Math.min(nanos, BATCH_NANOS), TimeUnit.NANOSECONDS);
    } catch (InterruptedException ignored) {
      return false; // Only a stop ends the sync loop.
    } finally {
      asleep = false;
    }
  }
}
