package io.sluice.internal.connection;

import io.sluice.internal.admission.Permit;
import io.sluice.internal.pool.PoolAdapter;
import io.sluice.internal.runtime.Log;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A real connection, with its permit for the pool if it has one. */
public final class BorrowedConnection implements SpareConnection {
  /** A Sluice below this one, where the pool has a {@code jdbc:sluice:} URL. */
  public interface InnerSluice {
    /** While on, it manages no statement of this connection. */
    void passThrough(boolean on);
  }

  private final Connection connection;
  private final @Nullable Permit permit;
  private @Nullable InnerSluice inner;
  private @Nullable Connection physical;
  private volatile boolean lost;

  BorrowedConnection(Connection connection, @Nullable Permit permit) {
    this.connection = connection;
    this.permit = permit;
  }

  void takeOverFrom(@Nullable InnerSluice below) {
    inner = below;
    if (below != null) {
      below.passThrough(true);
    }
  }

  @Override
  public Connection connection() {
    return connection;
  }

  /** Returns the connection before its permit, so that the next in line finds it in the pool. */
  @Override
  public void close() throws SQLException {
    try {
      endPassThrough();
      connection.close();
    } finally {
      releasePermit();
    }
  }

  void evict(PoolAdapter pool) throws SQLException {
    try {
      endPassThrough();
      pool.evict(connection);
    } finally {
      releasePermit();
    }
  }

  /** See {@link ConnectionHolder#terminate}. {@code pool} is null for a connection from a URL. */
  void terminate(@Nullable PoolAdapter pool) throws SQLException {
    if (connection.isClosed()) {
      close();
      return;
    }
    try {
      abort(pool == null ? connection : pool.physical(connection));
    } finally {
      if (pool == null) {
        close();
      } else {
        evict(pool);
      }
    }
  }

  /** Closing alone would commit on Oracle, and a pool's proxy may pass the transaction on. */
  private static void abort(Connection physical) throws SQLException {
    try {
      physical.abort(Runnable::run);
    } catch (SQLException | RuntimeException | AbstractMethodError e) {
      Log.get().debug("The driver cannot abort a connection", e);
    }
    if (!physical.isClosed()) { // H2 and SQLite ignore an abort.
      physical.rollback();
    }
  }

  private void endPassThrough() {
    InnerSluice below = inner;
    if (below != null) {
      inner = null; // A second close must not touch the next borrower's.
      below.passThrough(false);
    }
  }

  /** May be called again. */
  void releasePermit() {
    if (permit != null) {
      permit.release();
    }
  }

  /**
   * Stops counting a connection that broke, that the pool took for abandoned, or whose pool is
   * closed. It may block.
   */
  void releaseIfLost(PoolAdapter pool, boolean poolIsClosed) throws SQLException {
    if (!poolIsClosed && physical == null && !connection.isClosed()) {
      physical = pool.physical(connection); // c3p0's proxy stays open over a closed connection.
    }
    if (poolIsClosed || physical == null || physical.isClosed() || pool.hasTakenBack(connection)) {
      lost = true;
      releasePermit();
    }
  }

  boolean isLost() {
    return lost;
  }
}
