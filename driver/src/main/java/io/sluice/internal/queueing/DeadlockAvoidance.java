package io.sluice.internal.queueing;

import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.PendingPermit;
import io.sluice.internal.autopilot.Run;
import io.sluice.internal.dialect.Blocking;
import io.sluice.internal.latency.RecentLatencies;
import io.sluice.internal.sql.Trait;
import java.sql.SQLException;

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
 * a write or a lock                                                     autopilot's limits at once
 * a write or a lock                its shape is usually brief           at once
 * anything                         the database says it blocks someone  at once
 * a write or a lock                the database cannot say, and the
 *                                  statement may well be brief          after a stall of T / 32
 * a pooled connection              the pool has stalled others for T,
 *                                  and it is the oldest such waiter     at once
 * a task from a thread that holds
 *   a connection, stream or lock   the statement may well be brief      after a stall of T / 32
 * such a task, or a slot                                                after a stall of T
 * the pool's kept connection       it lacks a place, whose holder has
 *                                  waited for that connection for T     after a stall of T
 * a lock, or a view of the data    the database cannot say              after a stall of T
 * perhaps a lock from a routine    the statement unlocks                after a stall of T
 * a lock, or an open transaction                                        after a stall of 4 T
 * perhaps a Java lock              it lacks a place for its connection,
 *                                  whose holders have been idle for 4 T after a stall of 4 T
 * perhaps a lock from a routine                                         after a stall of half of
 *                                                                       queue_timeout, at least 4 T
 * </pre>
 *
 * <p>The row for an open transaction covers what no database reports: a transaction keeps a server
 * connection of PgBouncer, or holds locks on another server. The holder of a write or a lock also
 * waits ahead of other statements, and {@code max_queued} does not refuse it. So does a transaction
 * in a queue that has admitted it before.
 *
 * <p>A transaction that has read or written passes budgets and pauses. Nothing else passes a pause,
 * unless it blocks someone or has stalled the pool: a batch job may hold a stream or a lock for
 * hours.
 *
 * <p>A thread that holds a connection never waits for a limit on connections, and so is not in the
 * table. The rows about a place are for a statement that has given its connection back. A new
 * checkout passes only as a task.
 *
 * <p>Only the statement's thread uses an instance. Times are nanoseconds since its wait began.
 */
final class DeadlockAvoidance {

  private static final long NEVER = Long.MAX_VALUE;

  /** How often in T a waiter that holds a connection looks at the pool. */
  private static final int POOL_CHECKS = 8;

  /**
   * A lock holder first asks whether it blocks anyone after this long, and then at doubling
   * intervals up to T, because the statements that it blocks wait for as long as it does.
   */
  private static final long FIRST_QUESTION_NANOS = 10_000_000;

  /** The stall doubles for each pass, so a wrong guess of "brief" admits at most five more. */
  private static final int BRIEF_STALL_DIVISOR = 32;

  private static final int SLOW_STALL_FACTOR = 4;

  /** Half of the default {@code queue_timeout}, so that a queue with none cannot hang. */
  private static final long LONGEST_STALL_NANOS = 150_000_000_000L;

  private final AdmissionRequest request;
  private final HeldResources held;
  private Blocking lastAnswer = Blocking.NO;

  /** 0 until the first question. */
  private long lastAsked;

  private boolean mayBypassStall;
  private boolean passesForPool;
  private boolean finishes;

  DeadlockAvoidance(AdmissionRequest request, HeldResources held) {
    this.request = request;
    this.held = held;
    this.finishes = request.inTransaction();
  }

  /** Treats its transaction as under way, since nothing can be asked until that ends. */
  void letFinish() {
    finishes = true;
  }

  /** How far the statement may pass limits and other waiters now. */
  BypassPolicy bypass(AdmissionPlan plan) {
    if (blocksSomeone() || passesForPool) {
      return BypassPolicy.PASSING;
    }
    boolean brief = held.holdsLocks() && request.runs().latencies().isUsuallyBrief();
    boolean passesPacing = finishes;
    boolean ahead = held.holdsLocks() || held.admittedIn().contains(plan.route().queue().limits());
    Run run = plan.run();
    return new BypassPolicy(
        limit ->
            limit.reach() == Limit.Reach.PAUSE
                ? passesPacing
                : brief
                    || (limit.reach() == Limit.Reach.BUDGET && passesPacing)
                    || held.limits().contains(limit)
                    || (limit.reach() == Limit.Reach.AUTOPILOT && held.holdsLocks())
                    || (run != null && run.passes().contains(limit)),
        ahead,
        mayBypassStall);
  }

