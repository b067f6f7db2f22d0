package io.sluice.internal.engine;

import io.sluice.internal.admission.Ticket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/** The link of a lazy connection. Whoever takes the loan out of its field gives it back. */
public final class PooledLink extends Link {
  /** Gives a newly borrowed connection the state that the application has set. */
  public interface Setup {
    void applyTo(Connection borrowed) throws SQLException;

    /** The catalog that the application has set, if any. */
    @Nullable String catalog();

    /** The schema that the application has set, if any. */
    @Nullable String schema();
  }

  private static final AtomicReferenceFieldUpdater<PooledLink, @Nullable BorrowedConnection> LOAN =
      AtomicReferenceFieldUpdater.newUpdater(PooledLink.class, BorrowedConnection.class, "loan");

  final PooledSource pool;
  final Setup setup;
  private final Session session;
  private volatile @Nullable BorrowedConnection loan;
  private volatile @Nullable BorrowedConnection lost;

  public PooledLink(PooledSource pool, Setup setup) {
    this.pool = pool;
    this.setup = setup;
    this.session = new Session(pool, this, pool.requester, pool.autoCommit);
  }

  public Session session() {
    return session;
  }

  @Override
  public @Nullable Connection borrowed() {
    BorrowedConnection current = loan;
    return current == null ? null : current.connection();
  }

  /** The real connection, borrowed now if need be, for a call that is never queued. */
  public Connection connection() throws SQLException {
    Connection real = borrowed();
    if (real != null) {
      return real;
    }
    if (session.isClosed()) {
      throw Errors.connectionClosed();
    }
    return borrow(null);
  }

  /**
   * Asks the real connection something. One that has to be borrowed for it is not kept, and gets
   * none of the application's state.
   */
  public <T extends @Nullable Object> T peek(SqlFunction<Connection, T> question)
      throws SQLException {
    Connection real = borrowed();
    if (real != null) {
      return question.apply(real);
    }
    try (Side side = pool.lend(null)) {
      return question.apply(side.connection());
    }
  }

  /** The user that the database authenticated, or null if the pool is known to be empty. */
  @Nullable String user() throws SQLException {
    if (borrowed() != null || !pool.isSized()) {
      return peek(session.dialect()::authenticatedUser);
    }
    Ticket place = pool.freePlace();
    if (place == null) {
      return null;
    }
    try (Side side = pool.lend(place)) {
      return session.dialect().authenticatedUser(side.connection());
    }
  }

  /** Gives the connection back to the pool. The link can borrow again. */
  public void giveBack() throws SQLException {
    BorrowedConnection current = LOAN.getAndSet(this, null);
    if (current != null) {
      current.close();
    }
  }

  /** Gives the connection back where the application is not to hear the pool's complaints. */
  public void giveBackQuietly() {
    try {
      giveBack();
    } catch (SQLException e) {
      Log.get().debug("Could not return a connection", e);
    }
  }

  Connection borrow(@Nullable Ticket place) throws SQLException {
    BorrowedConnection fresh = lend(place);
    if (!LOAN.compareAndSet(this, null, fresh)) {
      fresh.close(); // Another thread of the same connection was quicker.
    }
    if (session.isClosed()) {
      giveBack();
    }
    Connection real = borrowed();
    if (real == null) {
      throw Errors.connectionClosed();
    }
    session.register();
    session.wakeOthers();
    // A pool that does not reset its connections may lend one in the other mode.
    session.transaction.autoCommit(real.getAutoCommit());
    return real;
  }

  private BorrowedConnection lend(@Nullable Ticket place) throws SQLException {
    BorrowedConnection fresh = pool.lend(place);
    try {
      setup.applyTo(fresh.connection());
      return fresh;
    } catch (Throwable e) {
      fresh.closeAfter(e);
      throw e;
    }
  }

  @Override
  @Nullable Side side() throws SQLException {
    Ticket place = pool.freePlace();
    return place == null ? null : pool.lend(place);
  }

  /** Frees the place of a connection that broke or that the pool took for abandoned. May block. */
  void writeOffIfOver(PoolGauge gauge) {
    BorrowedConnection current = loan;
    try {
      // One that the application has given back meanwhile is closed too.
      if (current != null && current.isOver(gauge) && loan == current) {
        current.writeOff();
        lost = current;
      }
    } catch (SQLException | RuntimeException e) {
      Log.get().debug("Could not ask whether a pooled connection is closed", e);
    }
  }

  @Override
  boolean isLost() {
    return lost != null && lost == loan;
  }
}
