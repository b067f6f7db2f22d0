package io.sluice.internal.dialect;

import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.Shape;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.OptionalDouble;

/**
 * H2. Its memory limits are database-wide and it has no parallel queries, so it gets no overrides.
 */
final class H2Dialect implements Dialect {
  /** Planning folds a deterministic function, and calls a table function for its columns. */
  private static final InternalQuery RUN_BY_EXPLAIN =
      InternalQuery.of(
          "SELECT ROUTINE_NAME FROM INFORMATION_SCHEMA.ROUTINES"
              + " WHERE IS_DETERMINISTIC = 'YES' OR DATA_TYPE = 'ROW'");

  /** Only an admin sees the other users. */
  private static final InternalQuery ROLES =
      InternalQuery.of(
          """
          SELECT * FROM (SELECT USER_NAME || '@user' FROM INFORMATION_SCHEMA.USERS
            UNION ALL SELECT ROLE_NAME || '@role' FROM INFORMATION_SCHEMA.ROLES)
          WHERE (SELECT IS_ADMIN FROM INFORMATION_SCHEMA.USERS WHERE UPPER(USER_NAME) = UPPER(CURRENT_USER))""");

  private final DriverCall lazy =
      new DriverCall("org.h2.jdbc.JdbcResultSet", "getResult()", "isLazy()");

  @Override
  public Lexicon lexicon() {
    return Lexicon.H2;
  }

  @Override
  public boolean streams(Statement statement, ResultSet rows, boolean autoCommit)
      throws SQLException {
    return lazy.on(rows) instanceof Boolean isLazy && isLazy;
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
  public boolean sharesQueryTimeout() {
    return true;
  }

  @Override
  public boolean canEstimate() {
    return true;
  }

  @Override
  public OptionalDouble estimate(ExplainRequest question) throws SQLException {
    Connection own = question.own();
    if (question.isOwnFree() && keepsNoSnapshot(own)) {
      return ask(question, DriverCall.unpooled(own));
    }
    String schema = own.getSchema();
    return SideConnection.ask(question, side -> askAside(question, side, schema));
  }

  @Override
  public Roles roles(Connection real, boolean inTransaction) throws SQLException {
    return keepsNoSnapshot(real) ? new Roles(ROLES.run(DriverCall.unpooled(real))) : Roles.UNKNOWN;
  }

  /** Above READ COMMITTED, any statement may fix the snapshot of its transaction. */
  private static boolean keepsNoSnapshot(Connection own) throws SQLException {
    return own.getAutoCommit()
        || own.getTransactionIsolation() <= Connection.TRANSACTION_READ_COMMITTED;
  }

  private static OptionalDouble askAside(ExplainRequest question, Connection side, String schema)
      throws SQLException {
    String before = side.getSchema();
    // Setting a schema, even the same one, empties the connection's cache of parsed statements.
    boolean moves = !schema.equals(before);
    try {
      if (moves) {
        side.setSchema(schema);
      }
    } catch (SQLException noSuchSchema) {
      return OptionalDouble.empty();
    }
    OptionalDouble cost = ask(question, side);
    if (moves) {
      side.setSchema(before);
    }
    if (!side.getAutoCommit()) {
      side.rollback();
    }
    return cost;
  }

  private static boolean runsUsersFunction(ExplainRequest question, Connection connection)
      throws SQLException {
    Shape shape = Shape.of(question.sql(), Lexicon.H2);
    if (!shape.sessionUse().leavesState()) {
      return false;
    }
    Names names = new Names(shape);
    return !names.calls().isEmpty()
        && RUN_BY_EXPLAIN.run(connection).stream().anyMatch(names::includeCallOf);
  }

  private static OptionalDouble ask(ExplainRequest question, Connection connection)
      throws SQLException {
    try {
      if (runsUsersFunction(question, connection)) {
        return OptionalDouble.empty();
      }
      return H2Plan.cost(
          InternalQuery.explain("EXPLAIN", question).run(connection).get(0), connection);
    } catch (SQLException | RuntimeException e) {
      if (connection.isClosed()) {
        throw e;
      }
      return OptionalDouble.empty();
    }
  }
}
