package io.sluice.internal.connection;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Refusal.Reason;
import io.sluice.api.Workload;
import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.PendingPermit;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.admission.QueueState;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.monitor.Activity;
import io.sluice.internal.monitor.HeldConnection;
import io.sluice.internal.monitor.Monitor;
import io.sluice.internal.monitor.WaitSpan;
import io.sluice.internal.queueing.Deadline;
import io.sluice.internal.queueing.PoolTimeout;
import io.sluice.internal.queueing.QueueSet;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.Router;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.runtime.Clock;
import io.sluice.internal.runtime.Threads;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The line in which callers wait for a connection of one pool, by the weight of their queue and by
 * their priority.
 *
 * <p>While all callers are alike there is no line, and they wait in the pool itself. It begins once
 * the settings or a {@link Workload} rank some before others, and lasts until the settings change.
 */
final class PoolLine {
  /** How callers rank under one version of the settings. */
  private final class Ranking {
    final Router router;
    final Route usualRoute;
    final Demand usualDemand;
    volatile boolean callersDiffer;

    Ranking(Router router) {
      this.router = router;
      this.usualRoute = router.routeCheckout(session, Workload.unmanaged());
      this.usualDemand = demand(usualRoute);
      this.callersDiffer = router.ordersCallers();
    }
  }

  private record Waiter(long since, boolean inLine) {}

  private interface Borrowing {
    BorrowedConnection borrow() throws SQLException;
  }

  /** A pool that does not look full may well have lent at once. */
  private static final long SHORTEST_WAIT_NANOS = 1_000_000;

  private final PooledSource pool;
  private final QueueSet queues;
  private final SessionSettings session;
  private final Demand returning;
  private final AtomicInteger pending = new AtomicInteger();

  /** Those that count against {@code pool_max_queued}: new checkouts, from before they spin. */
  private final AtomicInteger queued = new AtomicInteger();

  /** The new checkouts that found no connection free, here or in the pool itself. */
  private final Map<Checkout, Waiter> waiters = new ConcurrentHashMap<>();

  private @Nullable Ranking ranking;

  PoolLine(PooledSource pool, QueueSet queues, SessionSettings session) {
    this.pool = pool;
    this.queues = queues;
    this.session = session;
    this.returning =
        Demand.of(new QueueState(QueueState.Purpose.STATEMENTS), 0).plus(pool.limit(), 1);
  }

  /** The callers that wait in it now. */
  int pending() {
    return pending.get();
  }

  /** Those that have a place in a queue. Each is idle for as long as it has waited. */
  Stream<HeldConnection> withPlaces() {
    long now = queues.clock().nanoTime();
    return waiters.entrySet().stream()
        .filter(one -> one.getValue().inLine && one.getKey().isCounted())
        .map(
            one ->
                one.getKey()
                    .held(
                        now,
                        one.getKey().thread(),
                        HeldConnection.State.WAITING,
                        now - one.getValue().since,
                        null,
                        null))
        .filter(Objects::nonNull);
  }

  /** Those that wait for the pool, in this line or in the pool's own. */
  Stream<Activity> waiters() {
    long now = queues.clock().nanoTime();
    return waiters.entrySet().stream()
        .map(one -> one.getKey().waiting(now - one.getValue().since))
        .filter(Objects::nonNull);
  }

  /**
   * Borrows for a new checkout.
   *
   * @param dependsOnPool whether holders of this pool's connections may be waiting for the caller
   */
  BorrowedConnection checkOut(Checkout checkout, Workload workload, BooleanSupplier dependsOnPool)
      throws SQLException {
    Route route = requireNonNull(checkout.route());
    Ranking known = ranking();
    Demand demand = known.usualDemand;
    long timeLeft = Deadline.left(workload, route.queue().settings());
    long used = pool.usedWithOnly(timeLeft);
    boolean differs =
        route.queue().limits() != known.usualRoute.queue().limits()
            || route.priority() != known.usualRoute.priority()
            || workload.tenant() != null
            || timeLeft != Limit.NONE;
    if (differs && workload.isManaged() && route.queue().settings().mode() == Mode.ENFORCE) {
      demand = demand(route).forTenant(workload.tenant());
      if (!known.callersDiffer) {
        known.callersDiffer = true;
      }
    }
    if (!known.callersDiffer) {
      if (pool.isFull()) {
        checkMaxQueued(route, workload, pool.waitingInPool());
      } else if (waiters.isEmpty()) { // Else the connection that looks free is on its way to one.
        return pool.borrowOutOfTurn(0);
      }
      return waitFor(checkout, false, () -> pool.borrowOutOfTurn(0));
    }
    Permit permit = queues.scheduler().tryAdmit(demand);
    if (permit != null) {
      return pool.borrow(permit, used);
    } else if (pool.mayLendToCallerWhenFull()) {
      if (!pool.adapter().mayLendAgain() && !dependsOnPool.getAsBoolean()) {
        checkMaxQueued(route, workload, pool.waitingInPool());
      }
      return waitFor(checkout, false, () -> pool.borrowOutOfTurn(used));
    } else if (dependsOnPool.getAsBoolean()) {
      // It may take the connection that is kept for detached waiters.
      return waitFor(checkout, false, () -> borrowAgain(workload));
    }
    try {
      checkMaxQueued(route, workload, queued.getAndIncrement());
      Demand ranked = demand;
      return waitFor(checkout, true, () -> await(ranked, route, workload));
    } finally {
      queued.decrementAndGet();
    }
  }

