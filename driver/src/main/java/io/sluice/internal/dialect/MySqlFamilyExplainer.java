package io.sluice.internal.dialect;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Asks MariaDB or MySQL for a cost.
 *
 * <p>An EXPLAIN can run stored functions, read rows and use up a {@code SET TRANSACTION}, so it
 * goes to a side connection. If there is none, or it has no answer, the caller's own connection is
 * asked where none of that can happen: a full pool must not turn every lookup into a statement that
 * is charged all of {@code max_cost}.
 */
abstract class MySqlFamilyExplainer {
  private static final String ROLLBACK = "ROLLBACK AND NO CHAIN NO RELEASE";
  private static final int SERVER_STATUS_IN_TRANS = 1;

  private final DriverCall mariaDbStatus =
      new DriverCall("org.mariadb.jdbc.Connection", "getContext()", "getServerStatus()");
  private final DriverCall mySqlInTransaction =
      new DriverCall(
          "com.mysql.cj.MysqlConnection",
          "getSession()",
          "getServerSession()",
          "inTransactionOnServer()");
  private final DriverCall mySqlSessionId =
      new DriverCall("com.mysql.cj.MysqlConnection", "getId()");

  /** Explains the statement, for at most a second. */
  abstract double cost(Connection connection, InternalQuery statement) throws SQLException;

  /** Whether {@link MySqlCatalog}'s queries fix a transaction's snapshot, as any table's would. */
  abstract boolean catalogTakesSnapshot();

  /** Asks for the cost of a query on a pool's connection, and lets no stored function write. */
  OptionalDouble askReadOnly(Connection side, MySqlText text) throws SQLException {
    return askInNewTransaction(side, text);
  }

  /** Makes each statement a read-only transaction, so that a query needs none around it. */
  static void dedicate(Connection side) throws SQLException {
    side.setAutoCommit(true);
    InternalQuery.of("SET SESSION TRANSACTION READ ONLY").run(side);
  }

  final OptionalDouble estimate(ExplainRequest question) throws SQLException {
    MySqlText text = new MySqlText(question);
    if (text.namesSessionState() || text.callsUnknownName()) {
      return OptionalDouble.empty();
    }
    OptionalDouble cost =
        SideConnection.ask(question, side -> askInCallersDatabase(question, text, side));
    return cost.isPresent() || !question.isOwnFree() || text.dependsOnSession()
        ? cost
        : askOwn(question, text, DriverCall.unpooled(question.own()));
  }

  private OptionalDouble askInCallersDatabase(
      ExplainRequest question, MySqlText text, Connection side) throws SQLException {
    String home = database(side);
    String wanted;
    try {
      wanted = callersDatabase(question, side);
      if (wanted.isEmpty() || wanted.equals(home)) {
        wanted = home;
      } else if (home.isEmpty() && !question.isSideDedicated()) {
        return OptionalDouble.empty(); // No statement leads back to having no database.
      } else {
        use(side, wanted);
      }
    } catch (SQLException closedOrDropped) {
      return OptionalDouble.empty();
    }
    OptionalDouble cost = askSide(question, text, side);
    if (!wanted.equals(home) && !question.isSideDedicated()) {
      use(side, home);
    }
    return cost;
  }

  private OptionalDouble askSide(ExplainRequest question, MySqlText text, Connection side)
      throws SQLException {
    if (!text.onlyReads()) {
      return askInNewTransaction(side, text);
    } else if (!question.isSideDedicated()) {
      return askReadOnly(side, text);
    }
    try {
      return explain(side, text, true);
    } catch (SQLException | RuntimeException refused) {
      return OptionalDouble.empty();
    }
  }

  private OptionalDouble explain(Connection connection, MySqlText text, boolean readOnly)
      throws SQLException {
    return MySqlCatalog.mayRunStoredFunction(connection, text, readOnly)
        ? OptionalDouble.empty()
        : OptionalDouble.of(cost(connection, text.statement));
  }

