package io.sluice.internal.jdbc;

import io.sluice.internal.admin.AdminScript;
import io.sluice.internal.admin.Answer;
import io.sluice.internal.admin.Client;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.execution.Session;
import io.sluice.internal.execution.StatementHandle;
import io.sluice.internal.jdbc.QueuedStatement.Returns;
import io.sluice.internal.jdbc.SluiceConnection.Preparer;
import io.sluice.internal.jdbc.SluiceStatement.TextCall;
import io.sluice.internal.sql.Shape;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One execution of Sluice's own SQL. Whatever part of it the database must run goes through a
 * statement of its own, which has the options of the application's.
 */
final class AdminExecution implements Client {
  private final SluiceStatement owner;
  private final Returns returns;
  private final AdminResults results;
  private final Preparer preparer;
  private final Map<Object, RecordedCall> parameters;

  /** Null if the application prepared its text. */
  private final @Nullable TextCall plainCall;

  AdminExecution(SluiceStatement owner, Returns returns, TextCall call) throws SQLException {
    this.owner = owner;
    this.returns = returns;
    this.results = owner.newAdminResults(owner);
    this.preparer =
        (real, sql) ->
            real.prepareStatement(sql, owner.getResultSetType(), owner.getResultSetConcurrency());
    this.parameters = Map.of();
    this.plainCall = call;
  }

  AdminExecution(
      SluiceStatement owner,
      Returns returns,
      PreparedStatement outerStatement,
      Preparer preparer,
      Map<Object, RecordedCall> parameters)
      throws SQLException {
    this.owner = owner;
    this.returns = returns;
    this.results = owner.newAdminResults(outerStatement);
    this.preparer = preparer;
    this.parameters = parameters;
    this.plainCall = null;
  }

  /** Returns what the application's execute method does. */
  Object run(AdminScript script) throws SQLException {
    script.run(this);
    return result();
  }

  /** As {@link #run}, for a text that has turned out to be the database's. */
  Object pass(Text text) throws SQLException {
    send(text);
    deliver(Answer.SENT);
    return result();
  }

  private Object result() throws SQLException {
    return switch (returns) {
      case ROWS -> results.firstRows();
      case WHETHER_ROWS -> results.getMoreResults();
      case COUNT, COUNTS -> results.firstCount();
    };
  }

  @Override
  public Engine engine() {
    return owner.connection.engine();
  }

  @Override
  public Session session() {
    return owner.session;
  }

  @Override
  public boolean autoCommit() throws SQLException {
    return owner.connection.getAutoCommit();
  }

  @Override
  public void deliver(Answer answer) {
    results.add(answer);
  }

  @Override
  public void send(Text text) throws SQLException {
    TextCall call = plainCall;
    if (call != null && text.values().isEmpty()) {
      Statement plain =
          SluiceStatement.create(owner.connection)
              .open(
                  real ->
                      real.createStatement(
                          owner.getResultSetType(), owner.getResultSetConcurrency()));
      results.send(plain, () -> call.run(withOptions(plain), text.sql()));
      return;
    }
    SluicePreparedStatement prepared = SluicePreparedStatement.create(owner.connection, text.sql());
    prepared.routeAs(text.written());
    prepared.open(real -> preparer.prepare(real, text.sql()));
    results.send(
        prepared,
        () -> {
          bind(text, withOptions(prepared));
          return switch (returns) {
            case ROWS -> prepared.executeQuery();
            case WHETHER_ROWS -> prepared.execute();
            case COUNT, COUNTS -> prepared.executeUpdate();
          };
        });
  }

  @Override
  public double estimate(Text text, Shape shape, QueueSettings queue) throws SQLException {
    StatementHandle.Binder binder = plainCall == null ? explain -> bind(text, explain) : null;
    return owner.session.estimate(shape, new StatementHandle.Part(text.sql(), binder, 1), queue);
  }

  private <T extends Statement> T withOptions(T statement) throws SQLException {
    // A driver may refuse its own default, or send the server a command to set it.
    if (owner.getMaxRows() != 0) {
      statement.setMaxRows(owner.getMaxRows());
    }
    if (owner.getFetchSize() != statement.getFetchSize()) {
      statement.setFetchSize(owner.getFetchSize());
    }
    if (owner.timeoutSeconds() != 0) {
      statement.setQueryTimeout(owner.timeoutSeconds());
    }
    return statement;
  }

  private void bind(Text text, PreparedStatement statement) throws SQLException {
    int index = 0;
    for (Object value : text.values()) {
      statement.setObject(++index, value);
    }
    for (int given : text.parameters()) {
      RecordedCall call = parameters.get(given);
      index++;
      if (call != null) { // The driver reports one that is missing.
        call.at(index).replayOn(statement, owner.pinning());
      }
    }
  }
}
