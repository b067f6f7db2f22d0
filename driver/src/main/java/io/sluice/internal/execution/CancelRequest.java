package io.sluice.internal.execution;

import io.sluice.api.Refusal.Reason;
import io.sluice.internal.errors.Errors;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A request to stop one statement. Drivers forget a cancel that comes just before they send the
 * statement, and servers drop one that overtakes it. So the housekeeper sends it again after 100
 * ms, and then at doubling intervals, until the statement ends.
 */
final class CancelRequest {
  /** Who wants the statement stopped. */
  enum Source {
    /** By {@code Statement.cancel}. What that does to a stream is up to the driver. */
    APPLICATION,
    OPERATOR,
    /** By {@code statement_timeout}. */
    TIMEOUT,
    /** By {@code setQueryTimeout}, of which a wait has used up a part. */
    QUERY_TIMEOUT,
    DEADLINE;

    private boolean isTimeLimit() {
      return this != APPLICATION && this != OPERATOR;
    }

    private Reason reason() {
      return this == DEADLINE
          ? Reason.DEADLINE
          : isTimeLimit() ? Reason.STATEMENT_TIMEOUT : Reason.CANCELLED;
    }
  }

  private static final long FIRST_RETRY_NANOS = 100_000_000;

  /** Classes of SQLSTATE that a cancel does not cause: the statement failed by itself. */
  private static final Set<String> OWN_FAULTS = Set.of("08", "22", "23", "40", "42");

  private final Source source;
  private final String why;

  // Only the housekeeper uses these two.
  private long interval = FIRST_RETRY_NANOS;
  private long due;

  /** Whoever cancels sends the first one at once. A time limit has only the housekeeper. */
  CancelRequest(Source source, String why, long now) {
    this.source = source;
    this.why = why;
    this.due = now + (source.isTimeLimit() ? 0 : interval);
  }

  Source source() {
    return source;
  }

  boolean stopsStream() {
    return source != Source.APPLICATION;
  }

  /** False only until a time-out has been sent for the first time. */
  boolean isNextSendARepeat() {
    return !source.isTimeLimit() || interval > FIRST_RETRY_NANOS;
  }

  long untilDue(long now) {
    return due - now;
  }

  void sending(long now) {
    due = now + interval;
    interval *= 2;
  }

  /** The exception for a stream that was stopped between two rows. */
  SQLException refusal(String queue) {
    return Errors.stopped(source.reason(), queue, why, null);
  }

  /** The time-out that the driver's exception stands for, or null if it speaks for itself. */
  @Nullable SQLException explain(Throwable failure, String queue) {
    if (!source.isTimeLimit() || !(failure instanceof SQLException cause)) {
      return null;
    }
    String state = cause.getSQLState();
    boolean isCancel = "40502".equals(state); // HSQLDB's.
    return !isCancel
            && state != null
            && state.length() > 2
            && OWN_FAULTS.contains(state.substring(0, 2))
        ? null
        : Errors.stopped(source.reason(), queue, why, cause);
  }
}