  private OptionalDouble askOwn(ExplainRequest question, MySqlText text, Connection own)
      throws SQLException {
    Boolean open = inTransactionOnServer(own);
    if (open == null) {
      return OptionalDouble.empty();
    }
    if (open && own.getAutoCommit()) {
      // An error brings no status, and leaves the driver with an old one or a guess.
      InternalQuery.of("DO 0").run(own);
      open = Boolean.TRUE.equals(inTransactionOnServer(own));
    }
    if (!open && (own.getAutoCommit() || !question.inTransaction())) {
      // A new transaction would use up a SET TRANSACTION, and end a LOCK TABLES.
      return question.ranCommands() ? OptionalDouble.empty() : askInNewTransaction(own, text);
    }
    // Neither a row's lock nor the snapshot is given up at a savepoint.
    boolean mayRead =
        question.hasRead() || own.getTransactionIsolation() <= TRANSACTION_READ_COMMITTED;
    boolean leavesNothing =
        text.onlyReads() ? mayRead : text.changesOneTable() && (mayRead || !catalogTakesSnapshot());
    return leavesNothing
        ? askBetween("SAVEPOINT sluice_question", "ROLLBACK TO sluice_question", own, text, false)
        : OptionalDouble.empty();
  }

  /** A read-only transaction stops a stored function's writes, but also the EXPLAIN of a write. */
  private OptionalDouble askInNewTransaction(Connection connection, MySqlText text)
      throws SQLException {
    boolean readOnly = text.onlyReads();
    String begin = readOnly ? "START TRANSACTION READ ONLY" : "START TRANSACTION READ WRITE";
    try {
      return askBetween(begin, ROLLBACK, connection, text, readOnly);
    } catch (SQLException stillOpen) {
      // Later writes under auto-commit would join this transaction, and never be committed.
      connection.abort(Runnable::run);
      throw stillOpen;
    }
  }

  /** Throws only if what was opened could not be undone. */
  private OptionalDouble askBetween(
      String open, String undo, Connection connection, MySqlText text, boolean readOnly)
      throws SQLException {
    try {
      InternalQuery.of(open).run(connection);
    } catch (SQLException e) {
      if (connection.isClosed()) {
        throw e;
      }
      return OptionalDouble.empty();
    }
    OptionalDouble cost;
    try {
      cost = explain(connection, text, readOnly);
    } catch (SQLException | RuntimeException refused) {
      try {
        InternalQuery.of(undo).run(connection);
      } catch (SQLException lost) {
        throw refused; // A deadlock, say, which took the whole transaction with it.
      }
      return OptionalDouble.empty();
    }
    InternalQuery.of(undo).run(connection);
    return cost;
  }

  /** As the server last reported it, or null if the driver is another one. */
  final @Nullable Boolean inTransactionOnServer(Connection connection) throws SQLException {
    if (mariaDbStatus.on(connection) instanceof Integer status) {
      return (status & SERVER_STATUS_IN_TRANS) != 0;
    }
    return mySqlInTransaction.on(connection) instanceof Boolean open ? open : null;
  }

  /** Empty for none. */
  private String callersDatabase(ExplainRequest question, Connection side) throws SQLException {
    Connection own = question.own();
    if (question.ranCommands() && mySqlSessionId.on(own) instanceof Long id) {
      // MySQL's driver does not notice a USE statement, so the server has the last word.
      for (String seen :
          InternalQuery.of("SELECT db FROM information_schema.processlist WHERE id = " + id)
              .run(side)) {
        return seen;
      }
    }
    return database(own);
  }

  /** Either driver can be told to call a database a schema, and then has no real catalog. */
  private static String database(Connection connection) throws SQLException {
    String schema = connection.getSchema();
    String name = schema != null ? schema : connection.getCatalog();
    return name != null ? name : "";
  }

  /** Through the driver, so that it knows. It ignores the call that is not in its terms. */
  private static void use(Connection connection, String database) throws SQLException {
    connection.setCatalog(database);
    connection.setSchema(database);
  }
}
