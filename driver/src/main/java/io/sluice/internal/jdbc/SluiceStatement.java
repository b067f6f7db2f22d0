package io.sluice.internal.jdbc;

import io.sluice.internal.admin.AdminScript;
import io.sluice.internal.execution.StatementHandle.Part;
import io.sluice.internal.jdbc.QueuedStatement.Returns;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.Literals;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.Trait;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The methods of {@link Statement} that run SQL, and those that read what came of it. */
public abstract class SluiceStatement extends QueuedStatement implements Statement {
  /** One of the execute methods that take a text. */
  interface TextCall {
    Object run(Statement on, String sql) throws SQLException;
  }

  /** The text of the last plain execution. */
  private String text = "";

  private @Nullable PlainBatch texts;

  /** Null unless the last execution was of Sluice's own SQL. */
  private volatile @Nullable AdminResults adminResults;

  SluiceStatement(SluiceConnection connection) {
    super(connection);
  }

  static SluiceStatement create(SluiceConnection connection) {
    return notGenerated();
  }

  @Override
  public ResultSet executeQuery(String sql) throws SQLException {
    return (ResultSet) send(sql, Returns.ROWS, (on, sent) -> on.executeQuery(sent));
  }

  @Override
  public boolean execute(String sql) throws SQLException {
    return (Boolean) send(sql, Returns.WHETHER_ROWS, (on, sent) -> on.execute(sent));
  }

  @Override
  public boolean execute(String sql, int keys) throws SQLException {
    return (Boolean) send(sql, Returns.WHETHER_ROWS, (on, sent) -> on.execute(sent, keys));
  }

  @Override
  public boolean execute(String sql, int[] columns) throws SQLException {
    return (Boolean) send(sql, Returns.WHETHER_ROWS, (on, sent) -> on.execute(sent, columns));
  }

  @Override
  public boolean execute(String sql, String[] columns) throws SQLException {
    return (Boolean) send(sql, Returns.WHETHER_ROWS, (on, sent) -> on.execute(sent, columns));
  }

  @Override
  public int executeUpdate(String sql) throws SQLException {
    return count(sql, (on, sent) -> on.executeUpdate(sent)).intValue();
  }

  @Override
  public int executeUpdate(String sql, int keys) throws SQLException {
    return count(sql, (on, sent) -> on.executeUpdate(sent, keys)).intValue();
  }

  @Override
  public int executeUpdate(String sql, int[] columns) throws SQLException {
    return count(sql, (on, sent) -> on.executeUpdate(sent, columns)).intValue();
  }

  @Override
  public int executeUpdate(String sql, String[] columns) throws SQLException {
    return count(sql, (on, sent) -> on.executeUpdate(sent, columns)).intValue();
  }

  @Override
  public long executeLargeUpdate(String sql) throws SQLException {
    return count(sql, (on, sent) -> on.executeLargeUpdate(sent)).longValue();
  }

  @Override
  public long executeLargeUpdate(String sql, int keys) throws SQLException {
    return count(sql, (on, sent) -> on.executeLargeUpdate(sent, keys)).longValue();
  }

  @Override
  public long executeLargeUpdate(String sql, int[] columns) throws SQLException {
    return count(sql, (on, sent) -> on.executeLargeUpdate(sent, columns)).longValue();
  }

  @Override
  public long executeLargeUpdate(String sql, String[] columns) throws SQLException {
    return count(sql, (on, sent) -> on.executeLargeUpdate(sent, columns)).longValue();
  }

  @Override
  public void addBatch(String sql) throws SQLException {
    delegate().addBatch(sql);
    if (texts == null) {
      texts = new PlainBatch(session.asksCosts());
    }
    texts.add(sql == null ? "" : sql, session.shapes());
    addedToBatch("addBatch(String)", sql);
  }

  @Override
  public void clearBatch() throws SQLException {
    delegate().clearBatch();
    batchEnded();
  }

  @Override
  public int[] executeBatch() throws SQLException {
    return batch(() -> delegate().executeBatch());
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    return batch(() -> delegate().executeLargeBatch());
  }

  @Override
  public @Nullable ResultSet getResultSet() throws SQLException {
    return results().getResultSet();
  }

  @Override
  public int getUpdateCount() throws SQLException {
    return results().getUpdateCount();
  }

  @Override
  public long getLargeUpdateCount() throws SQLException {
    return results().getLargeUpdateCount();
  }

  @Override
  public boolean getMoreResults() throws SQLException {
    return results().getMoreResults();
  }

  @Override
  public boolean getMoreResults(int current) throws SQLException {
    return results().getMoreResults(current);
  }

