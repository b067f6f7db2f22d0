package io.sluice.internal.jdbc;

import io.sluice.internal.routing.Profile;
import io.sluice.internal.sql.Read;
import io.sluice.internal.sql.Trait;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * After one of Sluice's own statements, results come from {@link AdminResults} and not the driver.
 */
public abstract class AnsweringStatement extends QueuedStatement implements Statement {
  private volatile @Nullable AdminResults answers;

  private boolean closeOnCompletion;

  AnsweringStatement(SluiceConnection connection) {
    super(connection);
  }

  final boolean mayBeOwn(Read<Profile> sql) {
    return sql.shape().shape().has(Trait.MAY_BE_OWN) && answersOwn();
  }

  final boolean answersOwn() {
    return session.engine().router().settings().adminSql() && !session.passesThrough();
  }

  /** Starts an execution, whose results name {@code face} as their statement. */
  final AdminResults newAnswers(Statement face) throws SQLException {
    checkOpen();
    forgetAnswers();
    closeResults();
    AdminResults fresh = new AdminResults(connection, face, getMaxRows(), closeOnCompletion);
    answers = fresh;
    return fresh;
  }

  final void forgetAnswers() throws SQLException {
    AdminResults last = answers;
    if (last != null) {
      answers = null;
      last.close();
    }
  }

  /** Null if the last execution was the driver's. */
  private @Nullable AdminResults answers() throws SQLException {
    AdminResults own = answers;
    if (own != null) {
      checkOpen();
    }
    return own;
  }

  @Override
  public @Nullable ResultSet getResultSet() throws SQLException {
    AdminResults own = answers();
    return own == null ? super.getResultSet() : own.rows();
  }

  @Override
  public int getUpdateCount() throws SQLException {
    AdminResults own = answers();
    return own == null ? delegate().getUpdateCount() : (int) own.count();
  }

  @Override
  public long getLargeUpdateCount() throws SQLException {
    AdminResults own = answers();
    return own == null ? delegate().getLargeUpdateCount() : own.count();
  }

  @Override
  public boolean getMoreResults() throws SQLException {
    AdminResults own = answers();
    return own == null ? super.getMoreResults() : own.next(CLOSE_CURRENT_RESULT);
  }

  @Override
  public boolean getMoreResults(int current) throws SQLException {
    AdminResults own = answers();
    return own == null ? super.getMoreResults(current) : own.next(current);
  }

  @Override
  public @Nullable ResultSet getGeneratedKeys() throws SQLException {
    AdminResults own = answers();
    return own == null ? super.getGeneratedKeys() : own.generatedKeys();
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    AdminResults own = answers();
    return own == null ? super.getWarnings() : own.warnings();
  }

  @Override
  public void clearWarnings() throws SQLException {
    super.clearWarnings();
    AdminResults own = answers();
    if (own != null) {
      own.clearWarnings();
    }
  }

  @Override
  public void closeOnCompletion() throws SQLException {
    delegate().closeOnCompletion();
    closeOnCompletion = true;
  }

  @Override
  public void cancel() throws SQLException {
    AdminResults current = answers;
    if (current == null) {
      super.cancel();
    } else {
      current.cancel();
    }
  }

  @Override
  public void close() throws SQLException {
    try {
      forgetAnswers();
    } finally {
      super.close();
    }
  }
}
