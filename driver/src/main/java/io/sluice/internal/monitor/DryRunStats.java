package io.sluice.internal.monitor;

import io.sluice.api.Statistics;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.sql.Digest;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;

/** The figures of one queue in observe mode, under one version of its settings. */
public final class DryRunStats {
  private static final int MOST_SHAPES = 10;

  private final long since = System.currentTimeMillis();
  private final LongAdder statements = new LongAdder();
  private final LongAdder wouldWait = new LongAdder();
  private final RefusalCounts wouldRefuse = new RefusalCounts();
  private final AtomicLong running = new AtomicLong();
  private final LongAccumulator peak = new LongAccumulator(Math::max, 0);
  private final ReentrantLock lock = new ReentrantLock();

  /** Each shape's longest run. Replaced under the lock, so most runs only read it. */
  private volatile Map<Digest, Long> slowest = Map.of();

  /** What a run must outlast to earn a place. */
  private volatile long toBeat = -1;

  public void started() {
    statements.increment();
    peak.accumulate(running.incrementAndGet());
  }

  public void ended() {
    running.decrementAndGet();
  }

  void wouldWait() {
    wouldWait.increment();
  }

  void wouldRefuse(Cause cause) {
    wouldRefuse.add(cause);
  }

  public void ran(Digest shape, long nanos) {
    if (!earnsAPlace(shape, nanos)) {
      return;
    }
    lock.lock();
    try {
      if (earnsAPlace(shape, nanos)) {
        Map<Digest, Long> next = new HashMap<>(slowest);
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

  private boolean earnsAPlace(Digest shape, long nanos) {
    return nanos > toBeat && nanos > slowest.getOrDefault(shape, -1L);
  }

  /** The shapes with the longest single runs, and those runs, longest first. */
  public List<Map.Entry<Digest, Long>> slowest() {
    return slowest.entrySet().stream()
        .sorted(Map.Entry.<Digest, Long>comparingByValue().reversed())
        .toList();
  }

  Statistics.Observed snapshot() {
    List<Statistics.SlowShape> shapes =
        slowest().stream()
            .map(
                each ->
                    new Statistics.SlowShape(
                        each.getKey().sql(), Duration.ofNanos(each.getValue())))
            .toList();
    return new Statistics.Observed(
        Instant.ofEpochMilli(since),
        statements.sum(),
        peak.get(),
        wouldWait.sum(),
        wouldRefuse.byLabel(),
        shapes);
  }
}
