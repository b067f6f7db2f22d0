package io.sluice.internal.dialect;

import io.sluice.internal.sql.Lexicon;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * All that differs between databases. The defaults are what Sluice does on a database that it does
 * not know. Every JDBC object given to a dialect is the driver's, or a pool's proxy of it.
 */
public interface Dialect {
  Lexicon lexicon();

  /**
   * Whether the database is still working on {@code rows} now that {@code execute} returned. JDBC
   * cannot tell, and drivers such as SQLite's compute each row in {@code next()} at any fetch size.
   */
  default boolean streams(Statement statement, ResultSet rows, boolean autoCommit)
      throws SQLException {
    return true;
  }

  /** Stops the database's work on a stream, while another thread is inside its {@code next()}. */
  default void cancelStream(Connection connection, Statement statement) throws SQLException {
    statement.cancel();
  }

  /** Whether the driver says, with no round trip, that a transaction is open. */
  default boolean reportsTransaction(Connection real) throws SQLException {
    return false;
  }

  /** Whether the driver is known to read a mutable parameter when it is set, and never again. */
  default boolean copiesParameters() {
    return false;
  }

  /** Whether a statement may be able to read what the previous one left, such as its row count. */
  default boolean remembersPreviousStatement() {
    return true;
  }

  /** Whether a statement's {@code setQueryTimeout} sets the timeout of its whole connection. */
  default boolean sharesQueryTimeout() {
    return false;
  }

  /** Whether {@link #check} has yet to succeed or fail. */
  default boolean needsCheck() {
    return false;
  }

  /**
   * Tries, on a connection with no transaction, the statements that guard a question inside one. A
   * server that only resembles this dialect's could abort the application's transaction on them.
   */
  default void check(Connection idle) throws SQLException {}

  /** Whether {@link #estimate} can ever answer. */
  default boolean canEstimate() {
    return false;
  }

  /**
   * The optimizer's cost for a statement, or nothing if it cannot be had in about a second. The
   * caller's session is left as it was.
   *
   * @throws SQLException only if the caller's connection broke or its transaction was lost
   */
  default OptionalDouble estimate(ExplainRequest question) throws SQLException {
    return OptionalDouble.empty();
  }

  /** Makes the cheapest round trip that the database's own scheduling can delay. */
  default void probe(Connection spare) throws SQLException {
    if (lexicon() == Lexicon.POSTGRESQL || lexicon() == Lexicon.MYSQL || lexicon() == Lexicon.H2) {
      try (Statement statement = spare.createStatement()) {
        statement.executeQuery("/* sluice autopilot_probe */ SELECT 1").close();
      }
    } else if (!spare.isValid(1)) {
      throw new SQLException("The connection is not valid");
    }
  }

  /** A query that gives true while a table is locked against readers; null if there is none. */
  default @Nullable String lockedTableQuery() {
    return null;
  }

  /** Sets up a new connection that will serve as {@link ExplainRequest#side} and nothing else. */
  default void dedicate(Connection side) throws SQLException {}

  /**
   * Gives the database a memory budget and a degree of parallelism for the next statement on {@code
   * real}. Either may be {@code Values.UNSET}.
   */
  default SessionOverrides applyOverrides(Connection real, long memoryBytes, int parallelism)
      throws SQLException {
    return SessionOverrides.NONE;
  }

  /**
   * Whether some connection still has a part of a {@link SessionOverrides} that could not be
   * undone.
   */
  default boolean hasPendingUndo() {
    return false;
  }

  /** Undoes that part, if {@code real} has one and takes statements again. */
  default void runPendingUndo(Connection real) throws SQLException {}

  /**
   * Whether anyone waits for a lock that {@code real} holds. Its session is left as it was.
   *
   * @param inTransaction as in {@link ExplainRequest#inTransaction}
   * @throws SQLException only if the connection is now closed
   */
  default Blocking blocksAnyone(Connection real, boolean inTransaction) throws SQLException {
    return Blocking.UNKNOWN;
  }

  /**
   * The database's users and roles, if {@code real} may see all of them. Its transaction is left as
   * it was.
   *
   * @param inTransaction as in {@link ExplainRequest#inTransaction}
   */
  default Roles roles(Connection real, boolean inTransaction) throws SQLException {
    return Roles.UNKNOWN;
  }

  /**
   * The user that the database authenticated, with no host; empty if it is anonymous or unknown. It
   * may take a query, so ask before the application's first statement.
   */
  default String authenticatedUser(Connection real) throws SQLException {
    return OptionalCall.orElse(real, () -> real.getMetaData().getUserName(), "");
  }
}
