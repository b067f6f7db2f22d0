package io.sluice.internal.runtime;

import java.util.concurrent.locks.LockSupport;

/** Time, and waiting for it to pass. A test gives the engine one that it moves by hand. */
public interface Clock {
  Clock SYSTEM = System::nanoTime;

  long nanoTime();

  /** Sleeps for this long at most. An unpark or an interrupt ends the sleep. */
  default void park(Object blocker, long nanos) {
    LockSupport.parkNanos(blocker, nanos);
  }
}
