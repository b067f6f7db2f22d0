package io.sluice.internal.engine;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A session's way to the database: a connection of its own, or the right to borrow one. */
abstract sealed class Link permits DirectLink, PooledLink {
  /** A connection that is not the session's, for one question. Closing gives it back. */
  interface Side extends AutoCloseable {
    Connection connection();

    @Override
    void close() throws SQLException;
  }

  /** The real connection, or null if none has been borrowed. */
  public abstract @Nullable Connection borrowed();

  /** Another connection to the database, or null if one would have to be waited for. */
  abstract @Nullable Side side() throws SQLException;

  /** Whether the connection is gone for good, though nobody called {@code close}. */
  abstract boolean isLost();
}
