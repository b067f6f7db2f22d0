package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.dialect.Blocking;
import io.sluice.internal.dialect.Dialect;
import io.sluice.internal.dialect.SessionOverrides;
import io.sluice.internal.routing.Router;
import io.sluice.internal.sql.Kind;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The gate for all SQL that Sluice sends on one of the application's connections: a question for a
 * cost or about locks, and per-statement overrides.
 *
 * <p>Such SQL needs the connection to itself. It would wait for ever behind a COPY, and another
 * thread's statement could land in its transaction. So none is sent:
 *
 * <ul>
 *   <li>once the connection is <em>shared</em>: a driver's own object was unwrapped from it, or two
 *       threads were seen using it at once. That lasts until it goes back to its pool;
 *   <li>while it is <em>busy</em> with another statement, or may be inside another thread's call.
 * </ul>
 *
 * <p>The sender takes {@link #lock} and then looks for other users. A statement or a call announces
 * itself and then waits for the lock, so one of the two always sees the other.
 */
public final class InternalSqlGate {
  private static final AtomicReferenceFieldUpdater<InternalSqlGate, @Nullable ReentrantLock> LOCK =
      AtomicReferenceFieldUpdater.newUpdater(InternalSqlGate.class, ReentrantLock.class, "lock");

  private final Session session;

  /** Null until the first question, which most connections never see. */
  private volatile @Nullable ReentrantLock lock;

  /** Whether the lock is held for a whole statement, so that only statements wait for it. */
  private volatile boolean overriding;

  private volatile boolean shared;

  /** Whether a thread other than the last statement's has called the connection since. */
  private volatile boolean calledByOtherThread;

  private boolean ranRoutine;

  InternalSqlGate(Session session) {
    this.session = session;
  }

  /** Called before the application gets an object through which Sluice sees no calls. */
  public void unwrapped() {
    if (!session.passesThrough()) {
      share();
      awaitQuestion();
    }
  }

  /** Called when a pool above a {@code jdbc:sluice:} URL has taken the connection back. */
  public void returnedToPool() {
    shared = false;
  }

  /** Called before a method of the connection or of its metadata goes to the driver. */
  public void beforeCall() {
    if (!session.belongsToCurrentThread()) {
      if (!calledByOtherThread) {
        calledByOtherThread = true;
      }
      if (session.hasCurrent()) {
        share();
      }
    }
    awaitQuestion();
  }

  private void share() {
    shared = true;
    session.watchForReturn();
  }

  private void awaitQuestion() {
    if (lock != null && !overriding) {
      awaitLock();
    }
  }

  @SuppressWarnings("LockNotBeforeTry") // Nothing happens under the lock.
  private void awaitLock() {
    ReentrantLock current = lock;
    if (current != null && current.isLocked()) {
      current.lock();
      current.unlock();
    }
  }

  /** Called before a statement goes to the driver. */
  void beforeStatement(Execution execution) throws SQLException {
    awaitLock();
    if (calledByOtherThread) {
      calledByOtherThread = false;
    }
    Dialect dialect = session.dialect();
    boolean checks = dialect.needsCheck() && beginsTransaction(execution) && mayAskLater(execution);
    // The undo takes a snapshot, so in a transaction it waits for a statement that takes one too.
    boolean undoes =
        dialect.hasPendingUndo()
            && (!session.transaction.isOpen() || execution.sql.stats().shape().has(Trait.TUNABLE));
    if ((checks || undoes) && begin(execution)) {
      try {
        if (checks) {
          dialect.check(session.holder.connection());
        }
        if (undoes) {
          dialect.runPendingUndo(session.holder.connection());
        }
      } finally {
        end();
      }
    }
  }

  private boolean beginsTransaction(Execution execution) {
    Transaction transaction = session.transaction;
    return !transaction.isOpen()
        && (!transaction.autoCommit() || execution.sql.stats().shape().has(Trait.BEGINS));
  }

  /** Whether the settings could lead to a question inside a transaction. */
  private boolean mayAskLater(Execution execution) {
    Router router = session.engine().router();
    return router.limitsStatements() || (router.asksCosts() && execution.plan != null);
  }

  /** Notes a statement that reached the database. */
  void ran(Shape shape) {
    if (!ranRoutine && shape.has(Trait.MANAGED) && !shape.has(Trait.DDL)) {
      Kind kind = shape.kind();
      ranRoutine =
          (kind == Kind.SELECT || kind == Kind.CALL || kind == Kind.OTHER)
              && shape.sessionUse().leavesState();
    }
  }

  /** Whether code has run that may have taken a session's lock or changed a setting unseen. */
  boolean hasRunRoutine() {
    return ranRoutine;
  }

  /** Asks for the sake of a waiting statement, of this connection or another of its thread. */
  Blocking blocksAnyone(Execution waiter) throws SQLException {
    Connection real = session.holder.attached();
    if (real == null || session.isClosed()) {
      return Blocking.NO;
    } else if (!begin(waiter)) {
      return Blocking.UNKNOWN;
    }
    try {
      return session.dialect().blocksAnyone(real, session.transaction.canBeAsked());
    } finally {
      end();
    }
  }

  /** Sets the overrides for a statement. Other statements wait until they are taken back. */
  SessionOverrides applyOverrides(Execution execution, long memoryBytes, int parallelism)
      throws SQLException {
    if (!begin(execution)) {
      return SessionOverrides.NONE;
    }
    SessionOverrides overrides = SessionOverrides.NONE;
    try {
      overrides =
          session.dialect().applyOverrides(session.holder.connection(), memoryBytes, parallelism);
    } finally {
      if (overrides == SessionOverrides.NONE) {
        end();
      }
    }
    return overrides == SessionOverrides.NONE ? overrides : holdUntilFinished(overrides);
  }

  private SessionOverrides holdUntilFinished(SessionOverrides overrides) {
    overriding = true;
    return succeeded -> {
      try {
        overriding = false;
        overrides.finish(succeeded);
      } finally {
        end();
      }
    };
  }

  /** Takes the connection for Sluice's own SQL, if it can. If so, call {@link #end}. */
  boolean begin(Execution sender) {
    if (!isFreeFor(sender)) {
      return false; // Before the lock, which may be held for a whole statement.
    }
    if (lock == null) {
      LOCK.compareAndSet(this, null, new ReentrantLock());
    }
    ReentrantLock current = requireNonNull(lock);
    // A waiter for another connection must keep its own deadlines.
    if (sender.session.equals(session)) {
      current.lock();
    } else if (!current.tryLock()) {
      return false;
    }
    boolean free = isFreeFor(sender);
    if (!free) {
      end();
    }
    return free;
  }

  void end() {
    requireNonNull(lock).unlock();
  }

  private boolean isFreeFor(Execution sender) {
    boolean own = sender.session.equals(session);
    for (Execution other : session.executions()) {
      boolean ofOtherThread = other.thread != Thread.currentThread();
      if (other.phase() == Execution.Phase.STREAMING) {
        if (ofOtherThread || requireNonNull(other.stream).isFetching()) {
          return false;
        }
      } else if (!other.equals(sender)) {
        if (own && ofOtherThread) {
          share();
        }
        return false;
      }
    }
    // On its own connection, the sender's statement would wait for that call anyway.
    return !shared && (own || (!calledByOtherThread && session.belongsToCurrentThread()));
  }
}
