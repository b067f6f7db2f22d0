package io.sluice.internal.runtime;

import java.util.concurrent.locks.LockSupport;

/**
 * Time, waiting for it to pass, and the threads that do so. A test gives the engine one that it
 * moves by hand, or one that also decides which thread runs.
 */
public interface Clock {
  Clock SYSTEM = System::nanoTime;

  long nanoTime();

  /** Sleeps for this long at most. An unpark or an interrupt ends the sleep. */
  default void park(Object blocker, long nanos) {
    LockSupport.parkNanos(blocker, nanos);
  }

  /** Ends a thread's {@link #park}, or else its next one. */
  default void unpark(Thread thread) {
    LockSupport.unpark(thread);
  }

  /** Runs a task on a daemon thread of its own. */
  default void start(String name, Runnable task) {
    Threads.daemon(name, task).start();
  }

  /** Runs a task that may block, at once and on a background thread. */
  default void runAsync(Runnable task) {
    Threads.runAsync(task);
  }
}
