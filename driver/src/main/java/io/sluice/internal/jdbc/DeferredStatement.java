package io.sluice.internal.jdbc;

import io.sluice.internal.engine.SqlFunction;
import java.math.BigDecimal;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a statement of any kind that the driver has not seen, so that it can wait without a
 * connection. It records the calls that only set something, and makes them in the same order when
 * the statement is opened.
 *
 * <p>The commonest calls are recorded here, without reflection. All others go to a {@link
 * CallRecorder}.
 */
public abstract class DeferredStatement extends Delegating implements CallableStatement {
  /** A call that has been put off. */
  interface Step {
    void applyTo(Statement real) throws SQLException;
  }

  /** The driver's statement, made before its owner needed it. */
  private record Early(Connection on, Statement statement) {}

  final SqlFunction<Connection, Statement> opener;
  private final LazyConnection connection;
  private final QueuedStatement owner;
  private Step[] steps = new Step[4];
  private int stepCount;
  private @Nullable CallableStatement recorder;
  private @Nullable DeferredStatement previous;
  private @Nullable Early early;
  private boolean opening;

  /** {@code previous} is the connection's last such statement, if it has not borrowed since. */
  DeferredStatement(
      LazyConnection connection,
      QueuedStatement owner,
      SqlFunction<Connection, Statement> opener,
      @Nullable DeferredStatement previous) {
    this.connection = connection;
    this.owner = owner;
    this.opener = opener;
    this.previous = firstUnclosed(previous);
  }

  static DeferredStatement create(
      LazyConnection connection,
      QueuedStatement owner,
      SqlFunction<Connection, Statement> opener,
      @Nullable DeferredStatement previous) {
    return notGenerated();
  }

  private static @Nullable DeferredStatement firstUnclosed(@Nullable DeferredStatement from) {
    DeferredStatement each = from;
    while (each != null && each.owner.wasClosed()) {
      each = each.previous;
    }
    return each;
  }

  /** Whether this statement or an earlier one is open. */
  boolean anyUnclosed() {
    return firstUnclosed(this) != null;
  }

  /**
   * Has the driver make this statement and the earlier ones, before anything changes what their
   * names mean. Their owners may be in use on other threads, so each takes its own over later.
   */
  void prepareAllOn(Connection real) {
    for (DeferredStatement each = this; each != null; ) {
      if (!each.opening && !each.owner.wasClosed()) {
        try {
          each.early = new Early(real, each.opener.apply(real));
        } catch (SQLException | RuntimeException e) {
          each.early = null; // Its owner gets the error when it tries for itself.
        }
      }
      DeferredStatement next = each.previous;
      each.previous = null;
      each = next;
    }
  }

  /**
   * Borrows if need be. If a recorded call fails the rest are still made, as they would have been.
   */
  Statement open() throws SQLException {
    owner.checkOpen();
    opening = true;
    Connection borrowed = connection.real();
    Early made = early;
    Statement real = made != null && made.on == borrowed ? made.statement : opener.apply(borrowed);
    owner.adopt(real);
    Exception first = null;
    for (int i = 0; i < stepCount; i++) {
      try {
        steps[i].applyTo(real);
      } catch (SQLException | RuntimeException e) {
        first = first == null ? e : first;
      }
    }
    if (first instanceof SQLException failure) {
      throw failure;
    } else if (first instanceof RuntimeException failure) {
      throw failure;
    }
    return real;
  }

  /** Called when the owner is closed without having been opened. */
  void discard() throws SQLException {
    Early made = early;
    if (made != null) {
      made.statement.close();
    }
  }

  @Override
  final CallableStatement delegate() {
    if (recorder == null) {
      recorder =
          RecordedCall.proxy(CallableStatement.class, new CallRecorder(this, connection, owner));
    }
    return recorder;
  }

  @Override
  final @Nullable Object inward(@Nullable Object value) {
    return value; // An array stays deferred too.
  }

  /** Puts a call off, unless the connection has borrowed meanwhile. */
  final void later(Step step) throws SQLException {
    owner.checkOpen();
    if (connection.borrowed() == null) {
      steps = stepCount < steps.length ? steps : Arrays.copyOf(steps, 2 * stepCount);
      steps[stepCount++] = step;
    } else {
      step.applyTo(open());
    }
  }

  private void bind(int index, Step step) throws SQLException {
    if (index > 0) {
      later(step);
    } else {
      step.applyTo(open()); // So that the driver's error is on time.
    }
  }

  @Override
  public void setInt(int index, int value) throws SQLException {
    bind(index, real -> ((PreparedStatement) real).setInt(index, value));
  }

  @Override
  public void setLong(int index, long value) throws SQLException {
    bind(index, real -> ((PreparedStatement) real).setLong(index, value));
  }

  @Override
  public void setDouble(int index, double value) throws SQLException {
    bind(index, real -> ((PreparedStatement) real).setDouble(index, value));
  }

  @Override
  public void setBoolean(int index, boolean value) throws SQLException {
    bind(index, real -> ((PreparedStatement) real).setBoolean(index, value));
  }

  @Override
  public void setString(int index, @Nullable String value) throws SQLException {
    bind(index, real -> ((PreparedStatement) real).setString(index, value));
  }

  @Override
  public void setBigDecimal(int index, @Nullable BigDecimal value) throws SQLException {
    bind(index, real -> ((PreparedStatement) real).setBigDecimal(index, value));
  }

  @Override
  public void addBatch() throws SQLException {
    later(real -> ((PreparedStatement) real).addBatch());
  }
}
