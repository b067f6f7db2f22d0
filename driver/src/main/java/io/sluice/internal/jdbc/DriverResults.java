package io.sluice.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.execution.Execution;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import org.jspecify.annotations.Nullable;

/** The results of the driver's statement, each in its one wrapper. */
final class DriverResults implements Results {
  private final QueuedStatement owner;

  /** The wrapper of the current result. */
  private @Nullable SluiceResultSet rows;

  /** Whether Sluice took the current result from the driver, and the application has not yet. */
  private boolean rowsUnclaimed;

  /**
   * The latest execution, which holds its slot if its result streams. It is set before the
   * execution starts, so any thread that closes the statement can end the stream.
   */
  private @Nullable Execution execution;

  private @Nullable Cursors cursors;

  /** Sluice's own, which goes before the driver's. */
  private @Nullable String warning;

  DriverResults(QueuedStatement owner) {
    this.owner = owner;
  }

  /** Called before each execution. */
  void reset() {
    forgetRows();
    cursors = null;
    warning = null;
  }

  void executing(Execution started) {
    execution = started;
  }

  /** {@code streams} is whether the database is still producing the rows. */
  void take(ResultSet produced, boolean unclaimed, boolean streams) {
    rows =
        streams
            ? StreamingResultSet.create(
                owner.connection, owner, produced, requireNonNull(execution))
            : SluiceResultSet.create(owner.connection, owner, produced);
    rowsUnclaimed = unclaimed;
  }

  @Nullable ResultSet rows() {
    return rows;
  }

  void warn(String message) {
    warning = message;
  }

  /** Ends the results, as the driver would if it saw the next execution. */
  void close() throws SQLException {
    if (rows != null) {
      rows.close();
    }
    reset();
  }

  void forgetRows() {
    if (rows != null) {
      discardStoppedStream();
      endStream();
      rows = null;
      rowsUnclaimed = false;
    }
  }

  void discardStoppedStream() {
    if (execution != null) {
      execution.discardIfStopped();
    }
  }

  void endStream() {
    if (execution != null) {
      execution.endStream();
    }
  }

  Cursors cursors() {
    if (cursors == null) {
      cursors = new Cursors(owner.connection);
    }
    return cursors;
  }

  @Override
  public @Nullable ResultSet getResultSet() throws SQLException {
    // Some drivers give out a result only once.
    if (rowsUnclaimed && !owner.isClosed()) {
      rowsUnclaimed = false;
      return rows;
    }
    ResultSet current = owner.delegate().getResultSet();
    if (current != null && (rows == null || rows.delegate() != current)) {
      rows = SluiceResultSet.create(owner.connection, owner, current);
    }
    return current == null ? null : rows;
  }

  @Override
  public int getUpdateCount() throws SQLException {
    return owner.delegate().getUpdateCount();
  }

  @Override
  public long getLargeUpdateCount() throws SQLException {
    return owner.delegate().getLargeUpdateCount();
  }

  @Override
  public boolean getMoreResults() throws SQLException {
    return nextResult(() -> owner.delegate().getMoreResults());
  }

  @Override
  public boolean getMoreResults(int current) throws SQLException {
    return nextResult(() -> owner.delegate().getMoreResults(current));
  }

  private boolean nextResult(QueuedStatement.Call<Boolean> call) throws SQLException {
    owner.session.timer().inCall(true);
    try {
      return call.run();
    } finally {
      owner.session.timer().inCall(false);
      forgetRows();
    }
  }

  @Override
  public @Nullable ResultSet getGeneratedKeys() throws SQLException {
    ResultSet keys = owner.delegate().getGeneratedKeys();
    return keys == null ? null : cursors().wrap(keys, owner);
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    SQLWarning drivers = owner.delegate().getWarnings();
    if (warning == null) {
      return drivers;
    }
    SQLWarning own = new SQLWarning(warning, "01000");
    if (drivers != null) {
      own.setNextWarning(drivers);
    }
    return own;
  }

  @Override
  public void clearWarnings() throws SQLException {
    owner.delegate().clearWarnings();
    warning = null;
  }
}
