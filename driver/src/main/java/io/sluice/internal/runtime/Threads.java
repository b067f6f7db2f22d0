package io.sluice.internal.runtime;

import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sluice's threads. All are daemons, and a background thread ends after a second without work. */
public final class Threads {
  private static final Executor BACKGROUND =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          task -> daemon("sluice-background", task));

  private Threads() {}

  /** Runs a task that may block, at once and on a background thread. */
  public static void runAsync(Runnable task) {
    BACKGROUND.execute(task);
  }

  /** A thread that inherits nothing of the application's from the one that makes it. */
  public static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(null, task, name, 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(Threads.class.getClassLoader());
    return thread;
  }

  /** Runs a step under a lock, unless another thread keeps that lock for over a second. */
  public static void runUnlessBlocked(ReentrantLock lock, Runnable step) {
    callUnlessBlocked(
        lock,
        () -> {
          step.run();
          return true;
        });
  }

  /** The same for a step with a result, which is null if the step did not run. */
  public static <T> @Nullable T callUnlessBlocked(ReentrantLock lock, Supplier<@Nullable T> step) {
    try {
      if (!lock.tryLock() && !lock.tryLock(1, TimeUnit.SECONDS)) {
        return null;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return null;
    }
    try {
      return step.get();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Yields and tries again, at most 16 times and for 10 ms. Parking and waking a thread can cost as
   * much as a quick statement does, so a line of such statements drains sooner this way.
   *
   * @return the first result that is not null, if any
   */
  @SuppressWarnings("ThreadPriorityCheck") // Nothing but speed depends on the yield.
  public static <T> @Nullable T spinBeforeParking(Clock clock, Supplier<@Nullable T> attempt) {
    long start = clock.nanoTime();
    T result = null;
    for (int i = 0; result == null && i < 16 && clock.nanoTime() - start < 10_000_000; i++) {
      Thread.yield();
      result = attempt.get();
    }
    return result;
  }
}
