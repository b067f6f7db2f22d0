package io.sluice.internal.engine;

import io.sluice.api.Refusal.Reason;
import io.sluice.api.Workload;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Group;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.admission.Standing;
import io.sluice.internal.admission.Ticket;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.Router;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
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
      this.usualRoute = router.routeCheckout(pool.requester, Workload.unmanaged());
      this.usualDemand = demand(usualRoute);
      this.callersDiffer = router.ranksCallers();
    }
  }

  private final PooledSource pool;
  private final Scheduler scheduler;
  private final Limit limit;
  private final Demand returning;
  private final AtomicInteger pending = new AtomicInteger();
  private @Nullable Ranking ranking;

  PoolLine(PooledSource pool, Limit limit) {
    this.pool = pool;
    this.scheduler = pool.engine.scheduler;
    this.limit = limit;
    this.returning = Demand.of(new Group(), 0).plus(limit, 1);
  }

  /** The callers that wait in it now. */
  int pending() {
    return pending.get();
  }

  /** Borrows for a new checkout. */
  BorrowedConnection checkOut() throws SQLException {
    Ranking known = ranking();
    Route route = known.usualRoute;
    Demand demand = known.usualDemand;
    Workload workload = Workload.current();
    if (namesAnything(workload)) {
      Route own = known.router.routeCheckout(pool.requester, workload);
      boolean differs =
          own.queue().index() != route.queue().index()
              || own.priority() != route.priority()
              || workload.tenant() != null;
      if (differs && own.queue().settings().mode() == Mode.ENFORCE) {
        route = own;
        demand = demand(own).forTenant(workload.tenant());
        if (!known.callersDiffer) {
          known.callersDiffer = true;
        }
      }
    }
    if (!known.callersDiffer) {
      return pool.borrowOutOfTurn();
    }
    Ticket place = scheduler.tryAdmit(demand);
    if (place != null) {
      return pool.borrow(place, 0);
    }
    try {
      if (pool.mayLendToCallerWhenFull()) {
        return pool.borrowOutOfTurn();
      }
      // Waiters may be waiting for what this thread holds, so it may take their kept connection.
      return ThreadSessions.connectionsFrom(pool) > 0 ? borrowAgain() : await(demand, route);
    } catch (SQLException e) {
      pool.engine.monitor().checkoutFailed(e);
      throw e;
    }
  }

  /** Borrows for a holder that gave its connection back. It goes before all new checkouts. */
  BorrowedConnection borrowAgain() throws SQLException {
    Ticket place = scheduler.tryAdmit(returning);
    return place != null ? pool.borrow(place, 0) : await(returning, ranking().usualRoute);
  }

  private static boolean namesAnything(Workload workload) {
    return workload.isManaged()
        && (workload.queue() != null
            || workload.priority() != null
            || workload.tenant() != null
            || workload.tag() != null);
  }

  private Ranking ranking() {
    Router router = pool.engine.router();
    Ranking known = ranking;
    if (known == null || known.router != router) {
      known = new Ranking(router);
      ranking = known;
    }
    return known;
  }

  private Demand demand(Route route) {
    return Demand.of(route.queue().limits().checkouts, route.priority()).plus(limit, 1);
  }

  private BorrowedConnection await(Demand demand, Route route) throws SQLException {
    PoolTimeout timeout = new PoolTimeout(pool, System.nanoTime(), true);
    Ticket place = Wait.yieldUntilAdmitted(scheduler, demand);
    if (place == null) {
      place = join(demand, route, timeout);
    }
    timeout.granted(System.nanoTime());
    return place == null ? pool.borrowOutOfTurn() : pool.borrow(place, timeout.used());
  }

  /**
   * Returns a held place, or null if the pool is to decide: it is closed, or {@code queue_timeout}
   * has passed, and the pool may have a timeout that Sluice does not know.
   */
  private @Nullable Ticket join(Demand demand, Route route, PoolTimeout timeout)
      throws SQLException {
    Thread caller = Thread.currentThread();
    LocalClaim claim =
        LocalClaim.of(scheduler, demand, Standing.ORDINARY, () -> LockSupport.unpark(caller));
    Ticket place = null;
    pending.incrementAndGet();
    try {
      pool.relieveCrowd();
      QueueSettings queue = route.queue().settings();
      long longest = pool.timeoutNanos() == Limit.NONE ? queue.queueTimeout() : Limit.NONE;
      while ((place = claim.advance()) == null && !pool.isOver() && timeout.used() < longest) {

        if (caller.isInterrupted()) {
          throw Errors.refusal(
              Reason.CANCELLED,
              route.queue().name(),
              "the thread was interrupted while it waited for a connection");
        }
        timeout.check(System.nanoTime(), true, claim, queue.name(), queue.queueTimeout());
        LockSupport.parkNanos(this, Math.min(timeout.untilNextCheck(), claim.untilDue()));
      }
      return place;
    } finally {
      pending.decrementAndGet();
      if (place == null) {
        claim.abandon();
      }
    }
  }
}
