package io.sluice.internal.engine;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The one thread that ticks every engine in use. It ends when none is.
 *
 * <p>Statements do not sign up with it. Each tick looks at all that run and says when the next
 * could be due, so a time limit costs a statement nothing.
 *
 * <p>A tick does no I/O and calls no code but Sluice's. All that does is {@linkplain
 * Engine#maintain maintenance}, which a worker thread starts every 500 ms. A step that blocks keeps
 * its worker, and later rounds pass over it.
 */
final class Housekeeper implements Runnable {
  private static final long SHORTEST_SLEEP = 2_000_000;
  private static final long LONGEST_SLEEP = 500_000_000;

  /** The timer sleeps at least this many times as long as it works. */
  private static final int REST = 10;

  private static final Set<Engine> ENGINES = ConcurrentHashMap.newKeySet();
  private static final AtomicReference<@Nullable Thread> THREAD = new AtomicReference<>();
  private static final Log.Pace FAULTS = new Log.Pace();

  private static final Executor WORKERS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          task -> daemon("sluice-worker", task));

  private Housekeeper() {}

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

  /** Runs a task that may block, at once and on another thread. */
  static void runAsync(Runnable task) {
    WORKERS.execute(task);
  }

  static void startThread(String name, Runnable task) {
    daemon(name, task).start();
  }

  /** Takes the lock of a step of maintenance, unless an earlier round has blocked in that step. */
  static boolean tryLock(ReentrantLock lock) {
    try {
      return lock.tryLock() || lock.tryLock(1, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private static void startIfNeeded() {
    if (THREAD.get() == null && !ENGINES.isEmpty()) {
      Thread thread = daemon("sluice-timer", new Housekeeper());
      if (THREAD.compareAndSet(null, thread)) {
        thread.start();
      }
    }
  }

  private static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(null, task, name, 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(Housekeeper.class.getClassLoader());
    return thread;
  }

  @Override
  public void run() {
    long maintenanceDue = System.nanoTime() + LONGEST_SLEEP;
    try {
      while (!ENGINES.isEmpty()) {
        long start = System.nanoTime();
        if (start - maintenanceDue >= 0) {
          maintenanceDue = start + LONGEST_SLEEP;
          guarded(() -> runAsync(Housekeeper::maintainAll));
        }
        long sleep = maintenanceDue - start;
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
      failed(e);
      return LONGEST_SLEEP;
    }
  }

  private static void maintainAll() {
    for (Engine engine : ENGINES) {
      guarded(() -> engine.maintain(System.nanoTime()));
    }
  }

  private static void guarded(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error e) {
      failed(e);
    }
  }

  private static void failed(Throwable failure) {
    if (FAULTS.allows(System.nanoTime())) {
      Log.get().error("Sluice's timer failed, and will try again", failure);
    }
  }
}
