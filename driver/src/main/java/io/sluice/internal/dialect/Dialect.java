package io.sluice.internal.dialect;

import io.sluice.internal.sql.Lexicon;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * All that differs between databases. The defaults are what Sluice does on a database that it does
 * not know. Every JDBC object given to a dialect is the driver's, or a pool's proxy of it.
 */
public interface Dialect {
  /** The value of the {@code dialect} setting that picks this one. */
  String name();

  Lexicon lexicon();

  /** Whether the database is still working on {@code rows} now that {@code execute} returned. */
  default boolean streams(Statement statement, ResultSet rows, boolean autoCommit)
      throws SQLException {
    return statement.getFetchSize() != 0;
  }

  /** Stops the database's work on a stream, while another thread is inside its {@code next()}. */
  default void cancelStream(Connection connection, Statement statement) throws SQLException {
    statement.cancel();
  }
}
