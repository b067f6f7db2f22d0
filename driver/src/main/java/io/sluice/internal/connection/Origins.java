package io.sluice.internal.connection;

import io.sluice.internal.runtime.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Learns which origins' checkouts end up pinned in a queue, as a lookup and then a report do in one
 * transaction. Such a checkout can then wait for that queue before it has a connection.
 *
 * <p>Any thread may call any method. Only origins that were pinned lately have an entry, so while
 * there are none, no call site's frames are named.
 */
final class Origins {
  private static final int RECENT = 10;
  private static final int ENOUGH = 9;
  private static final int MOST_ORIGINS = 1000;
  private static final long FORGET_NANOS = 600_000_000_000L;

  /** An origin's last ten checkouts, with a bit set for each that was pinned in the queue. */
  private record History(String queue, int outcomes) {
    /** Null once none of them was. */
    @Nullable History then(@Nullable String pinnedIn) {
      int next = (outcomes << 1 | (queue.equals(pinnedIn) ? 1 : 0)) & ((1 << RECENT) - 1);
      return next == 0 ? null : new History(queue, next);
    }
  }

  private final Map<Long, History> histories = new ConcurrentHashMap<>();
  private volatile long lastPinned;

  /** The queue in which nine of its last ten checkouts were pinned, if there is one. */
  @Nullable String likelyQueue(Origin origin, Clock clock) {
    if (!histories.isEmpty() && clock.nanoTime() - lastPinned > FORGET_NANOS) {
      histories.clear();
    }
    History history = histories.isEmpty() ? null : histories.get(origin.hash());
    return history != null && Integer.bitCount(history.outcomes) >= ENOUGH ? history.queue : null;
  }

  void pinned(Origin origin, String queue, long now) {
    lastPinned = now;
    if (histories.size() >= MOST_ORIGINS) {
      histories.values().removeIf(history -> Integer.bitCount(history.outcomes) < ENOUGH);
    }
    if (histories.size() >= MOST_ORIGINS) {
      histories.clear();
    }
    histories.compute(
        origin.hash(),
        (hash, before) -> before == null ? new History(queue, 1) : before.then(queue));
  }

  void notPinned(Origin origin) {
    if (!histories.isEmpty()) {
      histories.computeIfPresent(origin.hash(), (hash, before) -> before.then(null));
    }
  }
}
