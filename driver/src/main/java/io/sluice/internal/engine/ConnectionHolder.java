package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.LocalPermit;
import io.sluice.internal.pool.PoolAdapter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * The real connection of one session.
 *
 * <p>A holder starts <em>attached</em>, and one from a URL stays so for life. One from a pool is
 * <em>detached</em> from {@link #giveBack} until it borrows again or is closed, and all that time
 * its pool keeps a connection for it. A closed holder keeps its closed connection, so that later
 * calls fail in the pool's or the driver's own words.
 *
 * <p>Only the checkout's thread gives back. Any thread may borrow again or close.
 */
public final class ConnectionHolder {
  /** What the application has set on its connection, which moves with it to the next one. */
  public interface State {
    /** Leaves a connection as the application found it. */
    void removeFrom(Connection real) throws SQLException;

    void applyTo(Connection real) throws SQLException;
  }

  private static final AtomicReferenceFieldUpdater<ConnectionHolder, @Nullable BorrowedConnection>
      BORROWED =
          AtomicReferenceFieldUpdater.newUpdater(
              ConnectionHolder.class, BorrowedConnection.class, "borrowed");
  private static final AtomicReferenceFieldUpdater<ConnectionHolder, @Nullable State> DETACHED =
      AtomicReferenceFieldUpdater.newUpdater(ConnectionHolder.class, State.class, "detached");

  private final Session session;
  private volatile @Nullable BorrowedConnection borrowed;

  /** Present while it is detached. Whoever takes it out of the field ends the detachment. */
  private volatile @Nullable State detached;

  private boolean borrowedAgain;

  ConnectionHolder(Session session, BorrowedConnection borrowed) {
    this.session = session;
    BORROWED.lazySet(this, borrowed);
  }

  /** The real connection, or null while it is detached. */
  public @Nullable Connection attached() {
    BorrowedConnection current = borrowed;
    return current == null ? null : current.connection();
  }

  /** The real connection, which is borrowed again if need be. */
  public Connection connection() throws SQLException {
    Connection real = attached();
    return real != null ? real : attach(null, 0);
  }

  /**
   * Borrows again, unless another thread has.
   *
   * @param place null to wait for one; else it is released on a failure
   * @param waited the nanoseconds of the pool's timeout that are used up
   */
  Connection attach(@Nullable LocalPermit place, long waited) throws SQLException {
    State state = detached;
    if (state != null) {
      attach(pool().borrowAgain(place, waited), state);
    } else if (place != null) {
      session.engine().scheduler.release(place);
    }
    Connection real = attached();
    if (real == null) {
      throw Errors.connectionClosed();
    }
    return real;
  }

  private void attach(BorrowedConnection fresh, State state) throws SQLException {
    boolean taken = false;
    try {
      state.applyTo(fresh.connection());
      taken = BORROWED.compareAndSet(this, null, fresh);
    } finally {
      if (!taken) {
        discard(fresh); // It has some of the state, and no application to take that off again.
      }
    }
    borrowedAgain = true;
    endDetachment();
    session.detachmentEnded();
    if (session.isClosed()) {
      close(false); // Whoever closed the session may have found no connection.
    }
    session.wakeOthers();
  }

  /** Returns the connection to its pool, without the application's state. */
  public void giveBack(State state) {
    BorrowedConnection leaving = requireNonNull(borrowed);
    pool().countDetached(1);
    detached = state;
    borrowed = null;
    boolean restored = false;
    try {
      state.removeFrom(leaving.connection());
      restored = true;
      leaving.close();
    } catch (SQLException | RuntimeException e) {
      Log.get().debug("Could not give a connection back as it was", e);
    } finally {
      if (!restored) {
        discard(leaving);
      }
    }
    if (session.isClosed()) {
      endDetachment();
    }
  }

  /** Whether it has borrowed again, and other detached holders now find no connection kept. */
  public boolean hasKeptConnection() {
    return borrowedAgain && pool().owesKeptConnection();
  }

  /** Closes or returns the connection, if there is one. With {@code evict}, a pool drops it. */
  void close(boolean evict) throws SQLException {
    endDetachment();
    boolean evicts = evict && session.isPooled();
    BorrowedConnection current = evicts ? BORROWED.getAndSet(this, null) : borrowed;
    if (current != null && evicts) {
      current.evict(pool().adapter);
    } else if (current != null) {
      current.close();
    }
  }

  /** Stops counting against the pool, for a connection that was aborted. */
  void writeOff() {
    endDetachment();
    BorrowedConnection current = borrowed;
    if (current != null) {
      current.freePlace();
    }
  }

  void writeOffIfLost(PoolAdapter adapter) {
    BorrowedConnection current = borrowed;
    try {
      if (current != null) {
        current.writeOffIfLost(adapter);
      }
    } catch (SQLException | RuntimeException e) {
      Log.get().debug("Could not ask whether a pooled connection is closed", e);
    }
  }

  /** Whether the pool has taken the connection back, though nobody called {@code close}. */
  boolean isLost() {
    BorrowedConnection current = borrowed;
    return current != null && current.isLost();
  }

  private void endDetachment() {
    if (detached != null && DETACHED.getAndSet(this, null) != null) {
      pool().countDetached(-1);
    }
  }

  private void discard(BorrowedConnection spoilt) {
    try {
      spoilt.evict(pool().adapter);
    } catch (SQLException | RuntimeException e) {
      Log.get().debug("Could not evict a connection", e);
    }
  }

  /** Only the holders of a pool are ever detached. */
  private PooledSource pool() {
    return (PooledSource) session.source;
  }
}
