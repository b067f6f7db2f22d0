package io.sluice.internal.engine;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Standing;
import io.sluice.internal.admission.Ticket;
import io.sluice.internal.dialect.Blocking;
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
      Connection real = session.link.borrowed();
      if (real == null || !session.transaction.mayBlock() || session.isClosed()) {
        continue;
      }
      // A connection that is in the middle of another statement would keep the question waiting.
      Blocking answer =
          session.isRunning()
              ? Blocking.UNKNOWN
              : session.dialect().blocksAnyone(real, session.transaction.hasSnapshot());
      if (answer == Blocking.YES) {
        return answer;
      }
      verdict = answer == Blocking.UNKNOWN ? answer : verdict;
    }
    return verdict;
  }
}
