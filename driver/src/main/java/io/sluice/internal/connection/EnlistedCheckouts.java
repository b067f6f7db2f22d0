package io.sluice.internal.connection;

import io.sluice.internal.monitor.HeldConnection;
import io.sluice.internal.pool.Enlistment;
import io.sluice.internal.pool.Jta;
import io.sluice.internal.pool.PoolAdapter;
import io.sluice.internal.runtime.Threads;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The checkouts that the application has closed inside a JTA transaction. The pool keeps their
 * connections until that ends, so they stay counted in their queues.
 *
 * <p>No pool reports the end of a transaction, so a background thread looks every 5 ms while there
 * are any. Whichever thread removes a checkout from the map ends or resumes it.
 */
final class EnlistedCheckouts {
  private static final long POLL_NANOS = 5_000_000;

  private final PoolAdapter adapter;
  private final Jta jta;
  private final Map<Enlistment, Checkout> closed = new ConcurrentHashMap<>();
  private final AtomicBoolean polling = new AtomicBoolean();

  EnlistedCheckouts(PoolAdapter adapter) {
    this.adapter = adapter;
    this.jta = adapter.jta();
  }

  Jta jta() {
    return jta;
  }

  /** Call before the connection is closed. Null unless the checkout is to outlast that. */
  @Nullable Enlistment of(Checkout checkout, Connection lent) {
    return jta == Jta.OBSERVABLE && checkout.isCounted() ? adapter.enlistment(lent) : null;
  }

  void add(Enlistment enlistment, Checkout checkout) {
    Checkout earlier = closed.put(enlistment, checkout);
    if (earlier != null && earlier != checkout) {
      earlier.end(); // It was for the same connection.
    }
    if (polling.compareAndSet(false, true)) {
      Threads.runAsync(this::poll);
    }
  }

  /** Whether the current thread's transaction holds a connection. */
  boolean isInTransaction() {
    return jta == Jta.OBSERVABLE && adapter.mayLendAgain();
  }

  /** The checkout of the connection that the pool is about to lend this thread again, if any. */
  @Nullable Checkout resume() {
    Enlistment current =
        jta == Jta.OBSERVABLE && !closed.isEmpty() ? adapter.currentEnlistment() : null;
    return current == null ? null : closed.remove(current);
  }

  void releaseEnded() {
    closed.forEach(
        (enlistment, checkout) -> {
          if (!enlistment.lasts() && closed.remove(enlistment, checkout)) {
            checkout.end();
          }
        });
  }

  boolean isEmpty() {
    return closed.isEmpty();
  }

  List<HeldConnection> held(long now) {
    return closed.values().stream()
        .map(
            checkout ->
                checkout.held(
                    now,
                    checkout.thread(),
                    HeldConnection.State.IDLE_IN_TRANSACTION,
                    0,
                    "transaction",
                    null))
        .filter(Objects::nonNull)
        .toList();
  }

  private void poll() {
    do {
      try {
        while (!closed.isEmpty()) {
          LockSupport.parkNanos(this, POLL_NANOS);
          releaseEnded();
        }
      } finally {
        polling.set(false);
      }
    } while (!closed.isEmpty() && polling.compareAndSet(false, true));
  }
}
