package io.sluice.internal.jdbc;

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

  /** Holds the slot of the current result. Any thread may end it, by closing the statement. */
  private volatile @Nullable Execution stream;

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

  /** {@code stream} is null unless the database is still producing the rows. */
  void take(ResultSet produced, boolean unclaimed, @Nullable Execution stream) {
    rows =
        stream == null
            ? SluiceResultSet.create(owner.connection, owner, produced)
            : StreamingResultSet.create(owner.connection, owner, produced, stream);
    rowsUnclaimed = unclaimed;
    if (stream != null) {
      this.stream = stream;
      if (owner.wasClosed()) {
        stream.endStream(); // Whoever closed it saw no stream yet.
      }
    }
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
    Execution open = stream;
    if (open != null) {
      open.discardIfStopped();
    }
  }

  void endStream() {
    Execution open = stream;
    if (open != null) {
      stream = null;
      open.endStream();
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
    try {
      return owner.delegate().getMoreResults();
    } finally {
      forgetRows();
    }
  }

  @Override
  public boolean getMoreResults(int current) throws SQLException {
    try {
      return owner.delegate().getMoreResults(current);
    } finally {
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
