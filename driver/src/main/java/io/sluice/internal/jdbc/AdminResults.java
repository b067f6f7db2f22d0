package io.sluice.internal.jdbc;

import io.sluice.internal.admin.Answer;
import io.sluice.internal.admin.Table;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The results of one execution of Sluice's own SQL, with those of what it sent to the database. */
final class AdminResults implements Results {
  /** A statement that ran a text on the database. */
  private static final class Sent {
    final Statement statement;

    /** What its execute method returned, until that has been the current result. */
    @Nullable Object first;

    /** How many entries still stand for its results. The last stands for all that are left. */
    int entries;

    Sent(Statement statement) {
      this.statement = statement;
    }
  }

  private record Entry(Answer answer, @Nullable Sent sent) {}

  private final SluiceConnection connection;
  private final Statement outerStatement;
  private final int maxRows;
  private final boolean closeOnCompletion;
  private final List<Sent> sent = new CopyOnWriteArrayList<>();
  private final Deque<Entry> pending = new ArrayDeque<>();
  private final List<ResultSet> open = new ArrayList<>();
  private @Nullable SQLWarning warnings;
  private @Nullable ResultSet rows;
  private long count = -1;
  private volatile boolean closed;

  AdminResults(
      SluiceConnection connection,
      Statement outerStatement,
      int maxRows,
      boolean closeOnCompletion) {
    this.connection = connection;
    this.outerStatement = outerStatement;
    this.maxRows = maxRows;
    this.closeOnCompletion = closeOnCompletion;
  }

  /** Makes a call on a statement, which is from now on cancelled and closed with these results. */
  void send(Statement statement, QueuedStatement.Call<Object> call) throws SQLException {
    Sent one = new Sent(statement);
    sent.add(one);
    one.first = call.run();
  }

  void add(Answer answer) {
    Sent from = answer.equals(Answer.SENT) ? sent.get(sent.size() - 1) : null;
    if (from != null) {
      from.entries++;
    }
    pending.add(new Entry(answer, from));
    if (answer.warning() != null) {
      SQLWarning warning = new SQLWarning(answer.warning(), "01000");
      if (warnings == null) {
        warnings = warning;
      } else {
        warnings.setNextWarning(warning);
      }
    }
  }

  /** Moves to the first result that has rows. */
  ResultSet firstRows() throws SQLException {
    while (rows == null && !pending.isEmpty()) {
      getMoreResults();
    }
    if (rows == null) {
      throw new SQLException("The statement ran, and returns no rows", "02000");
    }
    return rows;
  }

  /** Moves to the database's first result, or if it has none to the last one. */
  long firstCount() throws SQLException {
    boolean databases = false;
    while (!databases && rows == null && !pending.isEmpty()) {
      databases = pending.element().sent != null;
      getMoreResults();
    }
    if (rows != null) {
      throw new SQLException("The statement returns rows, where none were expected", "0100E");
    }
    return count;
  }

  @Override
  public boolean getMoreResults() throws SQLException {
    return getMoreResults(Statement.CLOSE_CURRENT_RESULT);
  }

  @Override
  public boolean getMoreResults(int current) throws SQLException {
    ResultSet last = rows;
    rows = null;
    count = -1;
    if (current == Statement.CLOSE_ALL_RESULTS) {
      closeRows();
    } else if (current == Statement.CLOSE_CURRENT_RESULT && last != null) {
      open.remove(last);
      last.close();
    }
    while (rows == null && count == -1 && !pending.isEmpty()) {
      Entry entry = pending.remove();
      if (entry.sent == null) {
        take(entry.answer);
      } else if (take(entry.sent, current) && entry.sent.entries == 1) {
        pending.addFirst(entry);
      } else {
        entry.sent.entries--;
      }
    }
    if (rows != null) {
      open.add(rows);
    }
    return rows != null;
  }

  private void take(Answer answer) {
    Table table = answer.rows();
    count = answer.count();
    rows = table == null ? null : TableResultSet.of(table, maxRows, outerStatement, this);
  }

  /** Returns false if the statement has no more results. */
  private boolean take(Sent from, int current) throws SQLException {
    Statement statement = from.statement;
    Object result = from.first;
    from.first = null;
    if (result == null) {
      result =
          current == Statement.CLOSE_CURRENT_RESULT
              ? statement.getMoreResults()
              : statement.getMoreResults(current);
    }
    if (result instanceof Boolean hasRows) {
      result = hasRows ? statement.getResultSet() : statement.getUpdateCount();
    }
    if (result instanceof ResultSet databases) {
      rows = SluiceResultSet.create(connection, outerStatement, databases);
    } else if (result instanceof Number changed) {
      count = changed.longValue();
    }
    return rows != null || count != -1;
  }

  @Override
  public @Nullable ResultSet getResultSet() {
    return rows;
  }

  @Override
  public int getUpdateCount() {
    return (int) count;
  }

  @Override
  public long getLargeUpdateCount() {
    return count;
  }

  @Override
  public ResultSet getGeneratedKeys() throws SQLException {
    return sent.isEmpty()
        ? TableResultSet.of(new Table(List.of(), List.of()), 0, outerStatement, this)
        : SluiceResultSet.create(
            connection, outerStatement, sent.get(0).statement.getGeneratedKeys());
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    return warnings != null || sent.isEmpty() ? warnings : sent.get(0).statement.getWarnings();
  }

  @Override
  public void clearWarnings() throws SQLException {
    warnings = null;
    for (Sent each : sent) {
      each.statement.clearWarnings();
    }
  }

  void cancel() throws SQLException {
    for (Sent each : sent) {
      each.statement.cancel();
    }
  }

  /** Told when one of Sluice's own results is closed. */
  void completed(ResultSet result) throws SQLException {
    if (open.remove(result) && closeOnCompletion && open.isEmpty() && pending.isEmpty()) {
      outerStatement.close();
    }
  }

  boolean isClosed() {
    return closed || connection.session.isClosed();
  }

  void close() throws SQLException {
    closed = true;
    for (Sent each : sent) {
      each.statement.close();
    }
  }

  private void closeRows() throws SQLException {
    while (!open.isEmpty()) {
      open.remove(open.size() - 1).close();
    }
  }
}
