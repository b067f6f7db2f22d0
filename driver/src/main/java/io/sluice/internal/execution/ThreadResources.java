package io.sluice.internal.execution;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.dialect.Blocking;
import io.sluice.internal.queueing.HeldResources;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.runtime.ThreadContext;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Finds what the current thread holds, across all of its sessions. */
public final class ThreadResources {
  private ThreadResources() {}

  /** What the thread of a statement that is about to wait holds. */
  static HeldResources heldBy(Session own, Execution waiter) {
    List<Session> sessions = own.registry().of(ThreadContext.current());
    if (!sessions.contains(own)) {
      sessions.add(own);
    }
    List<Limit> limits = new ArrayList<>(0);
    List<Session> lockHolders = new ArrayList<>(0);
    List<Session> routineCallers = new ArrayList<>(0);
    boolean holdsLocks = false;
    boolean inTransaction = false;
    for (Session session : sessions) {
      holdsLocks |= session.transaction().holdsLocks();
      inTransaction |= session.transaction().isOpen();
      if (session.transaction().mayBlock()) {
        lockHolders.add(session);
      } else if (session.transaction().ranRoutine()) {
        routineCallers.add(session);
      }
      session.executions().forEach(other -> limits.addAll(other.limits()));
    }
    if (inTransaction) {
      // Behind PgBouncer an idle connection waits for a server's, of which a transaction keeps one.
      routineCallers.removeIf(session -> !session.transaction().isOpen());
    }
    return new HeldResources(
        limits,
        holdsLocks,
        !lockHolders.isEmpty(),
        inTransaction,
        !routineCallers.isEmpty(),
        ThreadContext.submitters().isEmpty() ? null : () -> anySubmitterHolds(own.registry()),
        own.holder().isPooled() ? Math.max(1, connectionsFrom(own.context(), sessions)) : 1,
        () -> askDatabase(own, waiter, lockHolders, routineCallers));
  }

  private static boolean anySubmitterHolds(SessionRegistry<Session> registry) {
    for (ThreadContext submitter : ThreadContext.submitters()) {
      for (Session session :
          submitter.thread() == Thread.currentThread()
              ? List.<Session>of()
              : registry.of(submitter)) {
        if (session.transaction().holdsLocks()
            || session.executions().stream().anyMatch(other -> other.state().isStream())) {
          return true;
        }
      }
    }
    return false;
  }

  private static Blocking askDatabase(
      Session own, Execution waiter, List<Session> lockHolders, List<Session> routineCallers)
      throws SQLException {
    Blocking verdict = Blocking.NO;
    for (Session session : lockHolders) {
      Blocking answer = session.transaction().mayBlock() ? ask(session, own, waiter) : Blocking.NO;
      if (answer == Blocking.YES) {
        return answer;
      }
      verdict = answer == Blocking.UNKNOWN ? answer : verdict;
    }
    for (Session session : routineCallers) {
      if (ask(session, own, waiter) == Blocking.YES) {
        return Blocking.YES;
      }
    }
    return verdict;
  }

  private static Blocking ask(Session session, Session own, Execution waiter) throws SQLException {
    if (session.equals(own)) {
      return own.gate().blocksAnyone(waiter);
    } else if (!session.belongsTo(Thread.currentThread())) {
      return Blocking.NO; // The thread has handed it on, or back to a pool.
    }
    try {
      return session.gate().blocksAnyone(null);
    } catch (SQLException closed) {
      // The dialect has closed that connection, so its next call fails and nothing is lost unseen.
      Log.get().warn("A connection broke while Sluice asked it about locks", closed);
      return Blocking.NO;
    }
  }

  /** How many of these sessions have a connection of one source. */
  public static int connectionsFrom(SessionContext source, List<Session> sessions) {
    int count = 0;
    for (Session session : sessions) {
      count += session.source() == source && session.holder().attached() != null ? 1 : 0;
    }
    return count;
  }

  /**
   * Whether the thread holds another connection. One from a URL counts only in a transaction or
   * with a lock, since a pool above may have taken it back unseen.
   */
  static boolean holdsOtherThan(Session own) {
    for (Session session : own.registry().of(ThreadContext.current())) {
      boolean held =
          session.holder().isPooled()
              ? session.holder().attached() != null
              : session.transaction().mayBlock();
      if (held && !session.equals(own) && !session.passesThrough()) {
        return true;
      }
    }
    return false;
  }
}
