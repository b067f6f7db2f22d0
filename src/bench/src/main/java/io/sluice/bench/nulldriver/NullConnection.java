package io.sluice.bench.nulldriver;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A connection that is always valid and in auto-commit. */
abstract class NullConnection implements Connection {
  Runnable onExecute = () -> {};

  /** Keeps the JIT from removing the allocation of a statement, as a real driver would. */
  @Nullable NullStatement latest;

  private boolean closed;

  @Override
  public Statement createStatement() {
    return prepareStatement("");
  }

  @Override
  public PreparedStatement prepareStatement(String sql) {
    NullStatement statement = (NullStatement) Stubs.create(NullDriver.STATEMENT);
    statement.connection = this;
    statement.sql = sql;
    latest = statement;
    return statement;
  }

  @Override
  public DatabaseMetaData getMetaData() {
    return (DatabaseMetaData) Stubs.create(NullDriver.META_DATA);
  }

  @Override
  public boolean getAutoCommit() {
    return true;
  }

  @Override
  public int getTransactionIsolation() {
    return TRANSACTION_READ_COMMITTED;
  }

  @Override
  public boolean isValid(int timeout) {
    return !closed;
  }

  @Override
  public void close() {
    closed = true;
  }

  @Override
  public boolean isClosed() {
    return closed;
  }
}