  @Override
  public @Nullable ResultSet getGeneratedKeys() throws SQLException {
    return results().getGeneratedKeys();
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    return results().getWarnings();
  }

  @Override
  public void clearWarnings() throws SQLException {
    results().clearWarnings();
  }

  @Override
  public void cancel() throws SQLException {
    AdminResults own = adminResults;
    if (own == null) {
      super.cancel();
    } else {
      own.cancel();
    }
  }

  @Override
  public void close() throws SQLException {
    try {
      forgetAdminResults();
    } finally {
      super.close();
    }
  }

  private Results results() throws SQLException {
    AdminResults own = adminResults;
    if (own == null) {
      return driverResults;
    }
    checkOpen();
    return own;
  }

  final boolean mayBeAdmin(ParsedSql<ShapeStats> sql) {
    return sql.stats().shape().has(Trait.MAY_BE_ADMIN) && answersAdminSql();
  }

  final boolean answersAdminSql() {
    return session.router().settings().adminSql() && !session.passesThrough();
  }

  /**
   * Starts an execution of Sluice's own SQL, whose results name {@code outerStatement} as their
   * statement.
   */
  final AdminResults newAdminResults(Statement outerStatement) throws SQLException {
    checkOpen();
    forgetAdminResults();
    driverResults.close();
    AdminResults fresh =
        new AdminResults(connection, outerStatement, getMaxRows(), closesOnCompletion());
    adminResults = fresh;
    return fresh;
  }

  final void forgetAdminResults() throws SQLException {
    AdminResults last = adminResults;
    if (last != null) {
      adminResults = null;
      last.close();
    }
  }

  @Override
  public @Nullable List<Part> parts(boolean batch) {
    return batch && texts != null ? texts.parts() : List.of(new Part(text, null, 1));
  }

  @Override
  public List<? extends @Nullable Object> values(boolean batch) {
    return batch ? List.of() : Literals.of(text, session.dialect().lexicon());
  }

  @Override
  List<String> roleTexts(boolean batch) {
    return batch && texts != null ? texts.aboutRoles() : List.of(text);
  }

  /** What the batch would run, or null if it is empty. */
  @Nullable ParsedSql<ShapeStats> readBatch() {
    return texts == null ? null : texts.read(session.shapes());
  }

  @Override
  void batchEnded() {
    super.batchEnded();
    texts = null;
  }

  /** Whether the execution is of text that was given to a method of {@link Statement}. */
  final boolean runsText(boolean batch) {
    return batch ? texts != null : !text.isEmpty();
  }

  /** Notes that the execution is of the prepared text. */
  final ParsedSql<ShapeStats> prepared(ParsedSql<ShapeStats> sql) {
    text = "";
    return sql;
  }

  private Number count(String sql, TextCall call) throws SQLException {
    return (Number) send(sql, Returns.COUNT, call);
  }

  private Object send(String sql, Returns returns, TextCall call) throws SQLException {
    text = sql == null ? "" : sql;
    ParsedSql<ShapeStats> read = session.shapes().plain(text);
    if (mayBeAdmin(read) && type() == Statement.class) {
      AdminScript script = AdminScript.parse(text, session, null);
      if (script != null) {
        return new AdminExecution(this, returns, call).run(script);
      }
    }
    forgetAdminResults();
    return returns == Returns.ROWS
        ? query(read, () -> (ResultSet) call.run(delegate(), sql))
        : run(read, returns, () -> call.run(delegate(), sql));
  }

  private void refuseAdminSql(PlainBatch batch) throws SQLException {
    for (String sql : batch.withAdminKeywords()) {
      if (AdminScript.isAdmin(sql, session)) {
        delegate().clearBatch();
        throw AdminPreparedStatement.notInBatch();
      }
    }
  }

  private <T> T batch(Call<T> call) throws SQLException {
    try {
      forgetAdminResults();
      ParsedSql<ShapeStats> sql = readBatch();
      if (sql != null && texts != null && mayBeAdmin(sql)) {
        refuseAdminSql(texts);
      }
      if (sql == null) {
        driverResults.forgetRows(); // Even an empty batch ends them.
        return call.run();
      }
      return run(sql, Returns.COUNTS, call);
    } catch (SQLException e) {
      // Drivers empty a batch that fails. Were a refused one kept, a retry would add its rows
      // twice.
      if (!reachedDriver()) {
        try {
          delegate().clearBatch();
        } catch (SQLException unclear) {
          e.addSuppressed(unclear);
        }
      }
      throw e;
    } finally {
      batchEnded();
    }
  }
}
