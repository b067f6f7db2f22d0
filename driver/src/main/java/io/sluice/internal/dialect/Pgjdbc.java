package io.sluice.internal.dialect;

import static io.sluice.internal.dialect.DriverCall.UNAVAILABLE;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/** What PostgreSQL's driver knows without asking the server, and how to keep it from meddling. */
final class Pgjdbc {
  /** A connection's transaction, as the server last reported it. */
  enum State {
    IDLE,
    OPEN,
    FAILED,
    /** The driver is another one. */
    UNKNOWN
  }

  private static final String CONNECTION = "org.postgresql.jdbc.PgConnection";
  private static final String STREAM = "org.postgresql.core.QueryExecutorBase#pgStream";
  private static final long NO_LIMIT = -1;

  private final DriverCall physical = new DriverCall(CONNECTION);
  private final DriverCall state = new DriverCall(CONNECTION, "getTransactionState()");
  private final DriverCall queryMode = new DriverCall(CONNECTION, "getPreferQueryMode()");
  private final DriverCall forceBinary = new DriverCall(CONNECTION, "getForceBinary()");
  private final DriverCall getAutosave = new DriverCall(CONNECTION, "getAutosave()");
  private final DriverCall setAutosave = new DriverCall(CONNECTION, "setAutosave(_)");
  private final DriverCall backendPid = new DriverCall(CONNECTION, "getBackendPID()");
  private final DriverCall cancelQuery = new DriverCall(CONNECTION, "cancelQuery()");
  private final DriverCall getBufferLimit =
      new DriverCall(CONNECTION, "getQueryExecutor()", STREAM, "maxResultBuffer");
  private final DriverCall setBufferLimit =
      new DriverCall(CONNECTION, "getQueryExecutor()", STREAM, "setMaxResultBuffer(_)");
  private final DriverCall prepareThreshold =
      new DriverCall("org.postgresql.PGStatement", "setPrepareThreshold(_)");
  private final DriverCall cursor = new DriverCall("org.postgresql.jdbc.PgResultSet", "cursor");

  /** A pool's proxy stays open when the connection under it breaks. */
  static boolean isLost(Connection connection) throws SQLException {
    return connection.isClosed() || DriverCall.unpooled(connection).isClosed();
  }

  /** The driver's own connection, which is the same behind each of a pool's proxies. */
  Object physical(Connection connection) throws SQLException {
    return Objects.requireNonNull(physical.on(connection));
  }

  State state(Connection connection) throws SQLException {
    return state.on(connection) instanceof Enum<?> own ? State.valueOf(own.name()) : State.UNKNOWN;
  }

  /**
   * Whether each statement of a script runs before the server parses the next. Otherwise a syntax
   * error comes before the savepoint that should contain it.
   */
  boolean parsesInTurn(Connection connection) throws SQLException {
    return queryMode.on(connection) instanceof Enum<?> mode
        && (mode.name().equals("EXTENDED") || mode.name().equals("EXTENDED_CACHE_EVERYTHING"))
        && Boolean.FALSE.equals(forceBinary.on(connection));
  }

  /** The process id that the server gave at login; a pooler such as PgBouncer makes one up. */
  int backendPid(Connection connection) throws SQLException {
    return backendPid.on(connection) instanceof Integer pid ? pid : 0;
  }

  /** Whether a portal has more rows, or may have for all that Sluice can see. */
  boolean hasCursor(ResultSet rows, boolean autoCommit) throws SQLException {
    Object portal = cursor.on(rows);
    return portal == UNAVAILABLE ? !autoCommit : portal != null;
  }

  boolean cancelQuery(Connection connection) throws SQLException {
    return cancelQuery.on(connection) != UNAVAILABLE;
  }

  /**
   * Runs a script in one round trip, with no savepoint or named statement of the driver's, and with
   * no {@code maxResultBuffer}: the driver closes its connection on a plan that is larger.
   */
  List<String> run(Connection connection, InternalQuery script) throws SQLException {
    Enum<?> autosave =
        getAutosave.on(connection) instanceof Enum<?> mode && !mode.name().equals("NEVER")
            ? mode
            : null;
    if (autosave != null) {
      setAutosave.on(connection, Enum.valueOf(autosave.getDeclaringClass(), "NEVER"));
    }
    long bufferLimit = getBufferLimit.on(connection) instanceof Long bytes ? bytes : NO_LIMIT;
    if (bufferLimit != NO_LIMIT) {
      setBufferLimit.on(connection, (Object) null);
    }
    try {
      return script.run(
          DriverCall.unpooled(connection),
          statement -> prepareThreshold.on(statement, 0),
          InternalQuery::firstColumn);
    } finally {
      if (bufferLimit != NO_LIMIT) {
        setBufferLimit.on(connection, String.valueOf(bufferLimit));
      }
      if (autosave != null) {
        setAutosave.on(connection, autosave);
      }
    }
  }

  List<String> run(Connection connection, String sql) throws SQLException {
    return run(connection, InternalQuery.of(sql));
  }
}
