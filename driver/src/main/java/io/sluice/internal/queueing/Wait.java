package io.sluice.internal.queueing;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Refusal.Reason;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.PendingPermit;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.autopilot.Run;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.monitor.Monitor;
import io.sluice.internal.routing.Router;
import io.sluice.internal.runtime.Threads;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One wait for a permit, spent on the waiter's own thread. The permit is a statement's, or a
 * connection's place in a queue. Whoever waits for the second kind holds no connection, and borrows
 * afterwards.
 *
 * <pre>
 * spin --- ask ---+--- granted at once ---------------------------------+--> permit
 *                 +--- the queue is full --> refusal                    |
 *                 +--- give the connection back, if that is safe        |
 *                        +--> check the deadlines, park --- granted ----+
 *                               ^          |      +-------- cancelled or out of time --> refusal
 *                               +- woken --+
 * </pre>
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>{@link #await} returns a held permit or throws. If it throws, the statement holds nothing,
 *       even if it was granted its permit at the same moment.
 *   <li>While the connection is given back, the demand includes a pooled connection, so the slot
 *       and the connection are granted together. A grant that comes during the give-back has only
 *       the slot, and the statement then borrows before all new checkouts. In a cluster the slot
 *       comes first, and is kept only briefly.
 *   <li>The thread keeps its own deadlines, so a time-out depends on no other thread.
 * </ul>
 *
 * <p>Other threads never end the wait themselves. They change what the waiter looks at (a cancel
 * request, the settings, {@link #refusedBecause}) and call {@link #wake}. They may also read the
 * volatile fields, through the public getters.
 */
public final class Wait {
  /** The statement or the checkout that waits. All calls come on its own thread. */
  public interface Caller {
    /** Returns the statement's connection to its pool, unless it is pinned. */
    void giveBackConnection();

    boolean hasConnection();

    /** Whether it had a connection and has given that back, as a new checkout has not. */
    boolean isDetached();

    /** Whether its connection, once borrowed again, counts among those of slow queues. */
    boolean isInSlowQueue();

    /** Called once, when it is certain that the statement has to wait. */
    void onQueued(Wait wait);

    /** Why the application no longer wants the statement, or null if it does. */
    @Nullable String cancelReason();

    HeldResources heldResources();

    /**
     * Called at each wake-up while it has a connection and waits for a pause to end. It polls on
     * that connection if there is no other, and returns true if its transaction forbids that.
     */
    default boolean holdsUpPoll(Limit pause) {
      return false;
    }
  }

  private static final long NEVER = Long.MAX_VALUE;

  /** After this long, a statement no longer ranks low because of its kind alone. */
  private static final long AGING_NANOS = 2_000_000_000;

  private final QueueSet queues;
  private final Replanner planner;
  private final WaitingConnections connections;
  private final AdmissionRequest request;
  private final Thread thread = Thread.currentThread();
  private final long since;
  private final long queryTimeout;

  private volatile AdmissionPlan plan;
  private volatile @Nullable PendingPermit pending;

  /** Set by another thread, to free the connection that this waiter holds. */
  private volatile @Nullable String refusedBecause;

  /** Any lock that the thread blocks on can use up an unpark, so a wake-up is also noted here. */
  private volatile boolean woken;

  /** Once the wait has ended, the nanoseconds of it that count against the query timeout. */
  private volatile long againstQueryTimeout;

  /** Null once the wait has ended, so that a stream does not keep the thread's other sessions. */
  private @Nullable DeadlockAvoidance deadlocks;

  /** Null unless the connection has been given back. */
  private @Nullable PoolTimeout poolTimeout;

  private final AutopilotClock forAutopilot = new AutopilotClock();

  private boolean asksForConnection;
  private boolean inSlowQueue;
  private boolean aged;

  /** Once its queue's own limit holds it up, autopilot's order would put light ones before it. */
  private boolean inQueuesOrder;

  /** The time since the wait began at which to go before the waiters of other queues. */
  private long overdueAfter;

  public Wait(
      QueueSet queues,
      Replanner planner,
      WaitingConnections connections,
      AdmissionRequest request,
      AdmissionPlan plan,
      int timeoutSeconds) {
    this(
        queues,
        planner,
        connections,
        request,
        plan,
        nanosOf(timeoutSeconds),
        queues.clock().nanoTime());
  }

  private Wait(
      QueueSet queues,
      Replanner planner,
      WaitingConnections connections,
      AdmissionRequest request,
      AdmissionPlan plan,
      long queryTimeout,
      long since) {
    this.queues = queues;
    this.planner = planner;
    this.connections = connections;
    this.request = request;
    this.plan = plan;
    this.queryTimeout = queryTimeout;
    this.since = since;
  }

  /** The length of a {@code setQueryTimeout}, to which 0 is no limit. */
  public static long nanosOf(int timeoutSeconds) {
    return timeoutSeconds > 0 ? TimeUnit.SECONDS.toNanos(timeoutSeconds) : NEVER;
  }

  /** The same statement's wait for a further permit. Its time limits go on running. */
  public Wait then(Replanner nextPlanner, AdmissionPlan next) {
    return new Wait(queues, nextPlanner, connections, request, next, queryTimeout, since);
  }

  /** Call once, on the thread that made this wait. */
  public Permit await(Caller caller) throws SQLException {
    HeldResources held = caller.heldResources();
    deadlocks = new DeadlockAvoidance(request, held);
    try {
      if (!plan.enforced()) {
        return dryRun(held);
      }
      askForConnectionIfNeeded(caller);
      Permit permit = asksForConnection ? null : spinBeforeParking(held);
      if (permit == null) {
        permit = ask().poll();
      }
      return permit != null ? permit : queue(caller, held);
    } finally {
      deadlocks = null;
    }
  }

  private Permit dryRun(HeldResources held) {
    return DryRun.admit(
        queues, request, plan, new DryRun.KnownCaller(held, connections, queryTimeout));
  }

  private @Nullable Permit spinBeforeParking(HeldResources held) {
    boolean spins =
        connections.pool() != null
            && request.runs().latencies().isAlwaysUnderAMillisecond()
            && plan.run() == null
            && !held.mayBlock()
            && held.limits().isEmpty()
            && queues.admission().isLocal(plan);
    return spins
        ? Threads.spinBeforeParking(queues.clock(), () -> queues.admission().tryAcquire(plan))
        : null;
  }

  private PendingPermit ask() throws SQLException {
    PendingPermit asked =
        queues.admission().acquire(plan, demand(), deadlocks().bypass(plan), since, this::unpark);
    pending = asked;
    PendingPermit.QueueFull full = asked.refusal();
    if (full != null) {
      throw Errors.leftQueue(
          Reason.FULL,
          plan.route().queue(),
          "it is full",
          full.blockedOn(),
          full.queueLength(),
          0,
          waited(),
          RetryAfter.ofWait(request, plan, full.blockedOn()));
    }
    return asked;
  }

  private Permit queue(Caller caller, HeldResources held) throws SQLException {
    long began = waited();
    Monitor.WaitRecording recording = null;
    var holding =
        new ConnectionHoldingWaiters.Member(held, plan.route().priority(), since, this::refuse);
    Permit permit = null;
    try {
      recording =
          queues
              .monitor()
              .waiting(plan.route(), request.shape(), request.workload(), this::blockedOn);
      giveBackConnection(caller);
      boolean holds = caller.hasConnection();
      if (holds) {
        connections.holdingWaiters().add(holding, since + began);
        connections.limitHeldConnections();
      }
      caller.onQueued(this);
      permit = parkUntilGranted(caller, holds ? holding : null);
      return permit;
    } finally {
      if (permit == null) {
        pending().abandon();
      }
      connections.holdingWaiters().remove(holding);
      long waited = waited();
      if (poolTimeout != null) {
        poolTimeout.granted(waited);
      }
      forAutopilot.granted(waited);
      againstQueryTimeout = lessTimeForPool(waited);
      if (recording != null) {
        recording.finish(plan.queue().name(), waited - began, permit != null);
      }
    }
  }

  private void giveBackConnection(Caller caller) {
    if (connections.pool() != null && caller.hasConnection()) {
      caller.giveBackConnection();
      if (askForConnectionIfNeeded(caller)) {
        amend();
      }
    }
  }

  private boolean askForConnectionIfNeeded(Caller caller) {
    PoolView pool = connections.pool();
    if (pool != null && !plan.isOfConnection() && !caller.hasConnection()) {
      poolTimeout = new PoolTimeout(pool, waited(), false);
      asksForConnection = true;
      inSlowQueue = caller.isInSlowQueue();
    }
    return asksForConnection;
  }

  private Permit parkUntilGranted(Caller caller, ConnectionHoldingWaiters.@Nullable Member holding)
      throws SQLException {
    overdueAfter = plan.queue().queueTimeout() / 2;
    Permit permit;
    while ((permit = pending().poll()) == null) {
      woken = false;
      checkNotCancelled(caller);
      if (planner.isOutdated(plan)) {
        inSlowQueue = asksForConnection && caller.isInSlowQueue();
        replan();
      }
      if (!plan.enforced()) {
        pending().abandon();
        return dryRun(caller.heldResources());
      }
      followAutopilot();
      Limit blockedOn = plan.queue().isPaced() && caller.hasConnection() ? blockedOn() : null;
      if (blockedOn != null
          && blockedOn.reach() == Limit.Reach.PAUSE
          && caller.holdsUpPoll(blockedOn)) {
        deadlocks().letFinish();
        amend();
      }
      if (asksForConnection && caller.hasConnection()) {
        inSlowQueue = false;
        asksForConnection = false; // Another thread of the same connection has borrowed again.
        amend();
      }
      long waited = waited();
      boolean asksForPlace = plan.isOfConnection() || inSlowQueue;
      long sleep =
          checkDeadlines(
              new PoolSigns(
                  connections,
                  holding,
                  plan,
                  pending(),
                  asksForPlace,
                  caller.isDetached(),
                  waited,
                  since + waited));
      queues.clock().park(this, woken ? 0 : Math.min(sleep, pending().untilDue()));
    }
    checkNotCancelled(caller);
    if (pending().bypassedStall()) {
      noteBypass();
    }
    return permit;
  }

  private void checkNotCancelled(Caller caller) throws SQLException {
    String why = caller.cancelReason();
    if (why != null || thread.isInterrupted()) {
      throw refusal(Reason.CANCELLED, why != null ? why : "the thread was interrupted");
    }
  }

  private void replan() throws SQLException {
    AdmissionPlan before = plan;
    plan = planner.replan(before);
    overdueAfter = plan.queue().queueTimeout() / 2;
    if (plan.enforced() && queues.admission().canAmend(before, plan)) {
      amend();
    } else if (plan.enforced()) {
      pending().abandon();
      ask();
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void followAutopilot() {
    AdmissionPlan due = plan.reviewed();
    if (due != plan) {
      plan = due;
      amend();
    }
    Limit blockedOn = plan.run() == null || inQueuesOrder ? null : blockedOn();
    if (blockedOn != null && blockedOn.reach().isOfQueue()) {
      inQueuesOrder = true;
      amend();
    }
  }

  /** Does what is due after this long a wait, and returns how long to sleep. */
  private long checkDeadlines(PoolSigns signs) throws SQLException {
    long waited = signs.waited();
    String why = refusedBecause;
    if (why != null) {
      throw refusal(Reason.FULL, why);
    }
    long due = Math.min(checkPoolTimeout(waited), checkAge(waited));
    due = Math.min(due, checkAutopilot(waited, signs.holdsConnection()));
    long queueTimeout = plan.queue().queueTimeout();
    long queueTimeLeft = queueTimeout - (waited - forAutopilot.total());
    long queryTimeLeft = queryTimeout - lessTimeForPool(waited);
    long untilDeadline = Deadline.left(request.workload());
    if (untilDeadline != NEVER && !plan.isOfConnection() && !Deadline.appliesTo(request.shape())) {
      untilDeadline = NEVER;
    }
    if (untilDeadline <= 0) {
      throw refusal(Reason.DEADLINE, Deadline.RAN_OUT);
    } else if (queryTimeLeft <= 0) {
      throw refusal(Reason.STATEMENT_TIMEOUT, "the query timeout ran out");
    } else if (queueTimeLeft <= 0) {
      throw refusal(Reason.QUEUE_TIMEOUT, "queue_timeout ran out");
    } else if (waited >= overdueAfter) {
      pending().markOverdue();
      overdueAfter = waited + queueTimeout / 16;
    }
    due = Math.min(due, overdueAfter);
    due =
        Math.min(
            due,
            deadlocks()
                .check(
                    pending(),
                    this::amend,
                    signs,
                    waited,
                    plan.settings().deadlockTimeout(),
                    queueTimeout));
    return Math.min(Math.min(due - waited, untilDeadline), Math.min(queueTimeLeft, queryTimeLeft));
  }

  /** Returns when to check again. */
  private long checkPoolTimeout(long waited) throws SQLException {
    PoolTimeout timeout = poolTimeout;
    if (timeout == null) {
      return NEVER;
    }
    timeout.check(waited, blockedOn() == pool().limit(), pending(), plan.queue().name(), NEVER);
    return waited + Math.min(timeout.untilNextCheck(), PoolTimeout.interval(queryTimeout));
  }

  /**
   * Fails a waiter of autopilot's only where the bare pool would have. Returns when to check again.
   */
  private long checkAutopilot(long waited, boolean holdsConnection) throws SQLException {
    Run run = plan.run();
    Limit blockedOn = run == null ? null : blockedOn();
    forAutopilot.check(waited, blockedOn);
    PoolView pool = connections.pool();
    if (run == null || pool == null || holdsConnection) {
      return NEVER;
    } else if (forAutopilot.reaches(pool.timeoutNanos())
        && plan.autopilot().wouldFindPoolFull(run, pool.limit().configuredCapacity())) {
      throw pool.timedOut(plan.queue().name(), requireNonNull(blockedOn), forAutopilot.total());
    }
    return forAutopilot.nextCheck(pool.timeoutNanos());
  }

  /**
   * Keeps the low priority of its kind from starving the statement. Returns when to check again.
   */
  private long checkAge(long waited) {
    if (aged || Router.agedPriority(plan.route()) == plan.route().priority()) {
      return NEVER;
    } else if (waited < AGING_NANOS) {
      return AGING_NANOS;
    }
    aged = true;
    amend();
    return NEVER;
  }

  private void amend() {
    if (deadlocks().blocksSomeone()) {
      noteBypass();
    }
    pending().amend(demand(), deadlocks().bypass(plan));
  }

  private void noteBypass() {
    plan.calculator().workers().noteBypass(queues.clock().nanoTime());
  }

  private Demand demand() {
    Demand demand =
        aged ? plan.demand().withPriority(Router.agedPriority(plan.route())) : plan.demand();
    demand = inQueuesOrder ? demand.withVirtualTime(0) : demand;
    return asksForConnection
        ? demand.plus(pool().slowQueues(), inSlowQueue ? 1 : 0).plus(pool().limit(), 1)
        : demand;
  }

  private PoolView pool() {
    return requireNonNull(connections.pool());
  }

  /** A wait for the pool or for autopilot does not count against {@code setQueryTimeout}. */
  private long lessTimeForPool(long waited) {
    long forPool = poolTimeout == null ? 0 : poolTimeout.total();
    return Math.max(0, waited - forAutopilot.total() - forPool); // The two may overlap.
  }

  private long waited() {
    return queues.clock().nanoTime() - since;
  }

  private PendingPermit pending() {
    return requireNonNull(pending);
  }

  private DeadlockAvoidance deadlocks() {
    return requireNonNull(deadlocks);
  }

  private SQLException refusal(Reason reason, String why) {
    return Errors.leftQueue(
        reason,
        plan.route().queue(),
        why,
        blockedOn(),
        null,
        plan.demand().queue().waiting(),
        waited(),
        RetryAfter.ofWait(request, plan, blockedOn()));
  }

  private void refuse(String why) {
    refusedBecause = why;
    wake();
  }

  private void unpark() {
    if (Thread.currentThread() != thread) {
      queues.clock().unpark(thread);
    }
  }

  /** Makes the thread look again at why it waits. */
  public void wake() {
    woken = true;
    unpark();
  }

  /** The housekeeper's visit: wakes the waiter if more has been learnt of its shape. */
  @SuppressWarnings("ReferenceEquality")
  public void tick() {
    AdmissionPlan current = plan;
    Run run = current.run();
    if (run != null) {
      current.autopilot().sawWaiting(run);
    }
    if (planner.isOutdated(current) || current.reviewed() != current) {
      wake();
    }
  }

  /** The plan in force, which a reload may have changed. */
  public AdmissionPlan plan() {
    return plan;
  }

  /** The limit that the statement waits for now, if any. */
  public @Nullable Limit blockedOn() {
    PendingPermit asked = pending;
    return asked == null ? null : asked.blockedOn();
  }

  /** Once the wait has ended, whether it was let past a limit that had stalled. */
  public boolean bypassedStall() {
    PendingPermit asked = pending;
    return asked != null && asked.bypassedStall();
  }

  /** When the statement began to wait. */
  public long since() {
    return since;
  }

  /** Once the wait has ended, the nanoseconds of it that count against the query timeout. */
  public long nanosAgainstQueryTimeout() {
    return againstQueryTimeout;
  }

  /** What is then left of {@code setQueryTimeout}; about the greatest long if there is none. */
  public long queryTimeLeft() {
    return queryTimeout - againstQueryTimeout;
  }

  /** What is then used up of the pool's timeout. */
  public long usedOfPoolTimeout() {
    return poolTimeout == null ? 0 : poolTimeout.used();
  }
}
