package io.sluice.internal.execution;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Tells whether anyone reads a stream. Reading a row takes no lock and no clock: the reader counts
 * steps, and the housekeeper notices when the count stands still.
 */
final class FetchProgress {
  private static final long UNREAD_NANOS = 30_000_000_000L;

  /** Odd while the reader is inside {@code next()}. Only the reader writes it. */
  private final AtomicLong steps = new AtomicLong();

  // Only the housekeeper uses these two.
  private long stepsSeen = -1;
  private long seenAt;

  /** Called before and after each {@code next()}. */
  void step() {
    steps.setOpaque(steps.getPlain() + 1);
  }

  boolean isFetching() {
    return steps.get() % 2 == 1;
  }

  /** Whether the housekeeper, calling this at each tick, has seen no row read for 30 s. */
  boolean isUnread(long now) {
    long current = steps.get();
    if (current != stepsSeen || current % 2 == 1) {
      stepsSeen = current;
      seenAt = now;
    }
    return now - seenAt >= UNREAD_NANOS;
  }
}
