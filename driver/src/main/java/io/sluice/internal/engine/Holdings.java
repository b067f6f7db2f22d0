package io.sluice.internal.engine;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Standing;
import io.sluice.internal.admission.Ticket;
import io.sluice.internal.dialect.Blocking;
import io.sluice.internal.routing.History;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;

/**
 * The slots and locks that a statement's connection and thread hold already. The statements that
 * run may be waiting for just those, so they decide how it stands in the queue.
 */
final class Holdings {
  private final Execution execution;
  private final List<Limit> slots = new ArrayList<>(0);
  private final List<Session> blockers = new ArrayList<>(0);
  private boolean locks;

  /** Call on the statement's thread. */
  Holdings(Execution execution) {
    this.execution = execution;
    List<Session> sessions = ThreadSessions.current();
    if (!sessions.contains(execution.session)) {
      sessions.add(execution.session);
    }
    for (Session session : sessions) {
      if (session.transaction.mayBlock()) {
        blockers.add(session);
        locks |= session.transaction.holdsLocks();
      }
      for (Execution other : session.executions()) {
        Ticket ticket = other.phase() == Execution.Phase.ADMITTING ? null : other.ticket;
        if (ticket != null) {
          slots.addAll(ticket.limits());
        }
      }
    }
  }

  /** Whether a write or a lock is among them. */
  boolean includeLocks() {
    return locks;
  }

  /** Whether anyone could be waiting for them. */
  boolean mayBlock() {
    return !blockers.isEmpty() || !slots.isEmpty();
  }

  /**
   * Whether this is a lock holder's statement that is not short, but probably will be. Waits for
   * locks make short shapes look slow, and at start-up every shape is new.
   */
  boolean areLikelySoonFreed() {
    History history = execution.sql.shape().history(execution.batch);
    return locks && (history.hasRun() ? history.canBeShort() : locksRows(execution));
  }

  /**
   * Whether a slow run ended just after a lock holder was let past a limit. It then probably spent
   * its time waiting for that holder, which is Sluice's doing and not the shape's.
   */
  static boolean wasVictim(Execution execution, long took) {
    long beforeEnd = execution.startedAt + took - execution.session.source.engine.lastRescue;
    return beforeEnd < History.SHORT_NANOS && locksRows(execution);
  }

  private static boolean locksRows(Execution execution) {
    Shape shape = execution.sql.shape().shape();
    return shape.has(Trait.WRITES) && !shape.has(Trait.ETL);
  }

  boolean includeSlots() {
    return !slots.isEmpty();
  }

  /** {@code blocking} is what is known of whether the locks keep anyone waiting. */
  Standing standing(Blocking blocking) {
    if (blocking == Blocking.YES
        || (locks && execution.sql.shape().history(execution.batch).isShort())) {
      return Standing.PASSING;
    }
    boolean rescuable = !slots.isEmpty() || blocking == Blocking.UNKNOWN;
    return slots.isEmpty()
        ? new Standing(Standing.ORDINARY.passes(), locks, rescuable)
        : new Standing(slots::contains, locks, rescuable);
  }

  /** Asks each connection that may hold a lock whether anyone waits for it. */
  Blocking askDatabase() {
    Blocking verdict = Blocking.NO;
    for (Session session : blockers) {
      Blocking answer = session.equals(execution.session) ? ask(session) : askOther(session);
      if (answer == Blocking.YES) {
        return answer;
      }
      verdict = answer == Blocking.UNKNOWN ? answer : verdict;
    }
    return verdict;
  }

  /**
   * The thread may have handed this connection on, or back to a pool. A statement that another
   * thread begins on it is either seen here or waits for the lock, so it never meets the question.
   */
  private static Blocking askOther(Session session) {
    if (!session.connectionLock().tryLock()) {
      return Blocking.UNKNOWN;
    }
    try {
      boolean busy = false;
      for (Execution other : session.executions()) {
        busy |= other.phase() != Execution.Phase.STREAMING;
      }
      if (!session.belongsToCurrentThread()) {
        return Blocking.NO;
      }
      return busy ? Blocking.UNKNOWN : ask(session);
    } finally {
      session.connectionLock().unlock();
    }
  }

  private static Blocking ask(Session session) {
    Connection real = session.holder.attached();
    if (real == null || !session.transaction.mayBlock() || session.isClosed()) {
      return Blocking.NO;
    }
    // A connection that is in the middle of another statement would keep the question waiting.
    return session.isRunning()
        ? Blocking.UNKNOWN
        : session.dialect().blocksAnyone(real, session.transaction.canBeAsked());
  }
}
