package io.sluice.internal.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A statement whose cost is wanted, and the connections on which a dialect may ask. */
public interface ExplainRequest {
  /** Exactly one statement that can be explained, as the application wrote it. */
  String sql();

  boolean prepared();

  /** Sets the statement's parameters, none of which is a stream, a reader or a LOB. */
  void bind(PreparedStatement explain) throws SQLException;

  /**
   * Whether the caller's transaction has read, written or locked. BEGIN, SET, SHOW and SAVEPOINT do
   * not count.
   */
  boolean inTransaction();

  /** Whether the caller's transaction has run a query that takes no locks. */
  boolean hasRead();

  /** Whether the caller has ever run more than queries and writes: SET, USE, LOCK or CALL, say. */
  boolean ranCommands();

  /** Whether the caller's schema, role or variables may differ from those of a new connection. */
  boolean mayHaveOwnSettings();

  /** The caller's real connection. */
  Connection own();

  /** Whether SQL may be sent on {@link #own}. If not, only its getters may be called. */
  boolean isOwnFree();

  /**
   * Another connection to the same database that nobody else is using, or null if none can be had
   * without waiting. The dialect does not close it, and leaves a pool's as it was.
   */
  @Nullable Connection side() throws SQLException;

  /** Whether {@link #side} is no pool's, and has been through {@link Dialect#dedicate}. */
  boolean isSideDedicated();
}
