package io.sluice.internal.jdbc;

import io.sluice.internal.routing.Profile;
import io.sluice.internal.sql.Read;
import io.sluice.internal.sql.Trait;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** After one of Sluice's own statements, results come from {@link Answers} and not the driver. */
public abstract class AnsweringStatement extends QueuedStatement implements Statement {
  /** Not volatile, since a thread that cancels has learnt that the statement runs. */
  private @Nullable Answers answers;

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
  final Answers newAnswers(Statement face) throws SQLException {
    checkOpen();
    forgetAnswers();
    closeResults();
    Answers fresh = new Answers(connection, face, getMaxRows(), closeOnCompletion);
    answers = fresh;
    return fresh;
  }

  final void forgetAnswers() throws SQLException {
    Answers last = answers;
    if (last != null) {
      answers = null;
      last.close();
    }
  }

  private Answers checked(Answers current) throws SQLException {
    checkOpen();
    return current;
  }

  @Override
  public @Nullable ResultSet getResultSet() throws SQLException {
    return answers == null ? super.getResultSet() : checked(answers).rows();
  }

  @Override
  public int getUpdateCount() throws SQLException {
    return answers == null ? delegate().getUpdateCount() : (int) checked(answers).count();
  }

  @Override
  public long getLargeUpdateCount() throws SQLException {
    return answers == null ? delegate().getLargeUpdateCount() : checked(answers).count();
  }

  @Override
  public boolean getMoreResults() throws SQLException {
    return answers == null ? super.getMoreResults() : checked(answers).next(CLOSE_CURRENT_RESULT);
  }

  @Override
  public boolean getMoreResults(int current) throws SQLException {
    return answers == null ? super.getMoreResults(current) : checked(answers).next(current);
  }

  @Override
  public @Nullable ResultSet getGeneratedKeys() throws SQLException {
    return answers == null ? super.getGeneratedKeys() : checked(answers).generatedKeys();
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    return answers == null ? super.getWarnings() : checked(answers).warnings();
  }

  @Override
  public void clearWarnings() throws SQLException {
    super.clearWarnings();
    if (answers != null) {
      answers.clearWarnings();
    }
  }

  @Override
  public void closeOnCompletion() throws SQLException {
    delegate().closeOnCompletion();
    closeOnCompletion = true;
  }

  @Override
  public void cancel() throws SQLException {
    Answers current = answers;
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
