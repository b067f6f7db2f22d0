package io.sluice.internal.connection;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Permit;
import io.sluice.internal.dialect.Dialect;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.pool.Enlistment;
import io.sluice.internal.pool.Jta;
import io.sluice.internal.runtime.Log;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The real connection of one session.
 *
 * <pre>
 *             giveBack
 * attached -------------> detached
 *     |    &lt;-------------    |
 *     |        attach        |
 *     +------> closed &lt;------+
 * </pre>
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>A holder from a URL is never detached.
 *   <li>While it is detached, its pool keeps a connection for it. Whichever thread takes the state
 *       out of {@link #detached} ends that, so it ends once.
 *   <li>A connection that is given back for a wait has none of the application's state. If that
 *       cannot be made so, it is evicted.
 *   <li>A holder that closes while attached keeps its closed connection, unless it evicts it, so
 *       that later calls fail in the pool's or the driver's own words.
 * </ul>
 *
 * <p>Only the checkout's thread gives back, under {@link #lock()}. Any thread may attach or close.
 * Each of those changes {@link #borrowed} or {@link #closed} first, and then reads the other.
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
  private static final AtomicReferenceFieldUpdater<ConnectionHolder, @Nullable ReentrantLock> LOCK =
      AtomicReferenceFieldUpdater.newUpdater(ConnectionHolder.class, ReentrantLock.class, "lock");

  // Both are null for a connection that came by a URL.
  private final @Nullable PooledSource pool;
  private final @Nullable Checkout checkout;

  private volatile @Nullable BorrowedConnection borrowed;
  private volatile @Nullable State detached;
  private volatile boolean closed;

  /** Null until its first use, which most connections never see. */
  private volatile @Nullable ReentrantLock lock;

  private boolean borrowedAgain;
  private boolean readSession;
  private boolean changedSession;

  /** Holds a connection that came by a URL. */
  public ConnectionHolder(Connection real) {
    this(null, new BorrowedConnection(real, null), null);
  }

  ConnectionHolder(
      @Nullable PooledSource pool, BorrowedConnection borrowed, @Nullable Checkout checkout) {
    this.pool = pool;
    this.checkout = checkout;
    BORROWED.lazySet(this, borrowed);
  }

  /** Whether its connection is borrowed from a pool below Sluice, and did not come by a URL. */
  public boolean isPooled() {
    return pool != null;
  }

  /** Null for a connection that came by a URL. */
  public @Nullable Checkout checkout() {
    return checkout;
  }

  /** Whether its pool takes part in JTA, and so may lend one connection under several handles. */
  public boolean mayBeLentAgain() {
    return pool != null && pool.enlisted().jta() != Jta.NONE;
  }

  public boolean isClosed() {
    return closed;
  }

  /** The real connection, or null while it is detached. */
  public @Nullable Connection attached() {
    BorrowedConnection current = borrowed;
    return current == null ? null : current.connection();
  }

  /**
   * Borrows again, unless another thread has.
   *
   * @param permit for the pool, which is released on a failure; null to wait for one
   * @param waited the nanoseconds of the pool's timeout that are used up
   */
  public Connection attach(@Nullable Permit permit, long waited) throws SQLException {
    State state = detached;
    if (state != null) {
      attach(pool().borrowAgain(permit, waited), state);
    } else if (permit != null) {
      permit.release();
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
    requireNonNull(checkout).borrowedAgain();
    endDetachment();
    if (closed) {
      close(false); // Whoever closed this holder may have found no connection.
    }
  }

  /**
   * Whether some setting could make it give its connection back, so that calls must be recorded.
   */
  public boolean mayEverGiveBack() {
    return pool != null && pool.mayTakeBack();
  }

  /**
   * Whether the pool and the driver let the connection go now. If so, {@link #giveBack} must
   * follow.
   */
  public boolean prepareGiveBack(Connection real, Dialect dialect) throws SQLException {
    return !closed
        && pool != null
        && pool.takesBack(real)
        && !dialect.reportsTransaction(real)
        && (!readSession || pool.sessionChanges().mayLeave(this));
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
      requireNonNull(checkout).givenBack();
    }
    if (closed) {
      endDetachment();
    }
  }

  /**
   * Whether it has borrowed again, and so taken the connection that is kept for detached holders.
   */
  public boolean hasTakenKeptConnection() {
    return borrowedAgain && pool().limit().isKeptUnitTaken();
  }

  /** Notes that the application has read the schema or a variable: see {@link SessionChanges}. */
  public void sessionRead() {
    readSession = true;
  }

  /** Notes that the application may have changed one of them. */
  public void sessionChanged() {
    changedSession = true;
    if (pool != null) {
      pool.sessionChanges().noteChange();
    }
  }

  public boolean hasChangedSession() {
    return changedSession;
  }

  /** The first step of closing, after which no waiter goes on waiting. */
  public void markClosed() {
    closed = true;
  }

  /** Closes or returns the connection, if there is one. With {@code evict}, a pool drops it. */
  public void close(boolean evict) throws SQLException {
    endDetachment();
    boolean evicts =
        pool != null && (evict || (changedSession && pool.sessionChanges().hasDetachedReaders()));
    changedSession = false; // A second close must not evict.
    BorrowedConnection current = evicts ? BORROWED.getAndSet(this, null) : borrowed;
    Enlistment enlistment =
        checkout == null || current == null
            ? null
            : pool().enlisted().of(checkout, current.connection());
    try {
      if (current != null && evicts) {
        current.evict(pool().adapter());
      } else if (current != null) {
        current.close();
      }
    } finally {
      if (enlistment != null) {
        pool().enlisted().add(enlistment, requireNonNull(checkout));
      } else {
        endCheckout();
      }
    }
  }

  /**
   * Ends the connection with its transaction uncommitted, and has its pool drop it. It does nothing
   * to one that the pool has taken back, which may be another borrower's by now.
   */
  public void terminate() throws SQLException {
    BorrowedConnection current = pool == null ? borrowed : BORROWED.getAndSet(this, null);
    try {
      if (current != null) {
        current.terminate(pool == null ? null : pool.adapter());
      }
    } finally {
      endCheckout();
    }
  }

  private void endCheckout() {
    if (checkout != null) {
      checkout.end();
    }
  }

  /** Stops counting against the pool, for a connection that was aborted. */
  public void releaseAfterAbort() {
    endDetachment();
    changedSession = false;
    BorrowedConnection current = borrowed;
    if (current != null) {
      current.releasePermit();
    }
    endCheckout();
  }

  /** Stops counting a connection that broke, or that the pool has taken back. It may block. */
  public void releaseIfLost() {
    BorrowedConnection current = borrowed;
    try {
      if (current != null) {
        current.releaseIfLost(pool().adapter(), pool().isClosed());
      }
      if (isLost() && !closed) { // After a close, a JTA transaction may have the checkout.
        endCheckout();
      }
    } catch (SQLException | RuntimeException e) {
      Log.get().debug("Could not ask whether a pooled connection is closed", e);
    }
  }

  /** Whether {@link #releaseIfLost} has found it so, though nobody called {@code close}. */
  public boolean isLost() {
    BorrowedConnection current = borrowed;
    return current != null && current.isLost();
  }

  /**
   * Held by whoever cancels on the real connection or gives it back. MySQL and MariaDB aim a cancel
   * at whatever the connection runs when it arrives, so the next statement waits for this lock.
   */
  public ReentrantLock lock() {
    if (lock == null) {
      LOCK.compareAndSet(this, null, new ReentrantLock());
    }
    return requireNonNull(lock);
  }

  /** Returns once no other thread holds {@link #lock()}. */
  @SuppressWarnings("LockNotBeforeTry") // Nothing happens under the lock.
  public void awaitUnlocked() {
    ReentrantLock current = lock;
    if (current != null && current.isLocked()) {
      current.lock();
      current.unlock();
    }
  }

  private void endDetachment() {
    if (detached != null && DETACHED.getAndSet(this, null) != null) {
      pool().countDetached(-1);
    }
    if (readSession && pool != null) {
      pool.sessionChanges().returned(this);
    }
  }

  private void discard(BorrowedConnection spoilt) {
    try {
      spoilt.evict(pool().adapter());
    } catch (SQLException | RuntimeException e) {
      Log.get().debug("Could not evict a connection", e);
    }
  }

  private PooledSource pool() {
    return requireNonNull(pool);
  }
}