  /** Whether the database has said that the thread's locks keep someone waiting. */
  boolean blocksSomeone() {
    return lastAnswer == Blocking.YES;
  }

  /**
   * Asks the database and passes a stalled limit, each if it is due.
   *
   * @param amend gives the pending permit the new {@link #bypass}
   * @return when there is next something to do
   * @throws SQLException if the statement's own connection broke during a question
   */
  long check(
      PendingPermit pending,
      Runnable amend,
      PoolSigns pool,
      long waited,
      long deadlockTimeout,
      long queueTimeout)
      throws SQLException {
    boolean watchesPool = pool.holdsConnection() && !passesForPool;
    boolean changed =
        watchesPool
            ? pool.isOldestInStall(deadlockTimeout)
            : !passesForPool && pool.wantsPlaceInClosedPool();
    passesForPool |= changed;
    if (waited >= nextQuestion(deadlockTimeout)) {
      lastAsked = waited;
      Limit blockedOn = pending.blockedOn();
      // No answer would let the statement pass the pool's size.
      if (blockedOn == null || blockedOn.reach() != Limit.Reach.PHYSICAL) {
        lastAnswer = held.lockQuestion().ask();
        changed |= blocksSomeone() || held.holdsLocks(); // Its shape may be brief by now.
      }
    }
    long stall = requiredStall(pool, deadlockTimeout, queueTimeout);
    if (changed || mayBypassStall != (waited >= stall)) {
      mayBypassStall = waited >= stall;
      amend.run();
    }
    long due = stall;
    if (mayBypassStall && stall < deadlockTimeout) {
      // This stall is the statement's own, and lets no other pass. Thousands of tasks may have one,
      // so each checks less often the longer it has waited.
      due =
          waited
              + Math.max(
                  pending.bypassStalled(stall, true), Math.min(waited / 16, deadlockTimeout));
    } else if (mayBypassStall) {
      due = waited + pending.bypassStalled(stall, false);
    } else if (held.submitterHolds() != null) {
      due = Math.min(stall, Math.max(deadlockTimeout, 2 * waited)); // It may take a lock later.
    }
    due = watchesPool ? Math.min(due, waited + deadlockTimeout / POOL_CHECKS) : due;
    if (pool.needsPlace() && due - waited > Math.max(deadlockTimeout, waited / 16)) {
      due = waited + Math.max(deadlockTimeout, waited / 16); // Nothing else says what holders do.
    }
    return Math.min(due, nextQuestion(deadlockTimeout));
  }

  private long requiredStall(PoolSigns pool, long deadlockTimeout, long queueTimeout) {
    long slow = Math.min(deadlockTimeout, NEVER / SLOW_STALL_FACTOR) * SLOW_STALL_FACTOR;
    boolean unknown = lastAnswer == Blocking.UNKNOWN;
    boolean forHolder = held.submitterHolds() != null && held.submitterHolds().getAsBoolean();
    if (unknown || forHolder) {
      boolean urgent = forHolder || held.holdsLocks();
      return urgent && mayWellBeBrief() ? deadlockTimeout / BRIEF_STALL_DIVISOR : deadlockTimeout;
    } else if (held.limits().stream().anyMatch(limit -> limit.reach() != Limit.Reach.AUTOPILOT)
        || (held.ranRoutine() && unlocks())
        || pool.waitsForCheckoutInLine(deadlockTimeout)) {
      return deadlockTimeout;
    } else if (held.mayBlock() || held.inTransaction() || pool.waitsForIdleConnections(slow)) {
      return slow;
    } else if (held.ranRoutine()) {
      return Math.max(slow, Math.min(queueTimeout / 2, LONGEST_STALL_NANOS));
    }
    return NEVER;
  }

  /** Waits for locks make brief shapes look slow, and at start-up no shape has run. */
  private boolean mayWellBeBrief() {
    RecentLatencies latencies = request.runs().latencies();
    return latencies.hasRun() ? latencies.wasEverBrief() : request.isRowWrite();
  }

  private boolean unlocks() {
    return request.shape().has(Trait.SESSION_UNLOCK)
        || request.shape().has(Trait.SESSION_UNLOCK_ALL);
  }

  private long nextQuestion(long deadlockTimeout) {
    if (blocksSomeone() || !(held.mayBlock() || held.ranRoutine())) {
      return NEVER;
    }
    return lastAsked == 0 && !held.holdsLocks()
        ? deadlockTimeout
        : lastAsked + Math.min(Math.max(lastAsked, FIRST_QUESTION_NANOS), deadlockTimeout);
  }
}
