package io.sluice.internal.execution;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.connection.Checkout;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.monitor.Activity;
import io.sluice.internal.monitor.HeldConnection;
import io.sluice.internal.monitor.HeldConnection.State;
import io.sluice.internal.monitor.Monitor;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.Router;
import io.sluice.internal.runtime.Clock;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.runtime.Threads;
import io.sluice.internal.sql.Shape;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the housekeeper and an operator see of one session from outside, and do to it. */
public record SessionWatch(Session session) {
  private static final long NEVER = Long.MAX_VALUE;

  /** A pause is noticed at the next tick, so it is kept to within an eighth of its limit. */
  private static final int IDLE_CHECKS = 8;

  /** How long a statement has to end by its cancel. A server may not notice a closed socket. */
  private static final long CANCEL_NANOS = 1_000_000_000;

  /** How often the housekeeper must look at the transactions of this queue. */
  public static long tickInterval(QueueSettings queue) {
    long idle = queue.idleInTransactionTimeout();
    return Math.min(queue.transactionTimeout(), idle == NEVER ? NEVER : idle / IDLE_CHECKS);
  }

  /** Applies the time limits, and returns the nanoseconds until the next. It never blocks. */
  public long tick(long now) {
    long next = NEVER;
    boolean busy = session.gate().isShared();
    for (Execution execution : session.executions()) {
      next = Math.min(next, execution.tick(now));
      busy |= execution.wasBusyAt(now);
    }
    Checkout checkout = session.holder().checkout();
    if (checkout != null) {
      checkout.tick(now);
    }
    session.timer().tick(busy, now);
    TransactionTimer.Open open = session.timer().open();
    return open == null || open.exempt ? next : Math.min(next, expireIfDue(open, now));
  }

  /** See {@link Checkout#recount}. */
  public void recount() {
    Checkout checkout = session.holder().checkout();
    if (checkout != null) {
      checkout.recount();
    }
  }

  private long expireIfDue(TransactionTimer.Open open, long now) {
    QueueSettings queue = queueOf(open).settings();
    long age = Math.max(0, now - open.since);
    long idle = session.timer().idleFor(now);
    long left = Math.min(queue.transactionTimeout() - age, queue.idleInTransactionTimeout() - idle);
    if (left > 0 || queue.mode() == Mode.OFF) {
      return left > 0 ? left : NEVER;
    }
    String why =
        age >= queue.transactionTimeout()
            ? "the transaction outran transaction_timeout after " + Errors.millis(age)
            : "the transaction outran idle_in_transaction_timeout after a pause of "
                + Errors.millis(idle);
    Monitor monitor = session.context().queues().monitor();
    if (queue.mode() == Mode.OBSERVE) {
      open.exempt = true;
      Threads.runAsync(() -> monitor.wouldRefuse(queue.name(), Cause.STATEMENT_TIMEOUT));
    } else if (session.timer().expire(open, queue.name(), why)) {
      Threads.runAsync(
          () -> {
            Shape last = session.lastShape();
            terminate();
            monitor.refused(
                queue.name(),
                Cause.STATEMENT_TIMEOUT,
                last == null ? why : why + ": " + last.digest().sql(),
                last == null ? null : last.digest(),
                open.workload);
          });
    }
    return NEVER;
  }

  private void terminate() {
    try {
      for (Execution execution : session.executions()) {
        execution.cancelByOperator();
      }
    } catch (SQLException | RuntimeException e) {
      Log.get().debug("Could not cancel the statement of an expired transaction", e);
    }
    Clock clock = session.context().queues().clock();
    long start = clock.nanoTime();
    while (session.executions().stream().anyMatch(one -> one.state() == Execution.State.RUNNING)
        && clock.nanoTime() - start < CANCEL_NANOS) {
      clock.park(this, CANCEL_NANOS / 200);
    }
    try {
      session.close();
    } catch (SQLException | RuntimeException e) {
      Log.get().debug("The connection of an expired transaction ended with an error", e);
    }
  }

  /**
   * That of its checkout. By URL it is where its statements went, or else where a checkout would.
   */
  private ResourceQueue queueOf(TransactionTimer.Open open) {
    Router router = session.router();
    Checkout checkout = session.holder().checkout();
    Route route = checkout != null ? checkout.route() : open.route;
    return (route != null
            ? router.renew(route)
            : router.routeCheckout(session.settings(), open.workload))
        .queue();
  }

  /**
   * Null if the application does not hold its connection. One from a URL may be idle in a pool
   * above, so it shows only during a statement or a transaction.
   */
  public @Nullable HeldConnection held(long now) {
    Thread thread = session.thread();
    if (thread == null || session.holder().attached() == null || session.passesThrough()) {
      return null;
    }
    List<Activity> statements =
        session.executions().stream().map(Execution::activity).filter(Objects::nonNull).toList();
    TransactionTimer.Open open = session.timer().open();
    State state = state(statements, open != null);
    PinReason pin = open != null ? PinReason.TRANSACTION : session.pinReason();
    pin = pin == null && state == State.WAITING ? PinReason.THIS_WAIT : pin;
    String pinnedBy = pin == null ? null : pin.label;
    Shape sql =
        statements.isEmpty() ? session.lastShape() : statements.get(statements.size() - 1).shape();
    long idle = session.timer().idleFor(now);
    Checkout checkout = session.holder().checkout();
    if (checkout != null) {
      return checkout.held(now, thread, state, idle, pinnedBy, sql);
    } else if (open != null) {
      return new HeldConnection(
          session,
          queueOf(open),
          open.workload,
          open.workload::tag,
          thread,
          state,
          now - open.since,
          idle,
          pinnedBy,
          sql);
    }
    return statements.stream()
        .filter(one -> one.route() != null)
        .findFirst()
        .map(
            one ->
                new HeldConnection(
                    session,
                    requireNonNull(one.route()).queue(),
                    one.workload(),
                    one.workload()::tag,
                    thread,
                    state,
                    one.age(),
                    idle,
                    pinnedBy,
                    sql))
        .orElse(null);
  }

  private State state(List<Activity> statements, boolean inTransaction) {
    if (statements.stream().anyMatch(one -> one.status() == Activity.Status.WAITING)) {
      return State.WAITING;
    } else if (!statements.isEmpty() || session.gate().isShared()) {
      return State.RUNNING;
    }
    return inTransaction ? State.IDLE_IN_TRANSACTION : State.IDLE;
  }
}
