package io.sluice.internal.connection;

import java.sql.Connection;
import java.sql.SQLException;

/** A connection that is no session's, for one question. Closing gives it back. */
public interface SpareConnection extends AutoCloseable {
  Connection connection();

  @Override
  void close() throws SQLException;
}