  private BorrowedConnection waitFor(Checkout checkout, boolean inLine, Borrowing borrowing)
      throws SQLException {
    long since = queues.clock().nanoTime();
    boolean full = inLine || pool.isFull();
    WaitSpan span = Monitor.span(requireNonNull(checkout.route()), Activity.CHECKOUT, pool::limit);
    BorrowedConnection borrowed = null;
    waiters.put(checkout, new Waiter(since, inLine));
    try {
      borrowed = borrowing.borrow();
      return borrowed;
    } finally {
      waiters.remove(checkout);
      span.finish(borrowed != null);
      long waited = queues.clock().nanoTime() - since;
      if (full || waited >= SHORTEST_WAIT_NANOS) {
        checkout.waitedForPool(waited);
      }
    }
  }

  private void checkMaxQueued(Route route, Workload workload, int ahead) throws SQLException {
    long most = queues.router().settings().poolMaxQueued();
    QueueSettings queue = route.queue().settings();
    if (ahead < most || !workload.isManaged()) {
      return;
    } else if (queue.mode() == Mode.OBSERVE) {
      queues.monitor().wouldRefuse(queue.name(), Cause.FULL);
    } else if (queue.mode() == Mode.ENFORCE) {
      throw Errors.refusal(
          Reason.FULL,
          queue.name(),
          "no pooled connection is free, and there is no room in pool_max_queued (%d of %d waiting)"
              .formatted(ahead, most));
    }
  }

  /** Borrows for a holder that gave its connection back. It goes before all new checkouts. */
  BorrowedConnection borrowAgain() throws SQLException {
    return borrowAgain(Workload.unmanaged());
  }

  private BorrowedConnection borrowAgain(Workload workload) throws SQLException {
    Permit permit = queues.scheduler().tryAdmit(returning);
    return permit != null
        ? pool.borrow(permit, 0)
        : await(returning, ranking().usualRoute, workload);
  }

  private Ranking ranking() {
    Router router = queues.router();
    Ranking known = ranking;
    if (known == null || known.router != router) {
      known = new Ranking(router);
      ranking = known;
    }
    return known;
  }

  private Demand demand(Route route) {
    return Demand.of(route.queue().limits().checkouts, route.priority()).plus(pool.limit(), 1);
  }

  private BorrowedConnection await(Demand demand, Route route, Workload workload)
      throws SQLException {
    Clock clock = queues.clock();
    PoolTimeout timeout = new PoolTimeout(pool, clock.nanoTime(), true);
    Permit permit = Threads.spinBeforeParking(clock, () -> queues.scheduler().tryAdmit(demand));
    if (permit == null) {
      permit = parkUntilGranted(demand, route.queue().settings(), timeout, workload);
    }
    timeout.granted(clock.nanoTime());
    pool.waiterServed();
    long used = pool.usedWithOnly(Deadline.left(workload, route.queue().settings()));
    return permit == null
        ? pool.borrowOutOfTurn(used)
        : pool.borrow(permit, Math.max(used, timeout.used()));
  }

  /**
   * Returns a held permit, or null if the pool is to decide: it is closed, or {@code queue_timeout}
   * has passed, and the pool may have a timeout that Sluice does not know.
   */
  private @Nullable Permit parkUntilGranted(
      Demand demand, QueueSettings queue, PoolTimeout timeout, Workload workload)
      throws SQLException {
    Thread caller = Thread.currentThread();
    PendingPermit asked =
        queues
            .scheduler()
            .admit(demand, BypassPolicy.ORDINARY, () -> queues.clock().unpark(caller));
    Permit permit = null;
    pending.incrementAndGet();
    try {

      long longest = pool.timeoutNanos() == Limit.NONE ? queue.queueTimeout() : Limit.NONE;
      while ((permit = asked.poll()) == null && !pool.isClosed() && timeout.used() < longest) {
        if (caller.isInterrupted()) {
          throw Errors.refusal(
              Reason.CANCELLED,
              queue.name(),
              "the thread was interrupted while it waited for a connection");
        }
        long timeLeft = Deadline.left(workload, queue);
        if (timeLeft <= 0) {
          throw Deadline.refusal(queue);
        }
        timeout.check(queues.clock().nanoTime(), true, asked, queue.name(), queue.queueTimeout());
        queues
            .clock()
            .park(this, Math.min(timeLeft, Math.min(timeout.untilNextCheck(), asked.untilDue())));
      }
      return permit;
    } finally {
      pending.decrementAndGet();
      if (permit == null) {
        asked.abandon();
      }
    }
  }
}
