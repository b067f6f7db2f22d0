package io.sluice.internal.monitor;

import io.sluice.internal.errors.Cause;

/**
 * Hears of what happens in every engine of this JVM. Calls about a statement come on its own
 * thread, so they must be quick. Times are nanoseconds.
 */
public interface Listener {
  /** An engine has come into use or gone out of it, or its settings or its limits have changed. */
  default void queuesChanged() {}

  /** Some engine's {@link Monitor#isSettled} has changed. */
  default void settledChanged() {}

  default void reloadFailed() {}

  /** A wait has ended, in a start or a refusal. */
  default void waited(String queue, long nanos) {}

  /** Whether {@link #ran} is wanted, which costs every statement a call. */
  default boolean wantsRuns() {
    return false;
  }

  /** A statement has ended. */
  default void ran(String queue, long nanos) {}

  default void refused(String queue, Cause cause) {}

  /** In observe mode, a statement would have waited. */
  default void wouldWait(String queue) {}

  /** In observe mode, a statement would have been refused. */
  default void wouldRefuse(String queue, Cause cause) {}
}
