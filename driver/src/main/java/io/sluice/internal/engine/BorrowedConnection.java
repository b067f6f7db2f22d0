package io.sluice.internal.engine;

import io.sluice.internal.admission.LocalPermit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.pool.PoolAdapter;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A real connection, with its place in the limit of its pool if it has one. */
final class BorrowedConnection implements SpareConnection {
  private final Connection connection;
  private final Scheduler scheduler;
  private final @Nullable LocalPermit place;

  /** The session of a Sluice below this one, which passes statements through until the return. */
  private @Nullable Session inner;

  private @Nullable Connection physical;
  private volatile boolean lost;

  BorrowedConnection(Connection connection, Scheduler scheduler, @Nullable LocalPermit place) {
    this.connection = connection;
    this.scheduler = scheduler;
    this.place = place;
  }

  void takeOverFrom(@Nullable Session below) {
    inner = below;
    if (below != null) {
      below.passThrough(true);
    }
  }

  @Override
  public Connection connection() {
    return connection;
  }

  /** Returns the connection before its place, so that the next in line finds it in the pool. */
  @Override
  public void close() throws SQLException {
    try {
      endPassThrough();
      connection.close();
    } finally {
      freePlace();
    }
  }

  void evict(PoolAdapter pool) throws SQLException {
    try {
      endPassThrough();
      pool.evict(connection);
    } finally {
      freePlace();
    }
  }

  private void endPassThrough() {
    Session below = inner;
    if (below != null) {
      inner = null; // A second close must not touch the next borrower's.
      below.passThrough(false);
    }
  }

  /** May be called again. */
  void freePlace() {
    if (place != null) {
      scheduler.release(place);
    }
  }

  /** Frees the place of a connection that broke or that the pool took for abandoned. May block. */
  void writeOffIfLost(PoolAdapter pool) throws SQLException {
    if (physical == null && !connection.isClosed()) {
      physical = pool.physical(connection); // c3p0's proxy stays open over a closed connection.
    }
    if (physical == null || physical.isClosed() || pool.hasTakenBack(connection)) {
      lost = true;
      freePlace();
    }
  }

  boolean isLost() {
    return lost;
  }
}
