package io.sluice.internal.dialect;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.Statement;

/** Runs a query for a yes or a no, and leaves the connection as it was. */
public final class YesOrNo {
  private static final int TIMEOUT_SECONDS = 1;

  private interface Undo extends AutoCloseable {
    @Override
    void close() throws SQLException;
  }

  private YesOrNo() {}

  /**
   * Whether the first cell is true or above 0. NULL or no row is a no. The query runs in a
   * read-only transaction of its own, since some drivers ignore that flag under auto-commit.
   *
   * @param idle a connection with no transaction
   */
  public static boolean ask(Connection idle, String query) throws SQLException {
    try (Undo unusedReadOnly = readOnly(idle);
        Undo unusedTransaction = transaction(idle);
        Statement statement = idle.createStatement();
        Undo unusedTimeout = timeout(statement);
        ResultSet rows = statement.executeQuery(query)) {
      Object answer = rows.next() ? rows.getObject(1) : null;
      if (answer == null || answer instanceof Boolean) {
        return Boolean.TRUE.equals(answer);
      } else if (answer instanceof Number number) {
        return number.doubleValue() > 0;
      }
      throw new SQLDataException(
          "The query must give a boolean or a number, and gave "
              + rows.getMetaData().getColumnTypeName(1),
          "22023");
    }
  }

  /** SQLite and DuckDB take the flag only as they connect. */
  private static Undo readOnly(Connection connection) throws SQLException {
    boolean set =
        OptionalCall.orElse(
            connection,
            () -> {
              boolean writable = !connection.isReadOnly();
              connection.setReadOnly(true);
              return writable;
            },
            false);
    return set ? () -> connection.setReadOnly(false) : () -> {};
  }

  private static Undo transaction(Connection connection) throws SQLException {
    boolean autoCommit = connection.getAutoCommit();
    connection.setAutoCommit(false);
    return () -> {
      connection.rollback();
      connection.setAutoCommit(autoCommit);
    };
  }

  /** H2's timeout is that of the whole connection. */
  private static Undo timeout(Statement statement) throws SQLException {
    int before = statement.getQueryTimeout();
    statement.setQueryTimeout(TIMEOUT_SECONDS);
    return () -> statement.setQueryTimeout(before);
  }
}
