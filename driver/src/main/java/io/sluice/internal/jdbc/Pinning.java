package io.sluice.internal.jdbc;

import io.sluice.internal.execution.PinReason;
import io.sluice.internal.execution.Session;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.sql.Kind;
import io.sluice.internal.sql.SessionUse;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.Array;
import java.sql.Connection;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Struct;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether one connection can go back to its pool while a statement waits, and gives it
 * back. A connection that cannot is <em>pinned</em>.
 *
 * <p>These pin it until it is closed:
 *
 * <ul>
 *   <li>a pool or settings that take no connection back ({@link Session#mayGiveBack});
 *   <li>a call from another thread than the checkout's ({@link #used});
 *   <li>SQL that may leave state in the session ({@link #runs});
 *   <li>a LOB, a cursor or an array of the database's ({@link #handedOut});
 *   <li>a savepoint, {@code unwrap}, or a setter that is no {@link ConnectionSetting} ({@link
 *       #pin}).
 * </ul>
 *
 * <p>These pin it while they last:
 *
 * <ul>
 *   <li>another open statement or result ({@link #opened});
 *   <li>a transaction, another connection of the thread, or having read settings in which the
 *       pool's sessions differ ({@link Session#canGiveBack});
 *   <li>a waiting statement that cannot be repeated ({@link QueuedStatement#giveBackConnection}).
 * </ul>
 *
 * <p>Until it is pinned, only the checkout's thread touches this state. Any other thread pins it
 * first, under {@link ConnectionHolder#lock()}, which is held for a whole give-back. So no thread
 * is ever left with a connection that is on its way to the pool.
 */
final class Pinning {
  /** The kinds of statement that may be there to set a variable or the schema. */
  private static final Set<Kind> MAY_SET = EnumSet.of(Kind.SELECT, Kind.CALL, Kind.OTHER);

  private final Session session;
  private final Thread owner = Thread.currentThread();

  /** False for a connection that is pinned from the start. */
  private final boolean mayGiveBack;

  private volatile boolean pinnedLater;
  private int open;
  private @Nullable ConnectionSettings settings;
  private @Nullable PlainArrays arrays;

  Pinning(Session session) {
    this.session = session;
    this.mayGiveBack = session.mayGiveBack();
  }

  /** Whether it is pinned until it is closed, so that there is no use in recording anything. */
  boolean isPinned() {
    return !mayGiveBack || pinnedLater;
  }

  void pin(PinReason reason) {
    session.pinnedBy(reason);
    if (!isPinned()) {
      ReentrantLock lock = session.holder().lock();
      lock.lock();
      try {
        pinnedLater = true;
      } finally {
        lock.unlock();
      }
    }
  }

  /** Called before the application gets an object of the pool's or the driver's. */
  void unwrapped() {
    pin(PinReason.UNWRAP);
    session.unwrapped();
  }

  /** Called before the real connection is used. */
  void used() {
    if (Thread.currentThread() != owner) {
      pin(PinReason.OTHER_THREAD);
    }
  }

  /** Called before a statement goes to the database. */
  void runs(Shape shape) {
    if (!mayGiveBack) {
      return;
    }
    SessionUse use = shape.sessionUse();
    if (use.leavesState()) {
      pin(PinReason.SQL);
      if (MAY_SET.contains(shape.kind()) && !shape.has(Trait.DDL)) {
        session.holder().sessionChanged();
      }
    } else if (use.readsSettings()) {
      session.holder().sessionRead();
    }
  }

  void handedOut(@Nullable Object value) {
    if ((!isPinned() || session.timer().isRunning())
        && (Snapshots.isStreamOrLob(value)
            || value instanceof Array
            || value instanceof ResultSet
            || value instanceof Struct
            || value instanceof Ref)) {
      pin(PinReason.DATABASE_OBJECT);
      if (Snapshots.isStreamOrLob(value) || value instanceof ResultSet) {
        session.timer().readsUnseen();
      }
    }
  }

  /** Counts a statement, or a result that belongs to none. */
  void opened() {
    open++;
  }

  void closed() {
    used();
    open--;
    returnKeptConnection();
  }

  /** Called before a setter, while the driver can still report the old value. */
  void changing(ConnectionSetting setting) {
    Connection real = session.holder().attached();
    if (!isPinned() && real != null && !settings().noteOriginal(setting, real)) {
      pin(PinReason.SETTER);
    }
  }

  /** Called after a setter has succeeded, or in its place while the connection is given back. */
  void changed(ConnectionSetting setting, Object value) {
    if (settings != null) {
      settings.put(setting, value);
    }
  }

  /** What a setting was when the connection was given back, or has been set to since; or null. */
  @Nullable Object valueOf(ConnectionSetting setting) {
    return settings == null ? null : settings.get(setting);
  }

  private ConnectionSettings settings() {
    if (settings == null) {
      settings = new ConnectionSettings();
    }
    return settings;
  }

  void createdArray(Array array, String typeName, Object @Nullable [] elements) {
    if (!isPinned()) {
      arrays = arrays == null ? new PlainArrays() : arrays;
      if (!arrays.add(array, typeName, elements)) {
        pin(PinReason.DATABASE_OBJECT);
      }
    }
  }

  /** Whether a parameter is an array that can be made again on another connection. */
  boolean canRecreate(@Nullable Object value) {
    return arrays != null && arrays.contains(value);
  }

  /** The parameter itself, or the elements of an array that was made from plain values. */
  @Nullable Object plain(@Nullable Object value) {
    return arrays == null ? value : arrays.elementsOf(value);
  }

  /** The parameter itself, unless it is an array of a connection that has been given back. */
  @Nullable Object current(@Nullable Object value) throws SQLException {
    if (session.timer().isRunning() && Snapshots.isStreamOrLob(value)) {
      session.timer().readsUnseen(); // Some drivers upload it inside the setter.
    }
    return arrays == null ? value : arrays.current(value, session);
  }

  /**
   * Gives the connection back, unless it is pinned.
   *
   * @param waiting the one statement that may be open, or null if none may
   */
  void giveBack(@Nullable QueuedStatement waiting) {
    if (isPinned()) {
      return;
    }
    ReentrantLock lock = session.holder().lock();
    lock.lock();
    try {
      Connection real = session.holder().attached();
      if (!pinnedLater
          && real != null
          && open == (waiting == null ? 0 : 1)
          && session.canGiveBack(real)) {
        settings().readAll(real);
        if (waiting != null) {
          session.ownedBy(waiting.connection);
          waiting.detach(real);
        }
        if (arrays != null) {
          arrays.connectionGivenBack();
        }
        session.holder().giveBack(settings());
      }
    } catch (SQLException | RuntimeException inDoubt) {
      Log.get().debug("A statement keeps its connection, which could not be asked", inDoubt);
    } finally {
      lock.unlock();
    }
  }

  /**
   * A connection that was kept for waiters goes back after its statement if others still need it.
   * Else this thread could block, holding it, on a Java lock that one of them has.
   */
  void returnKeptConnection() {
    if (open == 0
        && session.holder().hasTakenKeptConnection()
        && !session.dialect().remembersPreviousStatement()) {
      giveBack(null);
    }
  }
}
