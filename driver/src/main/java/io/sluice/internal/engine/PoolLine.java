package io.sluice.internal.engine;

import io.sluice.api.Refusal.Reason;
import io.sluice.api.Workload;
import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.LocalPermit;
import io.sluice.internal.admission.QueueState;
import io.sluice.internal.admission.Scheduler;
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
      this.usualRoute = router.routeCheckout(pool.sessionSettings, Workload.unmanaged());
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
    this.returning = Demand.of(new QueueState(), 0).plus(limit, 1);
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
      Route own = known.router.routeCheckout(pool.sessionSettings, workload);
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
    LocalPermit place = scheduler.tryAdmit(demand);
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
    LocalPermit place = scheduler.tryAdmit(returning);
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
    LocalPermit place = Wait.yieldUntilAdmitted(scheduler, demand);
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
  private @Nullable LocalPermit join(Demand demand, Route route, PoolTimeout timeout)
      throws SQLException {
    Thread caller = Thread.currentThread();
    LocalAcquisition acquisition =
        LocalAcquisition.of(
            scheduler, demand, BypassPolicy.ORDINARY, () -> LockSupport.unpark(caller));
    LocalPermit place = null;
    pending.incrementAndGet();
    try {
      pool.limitHeldConnections();
      QueueSettings queue = route.queue().settings();
      long longest = pool.timeoutNanos() == Limit.NONE ? queue.queueTimeout() : Limit.NONE;
      while ((place = acquisition.advance()) == null
          && !pool.isOver()
          && timeout.used() < longest) {

        if (caller.isInterrupted()) {
          throw Errors.refusal(
              Reason.CANCELLED,
              route.queue().name(),
              "the thread was interrupted while it waited for a connection");
        }
        timeout.check(System.nanoTime(), true, acquisition, queue.name(), queue.queueTimeout());
        LockSupport.parkNanos(this, Math.min(timeout.untilNextCheck(), acquisition.untilDue()));
      }
      return place;
    } finally {
      pending.decrementAndGet();
      if (place == null) {
        acquisition.abandon();
      }
    }
  }
}
