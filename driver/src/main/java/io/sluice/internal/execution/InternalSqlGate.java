package io.sluice.internal.execution;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.connection.ConnectionHolder;
import io.sluice.internal.dialect.Blocking;
import io.sluice.internal.dialect.Dialect;
import io.sluice.internal.dialect.OptionalCall;
import io.sluice.internal.dialect.Roles;
import io.sluice.internal.dialect.SessionOverrides;
import io.sluice.internal.dialect.YesOrNo;
import io.sluice.internal.routing.Router;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The gate for all SQL that Sluice sends on one of the application's connections: a question for a
 * cost, about locks, roles or a pause, and per-statement overrides.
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
 * itself and then waits for the lock, so one of the two always sees the other. A {@code sender} is
 * the execution of this connection that the SQL is for, or null for a waiter of another connection.
 */
public final class InternalSqlGate {
  /** Who else uses the connection. */
  enum OtherUse {
    NONE,
    BUSY,
    /** Another thread is inside a statement. */
    CONCURRENT
  }

  /** The session whose connection this guards. */
  interface Owner {
    SessionContext context();

    ConnectionHolder holder();

    Transaction transaction();

    boolean belongsTo(Thread thread);

    OtherUse useOtherThan(@Nullable Object sender);

    /**
     * Has {@link #returnedToPool} called at the next return to a pool above, if that can be seen.
     */
    void watchForReturn();
  }

  private static final AtomicReferenceFieldUpdater<InternalSqlGate, @Nullable ReentrantLock> LOCK =
      AtomicReferenceFieldUpdater.newUpdater(InternalSqlGate.class, ReentrantLock.class, "lock");

  private final Owner owner;

  /** Null until the first question, which most connections never see. */
  private volatile @Nullable ReentrantLock lock;

  /** Whether the lock is held for a whole statement, so that only statements wait for it. */
  private volatile boolean overriding;

  private volatile boolean shared;

  /** Whether a thread other than the last statement's has called the connection since. */
  private volatile boolean calledByOtherThread;

  InternalSqlGate(Owner owner) {
    this.owner = owner;
  }

  /** Called before the application gets an object through which Sluice sees no calls. */
  void unwrapped() {
    share();
    awaitQuestion();
  }

  /** Whether the connection may be in use with no call that Sluice sees. */
  boolean isShared() {
    return shared;
  }

  /** Called when a pool above a {@code jdbc:sluice:} URL has taken the connection back. */
  void returnedToPool() {
    shared = false;
  }

  /** Called before a method of the connection or of its metadata goes to the driver. */
  public void beforeCall() {
    if (!owner.belongsTo(Thread.currentThread())) {
      if (!calledByOtherThread) {
        calledByOtherThread = true;
      }
      if (owner.useOtherThan(null) == OtherUse.CONCURRENT) {
        share();
      }
    }
    awaitQuestion();
  }

  private void share() {
    shared = true;
    owner.watchForReturn();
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

  /** Called before a statement goes to the driver. {@code queued} is whether a queue took it. */
  void beforeStatement(Object sender, Shape shape, boolean queued) throws SQLException {
    awaitLock();
    if (calledByOtherThread) {
      calledByOtherThread = false;
    }
    Dialect dialect = dialect();
    boolean checks =
        dialect.needsCheck() && owner.transaction().isBegunBy(shape) && mayAskLater(queued);
    // The undo takes a snapshot, so in a transaction it waits for a statement that takes one too.
    boolean undoes =
        dialect.hasPendingUndo() && (!owner.transaction().isOpen() || shape.has(Trait.TUNABLE));
    if ((checks || undoes) && begin(sender)) {
      try {
        if (checks) {
          dialect.check(real());
        }
        if (undoes) {
          dialect.runPendingUndo(real());
        }
      } finally {
        end();
      }
    }
  }

  /** Whether the settings could lead to a question inside a transaction. */
  private boolean mayAskLater(boolean queued) {
    Router router = owner.context().queues().router();
    return router.limitsStatements()
        || (router.asksCosts() && queued)
        || router.settings().namesRoles();
  }

  /** Whether anyone waits for a lock that this connection holds. */
  Blocking blocksAnyone(@Nullable Object sender) throws SQLException {
    Connection real = owner.holder().attached();
    if (real == null || owner.holder().isClosed()) {
      return Blocking.NO;
    } else if (!begin(sender)) {
      return Blocking.UNKNOWN;
    }
    try {
      return dialect().blocksAnyone(real, owner.transaction().canBeAsked());
    } finally {
      end();
    }
  }

  /**
   * Asks a question before or after a statement of the current thread's.
   *
   * @return {@code unknown} if the question may not be sent, or fails
   * @throws SQLException only if the connection has broken
   */
  public <T> T ask(OptionalCall<T> question, T unknown) throws SQLException {
    Connection real = real();
    if (!begin(this)) {
      return unknown;
    }
    try {
      return OptionalCall.orElse(real, question, unknown);
    } finally {
      end();
    }
  }

  /** Runs a {@code pause_when} for a statement that waits; null if it may not be sent. */
  @Nullable Boolean isPaused(Object sender, String query) throws SQLException {
    if (mayBeInTransaction() || !begin(sender)) {
      return null;
    }
    try {
      return dialect().reportsTransaction(real()) ? null : YesOrNo.ask(real(), query);
    } finally {
      end();
    }
  }

  /** Whether a transaction is open, or one of JTA's may be. */
  boolean mayBeInTransaction() {
    return owner.transaction().isOpen() || owner.holder().mayBeLentAgain();
  }

  /** The database's users and roles, if it tells. */
  public Roles roles() throws SQLException {
    return ask(() -> dialect().roles(real(), owner.transaction().canBeAsked()), Roles.UNKNOWN);
  }

  /** Sets the overrides for a statement. Other statements wait until they are taken back. */
  SessionOverrides applyOverrides(Object sender, long memoryBytes, int parallelism)
      throws SQLException {
    if (!begin(sender)) {
      return SessionOverrides.NONE;
    }
    SessionOverrides overrides = SessionOverrides.NONE;
    try {
      overrides = dialect().applyOverrides(real(), memoryBytes, parallelism);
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
  boolean begin(@Nullable Object sender) {
    if (!isFreeFor(sender)) {
      return false; // Before the lock, which may be held for a whole statement.
    }
    if (lock == null) {
      LOCK.compareAndSet(this, null, new ReentrantLock());
    }
    ReentrantLock current = requireNonNull(lock);
    // A waiter for another connection must keep its own deadlines.
    if (sender != null) {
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

  private boolean isFreeFor(@Nullable Object sender) {
    OtherUse use = owner.useOtherThan(sender);
    if (use == OtherUse.CONCURRENT && sender != null) {
      share();
    }
    // On its own connection, the sender's statement would wait for another thread's call anyway.
    return use == OtherUse.NONE
        && !shared
        && (sender != null || (!calledByOtherThread && owner.belongsTo(Thread.currentThread())));
  }

  private Dialect dialect() {
    return owner.context().database().dialect();
  }

  private Connection real() throws SQLException {
    return owner.holder().attach(null, 0);
  }
}
