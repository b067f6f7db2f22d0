package io.sluice.testing;

import io.sluice.api.Workload;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/** Work on a thread of its own, and waiting for what other threads do. */
public final class Task<T> {
  private static final long PATIENCE_SECONDS = Long.getLong("patience", 60);

  private final FutureTask<T> future;
  private final Thread thread;

  private Task(Callable<T> work) {
    future = new FutureTask<>(work);
    thread = new Thread(future);
    thread.setDaemon(true);
  }

  public static <T> Task<T> start(Callable<T> work) {
    Task<T> task = new Task<>(work);
    task.thread.start();
    return task;
  }

  /** Unlike with {@code Workload.wrap}, Sluice does not learn which thread the work came from. */
  public static <T> Task<T> startInWorkload(Callable<T> work) {
    Workload workload = Workload.current();
    return start(
        () -> {
          try (var scope = workload.open()) {
            return work.call();
          }
        });
  }

  /** Returns as soon as the condition holds, and fails if it never does. */
  public static void until(String what, Callable<Boolean> condition) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
    try {
      while (!condition.call()) {
        if (System.nanoTime() - deadline > 0) {
          throw new AssertionError("It never happened that " + what);
        }
        LockSupport.parkNanos(1_000_000);
      }
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  public T result() {
    try {
      return future.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | InterruptedException | TimeoutException e) {
      throw new AssertionError(e);
    }
  }

  public Throwable failure() {
    try {
      throw new AssertionError("It returned " + future.get(PATIENCE_SECONDS, TimeUnit.SECONDS));
    } catch (ExecutionException e) {
      return e.getCause();
    } catch (InterruptedException | TimeoutException e) {
      throw new AssertionError(e);
    }
  }

  public boolean isDone() {
    return future.isDone();
  }

  public void interrupt() {
    thread.interrupt();
  }
}
