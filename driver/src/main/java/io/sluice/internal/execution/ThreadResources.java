package io.sluice.internal.execution;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.autopilot.Run;
import io.sluice.internal.connection.Checkout;
import io.sluice.internal.connection.CheckoutAdmission;
import io.sluice.internal.dialect.Blocking;
import io.sluice.internal.queueing.HeldResources;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.runtime.ThreadContext;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
      Checkout checkout = session.holder().checkout();
      Run run = checkout == null ? null : checkout.run();
      limits.addAll(run == null ? List.of() : run.limits());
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
        submitterHolds(own.registry()),
        own.transaction().admittedIn(),
        () -> askDatabase(own, waiter, lockHolders, routineCallers));
  }

  /** What the callers of one pool's {@code getConnection} hold. */
  public static CheckoutAdmission.Caller ofCallers(
      SessionRegistry<Session> registry, SessionContext source) {
    return new CheckoutAdmission.Caller() {
      @Override
      public boolean holdsConnection() {
        return registry.of(ThreadContext.current()).stream()
            .anyMatch(session -> session.holder().isPooled() || holdsItsConnection(session));
      }

      @Override
      public boolean dependsOnThisPool() {
        return Stream.concat(registry.of(ThreadContext.current()).stream(), ofSubmitters(registry))
            .anyMatch(session -> session.source() == source && holdsItsConnection(session));
      }

      @Override
      public @Nullable BooleanSupplier submitterHolds() {
        return ThreadResources.submitterHolds(registry);
      }
    };
  }

  private static @Nullable BooleanSupplier submitterHolds(SessionRegistry<Session> registry) {
    return ThreadContext.submitters().isEmpty()
        ? null
        : () -> ofSubmitters(registry).anyMatch(ThreadResources::keepsWorkersWaiting);
  }

  private static Stream<Session> ofSubmitters(SessionRegistry<Session> registry) {
    return ThreadContext.submitters().stream()
        .filter(submitter -> submitter.thread() != Thread.currentThread())
        .flatMap(submitter -> registry.of(submitter).stream());
  }

  /**
   * One from a URL counts only with a lock or a stream, since a pool above may have taken it back
   * unseen.
   */
  private static boolean keepsWorkersWaiting(Session session) {
    return session.holder().isPooled()
        || session.transaction().holdsLocks()
        || session.executions().stream().anyMatch(other -> other.state().isStream());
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

  /** One that has been given back counts too, since it keeps its place in its queue. */
  static boolean hasOtherCheckout(Session own) {
    return own.registry().of(ThreadContext.current()).stream()
        .anyMatch(session -> !session.equals(own) && session.holder().isPooled());
  }

  /** Whether the thread holds another connection. */
  static boolean holdsOtherThan(Session own) {
    return own.registry().of(ThreadContext.current()).stream()
        .anyMatch(session -> !session.equals(own) && holdsItsConnection(session));
  }

  /**
   * One from a URL counts only in a transaction or with a lock, since a pool above may have taken
   * it back unseen.
   */
  private static boolean holdsItsConnection(Session session) {
    return !session.passesThrough()
        && (session.holder().isPooled()
            ? session.holder().attached() != null
            : session.transaction().mayBlock());
  }
}
