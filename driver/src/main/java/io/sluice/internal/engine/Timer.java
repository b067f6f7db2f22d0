package io.sluice.internal.engine;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that ticks every engine in use. It ends when none is.
 *
 * <p>Statements do not sign up with it. Each tick looks at all that run and says when the next
 * could be due, so a time limit costs a statement nothing.
 */
final class Timer implements Runnable {
  private static final long SHORTEST_SLEEP = 2_000_000;
  private static final long LONGEST_SLEEP = 500_000_000;

  /** The timer sleeps at least this many times as long as it works. */
  private static final int REST = 10;

  private static final Set<Engine> ENGINES = ConcurrentHashMap.newKeySet();
  private static final AtomicReference<@Nullable Thread> THREAD = new AtomicReference<>();
  private static final Log.Pace FAULTS = new Log.Pace();

  private Timer() {}

  static void watch(Engine engine) {
    ENGINES.add(engine);
    startIfNeeded();
    wake();
  }

  static void forget(Engine engine) {
    ENGINES.remove(engine);
  }

  /** Brings the next tick forward, for a deadline that the last one could not foresee. */
  static void wake() {
    LockSupport.unpark(THREAD.get());
  }

  /** Runs something that talks to a database on a thread of its own, since it may block. */
  static void errand(String name, Runnable task) {
    daemon(name, task).start();
  }

  private static void startIfNeeded() {
    if (THREAD.get() == null && !ENGINES.isEmpty()) {
      Thread thread = daemon("sluice-timer", new Timer());
      if (THREAD.compareAndSet(null, thread)) {
        thread.start();
      }
    }
  }

  private static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(null, task, name, 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(Timer.class.getClassLoader());
    return thread;
  }

  @Override
  public void run() {
    try {
      while (!ENGINES.isEmpty()) {
        long start = System.nanoTime();
        long sleep = LONGEST_SLEEP;
        for (Engine engine : ENGINES) {
          sleep = Math.min(sleep, tick(engine, start));
        }
        long worked = System.nanoTime() - start;
        long rest = Math.max(SHORTEST_SLEEP, Math.min(worked * REST, LONGEST_SLEEP));
        Thread.interrupted(); // Would turn each sleep into a spin.
        LockSupport.parkNanos(Math.max(sleep - worked, rest));
      }
    } finally {
      THREAD.set(null);
      startIfNeeded();
    }
  }

  private static long tick(Engine engine, long now) {
    try {
      return engine.tick(now);
    } catch (RuntimeException | Error e) {
      if (FAULTS.allows(now)) {
        Log.get().error("Sluice's timer failed, and will try again", e);
      }
      return LONGEST_SLEEP;
    }
  }
}
