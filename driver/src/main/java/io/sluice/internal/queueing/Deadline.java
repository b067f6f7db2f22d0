package io.sluice.internal.queueing;

import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.sql.Kind;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;

/** What {@link Workload#withTimeout} means for statements and checkouts. */
public final class Deadline {
  public static final String RAN_OUT = "the workload's deadline has passed";

  private Deadline() {}

  /** The nanoseconds that are left, or {@link Settings#NONE}. */
  public static long left(Workload workload) {
    Optional<Duration> left = workload.timeLeft();
    return left.isPresent() && workload.isManaged() ? left.get().toNanos() : Settings.NONE;
  }

  /** The same under the mode of a queue. */
  public static long left(Workload workload, QueueSettings queue) {
    return queue.mode() == Mode.ENFORCE ? left(workload) : Settings.NONE;
  }

  /**
   * Statements that end a transaction, free a lock or set the session back must work at any time.
   */
  static boolean appliesTo(Shape shape) {
    return (shape.has(Trait.MANAGED) || shape.has(Trait.DDL) || shape.kind() == Kind.SELECT)
        && !shape.restoresSession();
  }

  public static SQLException refusal(QueueSettings queue) {
    return Errors.refusal(Refusal.Reason.DEADLINE, queue.name(), RAN_OUT);
  }
}
