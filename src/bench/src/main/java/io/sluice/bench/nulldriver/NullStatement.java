package io.sluice.bench.nulldriver;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import org.jspecify.annotations.Nullable;

/** A plain or prepared statement. It stores what it is given, so that no call is dead code. */
@SuppressWarnings("NullAway.Init") // NullConnection sets the fields.
abstract class NullStatement implements PreparedStatement {
  NullConnection connection;
  String sql;
  long number;
  @Nullable String text;
  private @Nullable NullRows rows;
  private int batched;
  private boolean closed;

  @Override
  public void setLong(int index, long value) {
    number = value;
  }

  @Override
  public void setString(int index, String value) {
    text = value;
  }

  @Override
  public ResultSet executeQuery() {
    return executeQuery(sql);
  }

  @Override
  public ResultSet executeQuery(String query) {
    receive(query);
    NullRows result = (NullRows) Stubs.create(NullDriver.ROWS);
    result.count = query.equals(NullDriver.SCAN) ? NullDriver.SCAN_ROWS : 1;
    rows = result;
    return result;
  }

  @Override
  public int executeUpdate(String update) {
    receive(update);
    return 1;
  }

  @Override
  public void addBatch() {
    batched++;
  }

  @Override
  public void clearBatch() {
    batched = 0;
  }

  @Override
  public int[] executeBatch() {
    receive(sql);
    int[] counts = new int[batched];
    batched = 0;
    return counts;
  }

  @Override
  public @Nullable ResultSet getResultSet() {
    return rows;
  }

  @Override
  public int getUpdateCount() {
    return -1;
  }

  @Override
  public Connection getConnection() {
    return connection;
  }

  @Override
  public void close() {
    closed = true;
  }

  @Override
  public boolean isClosed() {
    return closed;
  }

  private void receive(String statement) {
    sql = statement;
    connection.onExecute.run();
  }
}
