package io.sluice.internal.dialect;

import io.sluice.internal.dialect.Pgjdbc.State;
import io.sluice.internal.sql.Lexicon;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.Statement;
import java.util.List;
import java.util.OptionalDouble;

/**
 * PostgreSQL. A question is asked on the caller's own connection, which alone has its settings and
 * temporary tables, inside a read-only transaction or savepoint that is then rolled back.
 */
final class PostgresDialect implements Dialect {
  private static final String GUARD =
      "SET LOCAL transaction_read_only = on; SET LOCAL statement_timeout = 1000";
  private static final String TOTAL_COST = "\"Total Cost\": ";
  private static final String SAVEPOINT = "SAVEPOINT sluice_question";
  private static final List<String> BACK_TO_SAVEPOINT =
      List.of("ROLLBACK TO sluice_question", "RELEASE sluice_question");
  private static final String SHOW_SESSION =
      "SHOW transaction_isolation;SHOW search_path;SHOW role";
  private static final String SHOW_GUARD = "SHOW transaction_read_only;SHOW statement_timeout";

  /** A deferrable transaction waits for serializable ones, and takes no lock to do so. */
  private static final String BLOCKS_ANYONE =
      """
      SELECT EXISTS (SELECT 1 FROM pg_catalog.pg_locks WHERE pg_catalog.pg_backend_pid() = ANY (CASE
        WHEN NOT granted THEN pg_catalog.pg_blocking_pids(pid)
        WHEN locktype = 'virtualxid'
          AND pg_catalog.current_setting('transaction_isolation') = 'serializable'
        THEN pg_catalog.pg_safe_snapshot_blocking_pids(pid) END))::text""";

  private static final String ROLES =
      "SELECT pg_catalog.concat(rolname, '@', oid) FROM pg_catalog.pg_roles";

  /** Whether the server takes a question inside a transaction, and undoes it. */
  private enum Savepoints {
    UNCHECKED,
    WORK,
    FAIL
  }

  private final Pgjdbc driver = new Pgjdbc();
  private final StalePlans stalePlans = new StalePlans(driver);
  private volatile Savepoints savepoints = Savepoints.UNCHECKED;

  @Override
  public Lexicon lexicon() {
    return Lexicon.POSTGRESQL;
  }

  @Override
  public boolean streams(Statement statement, ResultSet rows, boolean autoCommit)
      throws SQLException {
    return statement.getFetchSize() > 0 && driver.hasCursor(rows, autoCommit);
  }

  @Override
  public void cancelStream(Connection connection, Statement statement) throws SQLException {
    // Statement.cancel() does nothing once execute has returned.
    if (!driver.cancelQuery(connection)) {
      statement.cancel();
    }
  }

  @Override
  public boolean reportsTransaction(Connection real) throws SQLException {
    State state = driver.state(real);
    return state == State.OPEN || state == State.FAILED;
  }

  @Override
  public boolean copiesParameters() {
    return true;
  }

  @Override
  public boolean remembersPreviousStatement() {
    return false;
  }

  @Override
  public boolean canEstimate() {
    return true;
  }

  @Override
  public boolean needsCheck() {
    return savepoints == Savepoints.UNCHECKED;
  }

  /** Redshift has no savepoints, and CockroachDB's do not undo {@code transaction_read_only}. */
  @Override
  public void check(Connection idle) throws SQLException {
    State state = driver.state(idle);
    if (state == State.UNKNOWN) {
      savepoints = Savepoints.FAIL;
    } else if (state == State.IDLE) {
      String undo = String.join(";", BACK_TO_SAVEPOINT);
      String script =
          String.join(";", SHOW_GUARD, SAVEPOINT, GUARD, undo, SHOW_GUARD, SHOW_SESSION);
      try {
        List<String> shown = driver.run(idle, begin(idle) + script + ";ROLLBACK");
        boolean undone = shown.size() >= 4 && shown.subList(0, 2).equals(shown.subList(2, 4));
        savepoints = undone ? Savepoints.WORK : Savepoints.FAIL;
      } catch (SQLException e) {
        recover(idle, e, state, List.of("ROLLBACK"));
        // A cancel or a timeout says nothing of the server.
        savepoints = "57014".equals(e.getSQLState()) ? savepoints : Savepoints.FAIL;
      }
    }
  }

  @Override
  public OptionalDouble estimate(ExplainRequest question) throws SQLException {
    InternalQuery explain = InternalQuery.explain("EXPLAIN (FORMAT JSON)", question);
    Connection own = question.own();
    boolean open = question.isOwnFree() && driver.state(own) == State.OPEN;
    if (!question.isOwnFree() || (open && savepoints != Savepoints.WORK)) {
      return question.mayHaveOwnSettings()
          ? OptionalDouble.empty()
          : SideConnection.ask(question, side -> cost(ask(side, GUARD, explain)));
    }
    if (open && !question.inTransaction()) {
      // Above READ COMMITTED, any query would fix this transaction's snapshot. SHOW does not.
      List<String> shown = driver.run(own, SHOW_SESSION);
      if (!readsCommitted(shown)) {
        String imitate =
            ";SELECT pg_catalog.set_config('search_path', %s, true), pg_catalog.set_config('role', %s, true)"
                .formatted(literal(shown.get(1)), literal(shown.get(2)));
        return SideConnection.ask(question, side -> cost(ask(side, GUARD + imitate, explain)));
      }
    }
    return cost(ask(own, GUARD, explain));
  }

