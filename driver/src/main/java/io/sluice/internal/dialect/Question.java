package io.sluice.internal.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A statement whose cost is wanted, and the connections on which a dialect may ask. */
public interface Question {
  /** Exactly one statement that can be explained, as the application wrote it. */
  String sql();

  boolean prepared();

  /** Sets the statement's parameters, none of which is a stream, a reader or a LOB. */
  void bind(PreparedStatement explain) throws SQLException;

  /**
   * Whether the caller's transaction has read or written, and so has its snapshot. BEGIN, SET,
   * SHOW, SAVEPOINT and LOCK do not count.
   */
  boolean inTransaction();

  /** The caller's real connection, or null if a lazy connection has not borrowed one. */
  @Nullable Connection own();

  /**
   * Another connection to the same database that nobody else is using, or null if none can be had
   * without waiting. When {@link #own} is null, it already has the caller's catalog and schema. The
   * dialect leaves its state as it was, and does not close it.
   */
  @Nullable Connection side() throws SQLException;
}
