package io.sluice.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.runtime.Clock;
import java.time.Duration;
import java.util.TreeMap;

/** Time that passes only when the test, or a thread that parks, moves it. For one thread. */
public final class FakeClock implements Clock {
  /** Something that another thread would do. */
  public interface Event {
    void happen() throws Exception;
  }

  /** A nanosecond clock may wrap. */
  private static final long START = Long.MAX_VALUE - 3_000_000_000L;

  private final TreeMap<Long, Event> events = new TreeMap<>();
  private long elapsed;
  private int parks;

  @Override
  public long nanoTime() {
    return START + elapsed;
  }

  public Duration elapsed() {
    return Duration.ofNanos(elapsed);
  }

  public int parks() {
    return parks;
  }

  /** Moves the time on, and returns the new one. */
  public long advance(Duration time) {
    elapsed += time.toNanos();
    return nanoTime();
  }

  /** Has something happen while the thread is parked. That ends its sleep, as an unpark would. */
  public void after(Duration time, Event event) {
    events.put(elapsed + time.toNanos(), event);
  }

  @Override
  public void park(Object blocker, long nanos) {
    assertThat(++parks).as("sleeps").isLessThan(100_000);
    if (events.isEmpty() || events.firstKey() - elapsed > nanos) {
      elapsed += Math.max(0, nanos);
      return;
    }
    elapsed = Math.max(elapsed, events.firstKey());
    try {
      events.pollFirstEntry().getValue().happen();
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }
}
