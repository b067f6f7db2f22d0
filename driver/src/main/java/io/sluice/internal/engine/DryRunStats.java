package io.sluice.internal.engine;

import io.sluice.api.Statistics.Observed;
import io.sluice.api.Statistics.SlowShape;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;

/** The figures of one queue in observe mode, under one version of its settings. */
final class DryRunStats {
  private static final int MOST_SHAPES = 10;

  final LongAdder wouldWait = new LongAdder();
  final RefusalCounts wouldRefuse = new RefusalCounts();

  private final long since = System.currentTimeMillis();
  private final LongAdder statements = new LongAdder();
  private final AtomicLong running = new AtomicLong();
  private final AtomicLong peak = new AtomicLong();
  private final ReentrantLock lock = new ReentrantLock();

  /** Each shape's longest run. Replaced under the lock, so most runs only read it. */
  private volatile Map<String, Long> slowest = Map.of();

  /** What a run must outlast to earn a place. */
  private volatile long toBeat = -1;

  /** Returns how many run now. */
  long started() {
    statements.increment();
    long now = running.incrementAndGet();
    for (long known = peak.get(); now > known && !peak.compareAndSet(known, now); ) {
      known = peak.get();
    }
    return now;
  }

  void ended() {
    running.decrementAndGet();
  }

  void ran(String shape, long nanos) {
    if (!isNews(shape, nanos)) {
      return;
    }
    lock.lock();
    try {
      if (isNews(shape, nanos)) {
        Map<String, Long> next = new HashMap<>(slowest);
        next.put(shape, nanos);
        if (next.size() > MOST_SHAPES) {
          next.values().remove(toBeat);
        }
        slowest = next;
        toBeat = next.size() < MOST_SHAPES ? -1 : Collections.min(next.values());
      }
    } finally {
      lock.unlock();
    }
  }

  private boolean isNews(String shape, long nanos) {
    return nanos > toBeat && nanos > slowest.getOrDefault(shape, -1L);
  }

  Observed snapshot() {
    List<SlowShape> shapes =
        slowest.entrySet().stream()
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .map(each -> new SlowShape(each.getKey(), Duration.ofNanos(each.getValue())))
            .toList();
    return new Observed(
        Instant.ofEpochMilli(since),
        statements.sum(),
        peak.get(),
        wouldWait.sum(),
        wouldRefuse.byLabel(),
        shapes);
  }
}
