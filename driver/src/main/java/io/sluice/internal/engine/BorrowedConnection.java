package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.admission.Ticket;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import javax.sql.PooledConnection;
import org.jspecify.annotations.Nullable;

/** A connection borrowed from a pool, with its place in the pool's limit. */
final class BorrowedConnection implements Link.Side {
  private final Scheduler scheduler;
  private @Nullable Ticket ticket;
  private @Nullable Connection connection;
  private @Nullable Session inner;
  private @Nullable Connection physical;

  BorrowedConnection(Scheduler scheduler, @Nullable Ticket ticket) {
    this.scheduler = scheduler;
    this.ticket = ticket;
  }

  void borrow(DataSource pool, @Nullable SqlFunction<Connection, Session> findInner)
      throws SQLException {
    connection = pool.getConnection();
    if (findInner != null) {
      inner = findInner.apply(connection);
      inner.passThrough(true);
    }
  }

  /** Gives a place to a loan that began with none, before it is handed out. */
  void countAs(Ticket place) {
    ticket = place;
  }

  @Override
  public Connection connection() {
    return requireNonNull(connection);
  }

  /** Returns the connection before its place, so that the next in line finds it in the pool. */
  @Override
  public void close() throws SQLException {
    try {
      if (inner != null) {
        inner.passThrough(false);
      }
      if (connection != null) {
        connection.close();
      }
    } finally {
      writeOff();
    }
  }

  void closeAfter(Throwable failure) {
    try {
      close();
    } catch (SQLException | RuntimeException e) {
      failure.addSuppressed(e);
    }
  }

  /** Whether the pool has taken the connection back, or it broke. May block. */
  boolean isOver(PoolGauge gauge) throws SQLException {
    Connection lent = connection();
    if (physical == null) {
      if (lent.isClosed()) {
        return true;
      }
      // c3p0's proxy stays open over a closed connection. Tomcat's is asked only this once, since
      // its ResetAbandonedTimer takes each call for a sign of life.
      physical =
          gauge.isTomcat() && lent instanceof PooledConnection tomcat
              ? tomcat.getConnection()
              : lent.unwrap(Connection.class);
    }
    return physical.isClosed() || (!gauge.isTomcat() && lent.isClosed());
  }

  /** Frees the place of a connection that the pool has taken back by itself. */
  void writeOff() {
    if (ticket != null) {
      scheduler.release(ticket);
    }
  }
}
