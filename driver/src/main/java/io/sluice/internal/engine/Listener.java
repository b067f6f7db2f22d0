package io.sluice.internal.engine;

/**
 * Hears of what happens in every engine of this JVM. Calls come on statements' threads and on
 * Sluice's own, so they must be quick. Times are nanoseconds.
 */
public interface Listener {
  /** An engine has come into use, or its settings have changed. */
  default void queuesChanged() {}

  /** {@link Monitor#isSettled} has changed. This call alone may take its time. */
  default void settledChanged(Engine engine) {}

  default void reloadFailed() {}

  /** A wait has ended, in a start or a refusal. */
  default void waited(String queue, long nanos) {}

  /** A statement has ended. Called only after {@link Monitor#reportRuns}. */
  default void ran(String queue, long nanos) {}

  default void refused(String queue, Cause cause) {}

  /** In observe mode, a statement would have waited. */
  default void wouldWait(String queue) {}

  /** In observe mode, a statement would have been refused. */
  default void wouldRefuse(String queue, Cause cause) {}
}
