package io.sluice.internal.jdbc;

import io.sluice.internal.execution.PinReason;
import io.sluice.internal.execution.TransactionTimer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A result that holds no slot. It is wrapped so that no raw statement comes out of it. */
public abstract class SluiceResultSet extends Delegating implements ResultSet {
  private final SluiceConnection connection;
  private final ResultSet delegate;

  /** Null unless it is part of a transaction, in which each call is activity. */
  private final @Nullable TransactionTimer timer;

  private @Nullable Statement statement;
  private @Nullable Runnable onClose;
  private @Nullable Cursors cursors;

  SluiceResultSet(SluiceConnection connection, @Nullable Statement statement, ResultSet delegate) {
    this.connection = connection;
    this.statement = statement;
    this.delegate = delegate;
    this.timer = connection.session.inTransaction() ? connection.session.timer() : null;
  }

  /** {@code statement} is null if the driver made one of its own for the result. */
  static SluiceResultSet create(
      SluiceConnection connection, @Nullable Statement statement, ResultSet delegate) {
    return notGenerated();
  }

  @Override
  final ResultSet delegate() {
    if (timer != null) {
      timer.active();
    }
    return delegate;
  }

  @Override
  final Pinning pinning() {
    return connection.pinning();
  }

  /** Runs at the first close. */
  final void onClose(Runnable action) {
    onClose = action;
  }

  @Override
  final @Nullable Object outward(@Nullable Object value) {
    // Testing for a class is much quicker than failing a test for an interface.
    if (value instanceof String || value instanceof Number) {
      return value;
    }
    pinning().handedOut(value);
    if (!(value instanceof ResultSet rows)) {
      return value;
    }
    if (cursors == null) {
      cursors = new Cursors(connection);
    }
    return cursors.wrap(rows, null);
  }

  @Override
  public boolean next() throws SQLException {
    if (timer != null) {
      timer.used();
    }
    return delegate.next();
  }

  @Override
  public @Nullable Statement getStatement() throws SQLException {
    Statement real = delegate.getStatement();
    if (real != null && statement == null) {
      SluiceStatement wrapper = SluiceStatement.create(connection);
      wrapper.adopt(real);
      statement = wrapper;
    }
    return real == null ? null : statement;
  }

  @Override
  public void close() throws SQLException {
    delegate.close();
    Runnable action = onClose;
    if (action != null) {
      onClose = null;
      action.run();
    }
  }

  // These three write with no statement, and a trigger may leave anything in the session.

  @Override
  public void insertRow() throws SQLException {
    pinning().pin(PinReason.SQL);
    delegate().insertRow();
  }

  @Override
  public void updateRow() throws SQLException {
    pinning().pin(PinReason.SQL);
    delegate().updateRow();
  }

  @Override
  public void deleteRow() throws SQLException {
    pinning().pin(PinReason.SQL);
    delegate().deleteRow();
  }

  @Override
  public String toString() {
    return delegate.toString();
  }
}
