package io.sluice.internal.dialect;

import io.sluice.internal.dialect.Pgjdbc.State;
import io.sluice.internal.sql.Lexicon;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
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
  private static final String BLOCKS_ANYONE =
      "SELECT EXISTS (SELECT 1 FROM pg_catalog.pg_locks WHERE NOT granted"
          + " AND pg_catalog.pg_backend_pid() = ANY (pg_catalog.pg_blocking_pids(pid)))::text";

  private final Pgjdbc driver = new Pgjdbc();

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
  public OptionalDouble estimate(Question question) throws SQLException {
    Script explain = Script.explain("EXPLAIN (FORMAT JSON)", question);
    Connection own = question.own();
    if (driver.state(own) == State.OPEN && !question.inTransaction()) {
      // Above READ COMMITTED, any query would fix this transaction's snapshot. SHOW does not.
      List<String> shown = driver.run(own, "SHOW transaction_isolation;SHOW search_path;SHOW role");
      if (!shown.get(0).startsWith("read ")) {
        String imitate =
            ";SELECT pg_catalog.set_config('search_path', %s, true), pg_catalog.set_config('role', %s, true)"
                .formatted(literal(shown.get(1)), literal(shown.get(2)));
        return Side.ask(question, side -> cost(ask(side, GUARD + imitate, explain)));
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
  public Handover handOver(Connection real, long memoryBytes, int parallelism) throws SQLException {
    return PostgresHandover.begin(driver, real, memoryBytes, parallelism);
  }

  @Override
  public Blocking blocksAnyone(Connection real, boolean inTransaction) {
    try {
      if (driver.state(real) == State.OPEN && !inTransaction) {
        return Blocking.UNKNOWN;
      }
      List<String> answer = ask(real, GUARD, Script.of(BLOCKS_ANYONE));
      return answer.isEmpty()
          ? Blocking.UNKNOWN
          : answer.contains("true") ? Blocking.YES : Blocking.NO;
    } catch (SQLException broken) {
      return Blocking.UNKNOWN;
    }
  }

  /** Runs a query under a guard and undoes both. The answer is empty if the query cannot run. */
  private List<String> ask(Connection connection, String guard, Script query) throws SQLException {
    State before = driver.state(connection);
    if (before == State.FAILED || before == State.UNKNOWN) {
      return List.of();
    }
    boolean nested = before == State.OPEN;
    // With auto-commit off, the driver sends the BEGIN.
    String open =
        (nested ? "SAVEPOINT sluice_question;" : connection.getAutoCommit() ? "BEGIN;" : "")
            + guard;
    List<String> undo =
        nested
            ? List.of("ROLLBACK TO sluice_question", "RELEASE sluice_question")
            : List.of("ROLLBACK");
    List<String> answer = List.of();
    boolean opened = false;
    try {
      if (driver.parsesInTurn(connection)) {
        return driver.run(connection, query.between(open, String.join(";", undo)));
      }
      driver.run(connection, open);
      opened = true;
      answer = driver.run(connection, query);
    } catch (SQLException | RuntimeException e) {
      if (Pgjdbc.isLost(connection)) {
        throw e;
      }
    }
    // If the driver itself refused the script, none of it was sent.
    if (opened || driver.state(connection) != before) {
      for (String step : undo) {
        driver.run(connection, step);
      }
    }
    return answer;
  }

  /** A string constant that reads the same whatever {@code standard_conforming_strings} is. */
  static String literal(String text) {
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }
}
