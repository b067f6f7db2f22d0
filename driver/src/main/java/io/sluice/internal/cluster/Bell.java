package io.sluice.internal.cluster;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * What the {@link Courier} rests on. After a knock it only dozes, and further knocks do not wake
 * it. So when statements follow each other closely, the end of one travels with the request of the
 * next, and does not keep the connection busy just when that needs it.
 */
final class Bell {
  static final long DOZE_NANOS = 1_000_000;

  private final Semaphore rings = new Semaphore(0);
  private volatile boolean knocked;
  private volatile boolean asleep;

  /** Ends the present rest, or else the next. */
  void ring() {
    if (rings.availablePermits() == 0) {
      rings.release();
    }
  }

  /** The same, but it may take as long as a doze. */
  void knock() {
    knocked = true;
    if (asleep) {
      ring();
    }
  }

  /** Returns whether it rang. If not, the rest may have been shorter than asked. */
  boolean rest(long nanos) {
    // Set before the knock is read, so that one of the two threads sees the other.
    asleep = true;
    if (knocked) {
      asleep = false;
      knocked = false;
    }
    try {
      return rings.tryAcquire(asleep ? nanos : Math.min(nanos, DOZE_NANOS), TimeUnit.NANOSECONDS);
    } catch (InterruptedException ignored) {
      return false; // Only a stop ends the courier.
    } finally {
      asleep = false;
    }
  }
}
