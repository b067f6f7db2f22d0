package io.sluice.internal.execution;

import io.sluice.internal.routing.QueueLimits;
import io.sluice.internal.sql.Kind;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a connection may hold that others can wait for, as far as its statements show. A transaction
 * begins at its first statement. Used by the thread that uses the connection.
 */
public final class Transaction {
  /** Locks of MySQL's that are not counted: one UNLOCK TABLES frees all. */
  private enum TableLocks {
    NONE,
    /** A statement that takes or frees them failed, perhaps after it did so. */
    POSSIBLE,
    HELD;

    TableLocks after(boolean locks, boolean succeeded) {
      if (succeeded) {
        return locks ? HELD : NONE;
      }
      return locks || this != NONE ? POSSIBLE : NONE;
    }
  }

  private boolean autoCommit;
  private boolean open;
  private boolean hasSnapshot;
  private boolean hasRead;
  private boolean wrote;
  private boolean didWork;
  private boolean ranCommands;
  private boolean ranRoutine;
  private Set<QueueLimits> admittedIn = Set.of();
  private TableLocks tableLocks = TableLocks.NONE;
  private TableLocks globalLock = TableLocks.NONE;
  private int sessionLocks;

  /** A failed try is followed by no unlock, so these earn no place ahead of others. */
  private long triedLocks;

  Transaction(boolean autoCommit) {
    this.autoCommit = autoCommit;
  }

  boolean autoCommit() {
    return autoCommit;
  }

  boolean isOpen() {
    return open;
  }

  /**
   * Whether it has read or written. Before that, an EXPLAIN on this connection would take the
   * REPEATABLE READ snapshot too early.
   */
  boolean hasSnapshot() {
    return hasSnapshot;
  }

  /** Whether it has done more than begin and set itself up. */
  boolean isUnderWay() {
    return hasSnapshot || wrote;
  }

  /** Whether it has run a query that takes no locks. */
  boolean hasRead() {
    return hasRead;
  }

  /** Whether the connection has ever run more than queries and writes. */
  boolean ranCommands() {
    return ranCommands;
  }

  /** Whether code has run that may have taken a session's lock or changed a setting unseen. */
  boolean ranRoutine() {
    return ranRoutine;
  }

  /** Whether a statement would open a transaction. */
  boolean isBegunBy(Shape shape) {
    return !open && (!autoCommit || shape.has(Trait.BEGINS));
  }

  /** Whether it has written or taken a lock. */
  boolean holdsLocks() {
    return wrote
        || sessionLocks > 0
        || tableLocks == TableLocks.HELD
        || globalLock == TableLocks.HELD;
  }

  /** Whether anyone could be waiting for it. Even a reader keeps a migration waiting. */
  boolean mayBlock() {
    return hasSnapshot
        || holdsLocks()
        || triedLocks > 0
        || tableLocks != TableLocks.NONE
        || globalLock != TableLocks.NONE;
  }

  /** Whether a query would leave its view as it is. LOCK comes before the view is fixed. */
  boolean canBeAsked() {
    return didWork;
  }

  void autoCommit(boolean on) {
    autoCommit = on;
  }

  /** Notes a savepoint, which MariaDB does not report as an open transaction. */
  void begin() {
    open = true;
    ranCommands = true;
  }

  /** The queues in which it has run a statement. */
  Set<QueueLimits> admittedIn() {
    return admittedIn;
  }

  void admittedIn(QueueLimits queue) {
    if (admittedIn.isEmpty()) {
      admittedIn = Set.of(queue);
    } else if (!admittedIn.contains(queue)) {
      admittedIn = Stream.concat(admittedIn.stream(), Stream.of(queue)).collect(Collectors.toSet());
    }
  }

  void end() {
    admittedIn = Set.of();
    open = false;
    hasSnapshot = false;
    hasRead = false;
    wrote = false;
    didWork = false;
  }

  /** Notes a statement that reached the database, and tells whether it ended the transaction. */
  boolean ran(Shape shape, boolean succeeded) {
    ranCommands |= !shape.has(Trait.EXPLAINABLE);
    ranRoutine = ranRoutine || mayRunRoutine(shape);
    countSessionLocks(shape, succeeded);
    if (shape.has(Trait.TABLE_LOCK) || shape.has(Trait.TABLE_UNLOCK)) {
      followTableLocks(shape, succeeded);
    }
    if (shape.has(Trait.GLOBAL_LOCK) || shape.has(Trait.GLOBAL_UNLOCK)) {
      globalLock = globalLock.after(shape.has(Trait.GLOBAL_LOCK), succeeded);
    }
    // A script may have failed before its COMMIT, or have begun the next transaction after it.
    if (shape.has(Trait.ENDS) && (!shape.has(Trait.MULTI) || (succeeded && autoCommit))) {
      end();
      return true;
    }
    if (!autoCommit
        || (shape.has(Trait.BEGINS) && (succeeded || shape.has(Trait.MULTI)))
        || shape.has(Trait.ENDS)) {
      open = true;
    }
    if (open) {
      hasSnapshot |= shape.has(Trait.MANAGED);
      hasRead |= succeeded && shape.has(Trait.SELECT_FAMILY) && !shape.has(Trait.WRITES_OR_LOCKS);
      wrote |= shape.has(Trait.WRITES_OR_LOCKS);
      didWork =
          didWork || (shape.has(Trait.MANAGED) ? !shape.has(Trait.LOCK) : shape.has(Trait.DDL));
    }
    return false;
  }

  private static boolean mayRunRoutine(Shape shape) {
    Kind kind = shape.kind();
    return shape.has(Trait.MANAGED)
        && !shape.has(Trait.DDL)
        && (kind == Kind.SELECT || kind == Kind.CALL || kind == Kind.OTHER)
        && shape.sessionUse().leavesState();
  }

  private void followTableLocks(Shape shape, boolean succeeded) {
    boolean locks = shape.has(Trait.TABLE_LOCK);
    if (succeeded && !locks && tableLocks == TableLocks.HELD && !shape.has(Trait.MULTI)) {
      // Freeing the tables commits.
      wrote = false;
      admittedIn = Set.of();
    }
    tableLocks = tableLocks.after(locks, succeeded);
  }

  private void countSessionLocks(Shape shape, boolean succeeded) {
    // A text that both locks and unlocks may leave the lock or not.
    boolean unlocks = shape.has(Trait.SESSION_UNLOCK) || shape.has(Trait.SESSION_UNLOCK_ALL);
    if (succeeded && shape.has(Trait.SESSION_LOCK) && !unlocks) {
      sessionLocks++;
    } else if (shape.has(Trait.SESSION_LOCK) || shape.has(Trait.TRIES_SESSION_LOCK)) {
      triedLocks++;
    } else if (succeeded && shape.has(Trait.SESSION_UNLOCK_ALL)) {
      sessionLocks = 0;
      triedLocks = 0;
    } else if (succeeded && shape.has(Trait.SESSION_UNLOCK)) {
      if (triedLocks > 0 && sessionLocks == 0) {
        triedLocks--;
      } else if (sessionLocks > 0) {
        sessionLocks--;
      }
    }
  }
}
