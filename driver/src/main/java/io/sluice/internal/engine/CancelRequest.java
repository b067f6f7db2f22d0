package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Refusal.Reason;
import io.sluice.internal.engine.Execution.Phase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that a statement stops. Drivers forget a cancel that comes just before they send the
 * statement, so the timer repeats it, at growing intervals, until the statement ends.
 */
final class CancelRequest {
  /** Who wants the statement stopped. */
  enum Source {
    /** By {@code Statement.cancel}. What that does to a stream is up to the driver. */
    APPLICATION,
    OPERATOR,
    TIMEOUT
  }

  /** Makes the first reason to stop a statement the only one. */
  static final ReentrantLock LOCK = new ReentrantLock();

  private static final long FIRST_RETRY_NANOS = 100_000_000;

  /** Classes of SQLSTATE that a cancel does not cause: the statement failed by itself. */
  private static final Set<String> OWN_FAULTS = Set.of("08", "22", "23", "40", "42");

  private final Execution execution;
  private final Source source;
  private final Reason reason;
  private final String why;
  private long interval = FIRST_RETRY_NANOS;
  private long due;

  CancelRequest(Execution execution, Source source, String why) {
    this.execution = execution;
    this.source = source;
    this.reason = source == Source.TIMEOUT ? Reason.STATEMENT_TIMEOUT : Reason.CANCELLED;
    this.why = why;
    // Whoever cancels sends the first one; a time limit has only the timer.
    this.due = System.nanoTime() + (reason == Reason.CANCELLED ? interval : -interval);
  }

  boolean stopsStream() {
    return source != Source.APPLICATION;
  }

  /** Tells the driver, if the database is working on the statement. */
  void interrupt() throws SQLException {
    interrupt(false);
  }

  /** pgjdbc sends one cancel for each execution, so a repeat must go by the connection. */
  private void interrupt(boolean repeat) throws SQLException {
    Session session = execution.session;
    session.connectionLock().lock();
    try {
      Phase phase = execution.phase();
      Connection real = session.holder.attached();
      if (phase == Phase.STREAMING && !stopsStream()) {
        return;
      } else if (phase == Phase.STREAMING && !requireNonNull(execution.stream).isFetching()) {
        execution.endStream();
      } else if (real != null && (phase == Phase.STREAMING || (phase == Phase.RUNNING && repeat))) {
        session.dialect().cancelStream(real, execution.running());
      } else if (phase == Phase.RUNNING) {
        execution.running().cancel();
      }
    } finally {
      session.connectionLock().unlock();
    }
  }

  long tick(long now) {
    if (now - due >= 0) {
      boolean repeat = reason == Reason.CANCELLED || interval > FIRST_RETRY_NANOS;
      due = now + interval;
      interval *= 2;
      if (!execution.session.connectionLock().isLocked()) {
        Housekeeper.runAsync(() -> interruptQuietly(repeat));
      }
    }
    return due - now;
  }

  private void interruptQuietly(boolean repeat) {
    try {
      interrupt(repeat);
    } catch (SQLException | RuntimeException e) {
      Log.get().debug("Could not cancel a statement", e);
    }
  }

  /** The exception for a stream that was stopped between two rows. */
  SQLException refusal() {
    return Errors.stopped(reason, execution.queueName(), why, null);
  }

  /** The time-out that the driver's exception stands for, or null if it speaks for itself. */
  @Nullable SQLException explain(Throwable failure) {
    if (reason != Reason.STATEMENT_TIMEOUT || !(failure instanceof SQLException cause)) {
      return null;
    }
    String state = cause.getSQLState();
    boolean isCancel = "40502".equals(state); // HSQLDB's.
    return !isCancel
            && state != null
            && state.length() > 2
            && OWN_FAULTS.contains(state.substring(0, 2))
        ? null
        : Errors.stopped(reason, execution.queueName(), why, cause);
  }
}
