package io.sluice.internal.engine;

import io.sluice.internal.runtime.Clock;
import io.sluice.internal.runtime.Log;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that ticks every engine in use. It ends when none is.
 *
 * <p>Statements do not sign up with it. Each tick looks at all that run and says when the next
 * could be due, so a time limit costs a statement nothing.
 *
 * <p>A tick does no I/O and calls no code but Sluice's. All that does is <em>maintenance</em>, of
 * which a background thread starts a round every 500 ms. A step that blocks keeps its thread, and
 * later rounds pass over that step.
 */
final class Housekeeper {
  /** An engine, as the housekeeper sees it. */
  interface Task {
    /**
     * Applies the time limits that are due by {@code now}. It never blocks.
     *
     * @return the nanoseconds until the next can be due, also for a statement not yet started
     */
    long tick(long now);

    /**
     * Asks the pools, reads the settings file, logs and tells the listeners. Any of it may block.
     */
    void maintain(long now);
  }

  private static final long SHORTEST_SLEEP = 2_000_000;
  private static final long MAINTENANCE_INTERVAL = 500_000_000;

  /** It sleeps at least this many times as long as it works. */
  private static final int REST = 10;

  private final Clock clock;

  /** In the order of arrival, so that a run on a simulated clock repeats. */
  private final Set<Task> tasks = new CopyOnWriteArraySet<>();

  private final AtomicBoolean started = new AtomicBoolean();
  private final Log.RateLimit faults = new Log.RateLimit();

  /** Set before the first tick, so a wake-up that finds it null is not needed. */
  private volatile @Nullable Thread thread;

  /** Left for maintenance to log, since an appender may block. */
  private volatile @Nullable Throwable tickFailure;

  /** The earliest time by which someone has asked for a tick. It is moved on before that tick. */
  private final AtomicLong due;

  Housekeeper(Clock clock) {
    this.clock = clock;
    this.due = new AtomicLong(clock.nanoTime());
  }

  void add(Task task) {
    tasks.add(task);
    startIfNeeded();
    wake();
  }

  void remove(Task task) {
    tasks.remove(task);
  }

  /** Sees to it that there is a tick between now and about this time. */
  void tickBy(long time) {
    if (time - due.get() < 0) {
      due.accumulateAndGet(time, (a, b) -> a - b < 0 ? a : b);
      wake();
    }
  }

  private void wake() {
    Thread running = thread;
    if (running != null) {
      clock.unpark(running);
    }
  }

  private void startIfNeeded() {
    if (!tasks.isEmpty() && started.compareAndSet(false, true)) {
      clock.start("sluice-timer", this::run);
    }
  }

  private void run() {
    thread = Thread.currentThread();
    long maintenanceDue = clock.nanoTime() + MAINTENANCE_INTERVAL;
    try {
      while (!tasks.isEmpty()) {
        long start = clock.nanoTime();
        if (start - maintenanceDue >= 0) {
          maintenanceDue = start + MAINTENANCE_INTERVAL;
          startMaintenance();
        }
        due.updateAndGet(asked -> asked - start <= 0 ? start + MAINTENANCE_INTERVAL : asked);
        long sleep = Math.min(maintenanceDue - start, tickAll(start));
        sleep = Math.min(sleep, due.get() - start);
        long worked = clock.nanoTime() - start;
        long rest = Math.max(SHORTEST_SLEEP, Math.min(worked * REST, MAINTENANCE_INTERVAL));
        Thread.interrupted(); // Would turn each sleep into a spin.
        clock.park(this, Math.max(sleep - worked, rest));
      }
    } finally {
      thread = null;
      started.set(false);
      startIfNeeded();
    }
  }

  private long tickAll(long now) {
    long next = Long.MAX_VALUE;
    for (Task task : tasks) {
      try {
        next = Math.min(next, task.tick(now));
      } catch (RuntimeException | Error e) {
        tickFailure = e;
      }
    }
    return next;
  }

  private void startMaintenance() {
    try {
      clock.runAsync(this::maintainAll);
    } catch (OutOfMemoryError noThread) {
      tickFailure = noThread;
    }
  }

  private void maintainAll() {
    Throwable earlier = tickFailure;
    if (earlier != null) {
      tickFailure = null;
      failed(earlier);
    }
    for (Task task : tasks) {
      try {
        task.maintain(clock.nanoTime());
      } catch (RuntimeException | Error e) {
        failed(e);
      }
    }
  }

  private void failed(Throwable failure) {
    if (faults.allows()) {
      Log.get().error("Sluice's housekeeping failed, and will try again", failure);
    }
  }
}
