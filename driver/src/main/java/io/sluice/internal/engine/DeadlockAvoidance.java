package io.sluice.internal.engine;

import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.LocalPermit;
import io.sluice.internal.dialect.Blocking;
import io.sluice.internal.routing.RecentLatencies;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides when one statement may pass a limit, because the statements that fill the limit may be
 * waiting for something that its thread holds. A statement that passes is still counted.
 *
 * <p>The earliest row that applies wins. T is {@code deadlock_timeout}. A limit <em>stalls</em>
 * while none of its holders ends, and each statement that passed a stall and still runs doubles the
 * stall that the next one needs.
 *
 * <pre>
 * The thread holds                 and                                  The statement passes
 * a slot                                                                that slot's limits at once
 * a write or a lock                its shape is short                   at once
 * anything                         the database says it blocks someone  at once
 * a write or a lock                the database cannot say, and the
 *                                  statement is probably short          after a stall of T / 32
 * a lock, or a view of the data    the database cannot say              after a stall of T
 * a slot                                                                after a stall of T
 * perhaps a lock from a routine    the statement unlocks                after a stall of T
 * a lock, or an open transaction                                        after a stall of 4 T
 * perhaps a lock from a routine                                         after a stall of half of
 *                                                                       queue_timeout, at least 4 T
 * </pre>
 *
 * <p>The row of 4 T covers what no database reports: a transaction keeps a server connection of
 * PgBouncer, or holds locks on another server. The holder of a write or a lock also waits ahead of
 * other statements, and {@code max_queued} does not refuse it.
 *
 * <p>Only the statement's thread uses an instance. Times are nanoseconds since its wait began.
 */
final class DeadlockAvoidance {
  private static final long NEVER = Long.MAX_VALUE;

  /**
   * A lock holder first asks whether it blocks anyone after this long, and then at doubling
   * intervals up to T, because the statements that it blocks wait for as long as it does.
   */
  private static final long FIRST_QUESTION_NANOS = 10_000_000;

  /** The stall doubles for each pass, so a wrong guess of "short" admits at most five more. */
  private static final int SHORT_STALL_DIVISOR = 32;

  private static final int SLOW_STALL_FACTOR = 4;

  /** Half of the default {@code queue_timeout}, so that a queue with none cannot hang. */
  private static final long LONGEST_STALL_NANOS = 150_000_000_000L;

  private final Execution execution;
  private final List<Limit> slots = new ArrayList<>(0);

  /** The thread's connections that hold a lock or a view of the data, as their SQL shows. */
  private final List<Session> lockHolders = new ArrayList<>(0);

  /** Its other connections that have run a routine, which may have taken a session's lock. */
  private final List<Session> routineCallers = new ArrayList<>(0);

  private final boolean wroteOrLocked;
  private final boolean inTransaction;

  private Blocking lastAnswer = Blocking.NO;

  /** 0 until the first question. */
  private long lastAsked;

  private boolean mayPassStall;

  DeadlockAvoidance(Execution execution) {
    this.execution = execution;
    List<Session> sessions = ThreadSessions.current();
    if (!sessions.contains(execution.session)) {
      sessions.add(execution.session);
    }
    boolean anyLocked = false;
    boolean anyOpen = false;
    for (Session session : sessions) {
      anyLocked |= session.transaction.holdsLocks();
      anyOpen |= session.transaction.isOpen();
      if (session.transaction.mayBlock()) {
        lockHolders.add(session);
      } else if (session.questions.hasRunRoutine()) {
        routineCallers.add(session);
      }
      for (Execution other : session.executions()) {
        LocalPermit permit = other.phase() == Execution.Phase.ADMITTING ? null : other.permit;
        if (permit != null) {
          slots.addAll(permit.limits());
        }
      }
    }
    this.wroteOrLocked = anyLocked;
    this.inTransaction = anyOpen;
  }

  /** Whether the thread holds a write or a lock. */
  boolean holdsLocks() {
    return wroteOrLocked;
  }

  /** Whether the thread is known to hold something that others can wait for. */
  boolean mayBlock() {
    return !lockHolders.isEmpty() || !slots.isEmpty();
  }

  /** How the statement stands in the queue now. */
  BypassPolicy bypass() {
    if (lastAnswer == Blocking.YES || (wroteOrLocked && latencies().isShort())) {
      return BypassPolicy.PASSING;
    }
    return new BypassPolicy(
        slots.isEmpty() ? BypassPolicy.ORDINARY.passes() : slots::contains,
        wroteOrLocked,
        mayPassStall);
  }