  private static OptionalDouble cost(List<String> answers) {
    // The first is the top node's. A name cannot imitate the key, because JSON escapes its quotes.
    String plan = answers.isEmpty() ? "" : answers.get(answers.size() - 1);
    int key = plan.indexOf(TOTAL_COST);
    return key < 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(
            Double.parseDouble(plan.substring(key + TOTAL_COST.length(), plan.indexOf(',', key))));
  }

  @Override
  public SessionOverrides applyOverrides(Connection real, long memoryBytes, int parallelism)
      throws SQLException {
    return savepoints == Savepoints.FAIL
        ? SessionOverrides.NONE
        : PostgresOverrides.begin(driver, stalePlans, real, memoryBytes, parallelism);
  }

  @Override
  public boolean hasPendingUndo() {
    return stalePlans.any();
  }

  @Override
  public void runPendingUndo(Connection real) throws SQLException {
    stalePlans.discard(real);
  }

  @Override
  public Blocking blocksAnyone(Connection real, boolean inTransaction) throws SQLException {
    if (driver.state(real) == State.OPEN && !inTransaction) {
      return Blocking.UNKNOWN;
    }
    List<String> answer = ask(real, GUARD, InternalQuery.of(BLOCKS_ANYONE));
    return answer.isEmpty()
        ? Blocking.UNKNOWN
        : answer.contains("true") ? Blocking.YES : Blocking.NO;
  }

  @Override
  public String lockedTableQuery() {
    return """
      SELECT true FROM pg_catalog.pg_locks l JOIN pg_catalog.pg_class c ON c.oid = l.relation
      WHERE l.mode = 'AccessExclusiveLock' AND c.relpersistence <> 't' AND l.database =
        (SELECT oid FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database())
      LIMIT 1""";
  }

  @Override
  public Roles roles(Connection real, boolean inTransaction) throws SQLException {
    boolean mayFixSnapshot =
        driver.state(real) == State.OPEN
            && !inTransaction
            && (savepoints != Savepoints.WORK || !readsCommitted(driver.run(real, SHOW_SESSION)));
    return mayFixSnapshot ? Roles.UNKNOWN : new Roles(ask(real, GUARD, InternalQuery.of(ROLES)));
  }

  private static boolean readsCommitted(List<String> shownSession) {
    return shownSession.get(0).startsWith("read ");
  }

  /**
   * Runs a query under a guard and undoes both. The answer is empty if the query cannot run.
   *
   * @throws SQLException only if the connection is now closed
   */
  private List<String> ask(Connection connection, String guard, InternalQuery query)
      throws SQLException {
    State before = driver.state(connection);
    boolean nested = before == State.OPEN;
    if (nested ? savepoints != Savepoints.WORK : before != State.IDLE) {
      return List.of();
    }
    String open = (nested ? SAVEPOINT + ";" : begin(connection)) + guard;
    List<String> undo = nested ? BACK_TO_SAVEPOINT : List.of("ROLLBACK");
    boolean opened = false;
    List<String> answer = List.of();
    try {
      if (driver.parsesInTurn(connection)) {
        return driver.run(connection, query.between(open, String.join(";", undo)));
      }
      driver.run(connection, open);
      opened = true;
      answer = driver.run(connection, query);
    } catch (SQLException | RuntimeException e) {
      if (!opened || Pgjdbc.isLost(connection)) {
        recover(connection, e, before, undo);
        return answer;
      }
    }
    undo(connection, undo);
    return answer;
  }

  /** With auto-commit off, the driver sends the BEGIN. */
  private static String begin(Connection idle) throws SQLException {
    return idle.getAutoCommit() ? "BEGIN;" : "";
  }

  private void recover(Connection connection, Exception failure, State before, List<String> undo)
      throws SQLException {
    if (Pgjdbc.isLost(connection)) {
      throw failure instanceof SQLException own ? own : new SQLException(failure);
    }
    // If the driver itself refused the script, none of it was sent.
    if (driver.state(connection) != before) {
      undo(connection, undo);
    }
  }

  /**
   * The driver's {@code commit} of an aborted transaction can return normally, so none may stay.
   */
  private void undo(Connection connection, List<String> steps) throws SQLException {
    try {
      for (String step : steps) {
        driver.run(connection, step);
      }
    } catch (SQLException e) {
      DriverCall.unpooled(connection).abort(Runnable::run);
      throw new SQLNonTransientConnectionException(
          "Sluice could not undo a question of its own, and closed the connection; its transaction is lost",
          "08006",
          e);
    }
  }

  /** A string constant that reads the same whatever {@code standard_conforming_strings} is. */
  static String literal(String text) {
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }
}
