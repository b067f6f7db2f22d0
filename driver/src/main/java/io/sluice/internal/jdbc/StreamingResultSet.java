package io.sluice.internal.jdbc;

import io.sluice.internal.execution.Execution;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A result that the database is still producing, and that holds its statement's slot meanwhile. */
public abstract class StreamingResultSet extends SluiceResultSet implements ResultSet {
  private final Execution stream;

  StreamingResultSet(
      SluiceConnection connection, Statement statement, ResultSet delegate, Execution stream) {
    super(connection, statement, delegate);
    this.stream = stream;
  }

  static StreamingResultSet create(
      SluiceConnection connection, Statement statement, ResultSet delegate, Execution stream) {
    return notGenerated();
  }

  @Override
  public boolean next() throws SQLException {
    return stream.next();
  }

  @Override
  public void close() throws SQLException {
    try {
      stream.discardIfStopped();
      super.close();
    } finally {
      stream.endStream();
    }
  }
}