  /**
   * Asks the database and passes a stalled limit, each if it is due.
   *
   * @param amend gives the claim the new {@link #bypass}
   * @return when there is next something to do
   * @throws SQLException if the statement's own connection broke during a question
   */
  long checkDeadlines(
      Acquisition acquisition, Runnable amend, long waited, long deadlockTimeout, long queueTimeout)
      throws SQLException {
    boolean changed = false;
    if (waited >= nextQuestion(deadlockTimeout)) {
      lastAsked = waited;
      Limit blockedOn = acquisition.blockedOn();
      // No answer would let the statement pass the pool's size.
      if (blockedOn == null || blockedOn.reach() != Limit.Reach.PHYSICAL) {
        lastAnswer = askDatabase();
        changed = lastAnswer == Blocking.YES || wroteOrLocked; // Its shape may be short by now.
      }
      if (lastAnswer == Blocking.YES) {
        passed();
      }
    }
    long stall = requiredStall(deadlockTimeout, queueTimeout);
    if (changed || mayPassStall != (waited >= stall)) {
      mayPassStall = waited >= stall;
      amend.run();
    }
    // A stall shorter than T is this statement's alone, and must let no other waiter pass.
    long due =
        mayPassStall ? waited + acquisition.bypassStalled(stall, stall < deadlockTimeout) : stall;
    return Math.min(due, nextQuestion(deadlockTimeout));
  }

  private long requiredStall(long deadlockTimeout, long queueTimeout) {
    long slow = Math.min(deadlockTimeout, NEVER / SLOW_STALL_FACTOR) * SLOW_STALL_FACTOR;
    if (lastAnswer == Blocking.UNKNOWN) {
      return isProbablyShort() ? deadlockTimeout / SHORT_STALL_DIVISOR : deadlockTimeout;
    } else if (!slots.isEmpty() || (!routineCallers.isEmpty() && unlocks())) {
      return deadlockTimeout;
    } else if (!lockHolders.isEmpty() || inTransaction) {
      return slow;
    } else if (!routineCallers.isEmpty()) {
      return Math.max(slow, Math.min(queueTimeout / 2, LONGEST_STALL_NANOS));
    }
    return NEVER;
  }

  /** Waits for locks make short shapes look slow, and at start-up every shape is new. */
  private boolean isProbablyShort() {
    return wroteOrLocked
        && (latencies().hasRun() ? latencies().canBeShort() : locksRows(execution));
  }

  private boolean unlocks() {
    Shape shape = execution.sql.stats().shape();
    return shape.has(Trait.SESSION_UNLOCK) || shape.has(Trait.SESSION_UNLOCK_ALL);
  }

  private RecentLatencies latencies() {
    return execution.sql.stats().latencies(execution.batch);
  }

  private long nextQuestion(long deadlockTimeout) {
    if (lastAnswer == Blocking.YES || (lockHolders.isEmpty() && routineCallers.isEmpty())) {
      return NEVER;
    }
    return lastAsked == 0 && !wroteOrLocked
        ? deadlockTimeout
        : lastAsked + Math.min(Math.max(lastAsked, FIRST_QUESTION_NANOS), deadlockTimeout);
  }

  private Blocking askDatabase() throws SQLException {
    Blocking verdict = Blocking.NO;
    for (Session session : lockHolders) {
      Blocking answer = session.transaction.mayBlock() ? ask(session) : Blocking.NO;
      if (answer == Blocking.YES) {
        return answer;
      }
      verdict = answer == Blocking.UNKNOWN ? answer : verdict;
    }
    for (Session session : routineCallers) {
      // Behind PgBouncer an idle connection waits for a server's, of which a transaction keeps one.
      if ((!inTransaction || session.transaction.isOpen()) && ask(session) == Blocking.YES) {
        return Blocking.YES;
      }
    }
    return verdict;
  }

  private Blocking ask(Session session) throws SQLException {
    boolean own = session.equals(execution.session);
    if (!own && !session.belongsToCurrentThread()) {
      return Blocking.NO; // The thread has handed it on, or back to a pool.
    }
    try {
      return session.questions.blocksAnyone(execution);
    } catch (SQLException closed) {
      if (own) {
        throw closed;
      }
      // The dialect has closed that connection, so its next call fails and nothing is lost unseen.
      Log.get().warn("A connection broke while Sluice asked it about locks", closed);
      return Blocking.NO;
    }
  }

  /** Called when the statement is let past a limit for the sake of those that it blocks. */
  void passed() {
    execution.session.database().lastBypass = System.nanoTime();
  }

  /**
   * Whether a slow write ended just after a lock holder of its database was let past a limit. It
   * then probably spent its time waiting for that holder, which says nothing of its shape.
   */
  static boolean waitedForHolder(Execution execution, long took) {
    long sinceBypass = execution.startedAt + took - execution.session.database().lastBypass;
    return sinceBypass < RecentLatencies.SHORT_NANOS && locksRows(execution);
  }

  private static boolean locksRows(Execution execution) {
    Shape shape = execution.sql.stats().shape();
    return shape.has(Trait.WRITES) && !shape.has(Trait.ETL);
  }
}
