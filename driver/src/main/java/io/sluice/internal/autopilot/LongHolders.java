package io.sluice.internal.autopilot;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The origins whose checkouts keep a connection long. Such an origin is a heavy flow, and each of
 * its checkouts a run. The autopilot's lock guards all but {@link #isEmpty}.
 */
final class LongHolders {
  private static final int RECENT = (1 << 10) - 1;
  private static final int ENOUGH = 9;
  private static final int MOST_ORIGINS = 1000;
  private static final long FORGET_NANOS = 600_000_000_000L;

  /** An origin's last ten checkouts, with a bit for each that was long, and each mostly work. */
  record History(Flow flow, int longs, int busy) {
    boolean isLong() {
      return Integer.bitCount(longs) >= ENOUGH;
    }

    /** Whether it loads the database, and does not only keep a connection. */
    boolean needsSlot() {
      return Integer.bitCount(busy) > ENOUGH / 2;
    }
  }

  private final Map<Long, History> histories = new HashMap<>();
  private volatile boolean empty = true;
  private long lastLong;

  /** While so, no origin need be worked out. */
  boolean isEmpty() {
    return empty;
  }

  @Nullable History of(long origin) {
    return histories.get(origin);
  }

  void ended(long origin, Hold hold, long held, long now) {
    boolean isLong = hold.isLong(held);
    if (histories.size() >= MOST_ORIGINS || now - lastLong > FORGET_NANOS) {
      histories.clear();
    }
    History before =
        histories.getOrDefault(
            origin, new History(new Flow(Long.hashCode(origin), Flow.Kind.ORIGIN), 0, 0));
    int longs = (before.longs << 1 | (isLong ? 1 : 0)) & RECENT;
    int busy = (before.busy << 1 | (isLong && hold.wasMostlyWork(held) ? 1 : 0)) & RECENT;
    before.flow.average(hold.unloaded(held));
    histories.compute(
        origin, (same, old) -> longs == 0 ? null : new History(before.flow, longs, busy));
    lastLong = isLong ? now : lastLong;
    empty = histories.isEmpty();
  }
}
