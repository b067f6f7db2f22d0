package io.sluice.internal.execution;

import io.sluice.api.Workload;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.routing.Route;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Times one connection's transactions and pauses, for {@code transaction_timeout} and {@code
 * idle_in_transaction_timeout}.
 *
 * <pre>
 *            run               expire
 * stopped --------> Open ---------------> Expired
 *         &lt;--------
 *            stop
 * </pre>
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>Nothing leaves Expired, and every later call on the connection throws.
 *   <li>Whatever commits or closes calls {@link #stop} before it tells the driver, and both ways
 *       out of Open are a compare-and-set. So an expired transaction is never sent a commit, and
 *       one that is committing never expires.
 *   <li>Each transaction has an {@link Open} of its own, so a late expiry cannot hit the next.
 * </ul>
 *
 * <p>The housekeeper calls {@link #tick} and {@link #expire}, and the connection's thread the rest.
 * Activity takes no clock: the housekeeper raises {@link #idle}, and each call lowers it.
 */
public final class TransactionTimer {
  private sealed interface Phase {}

  /** One transaction. */
  static final class Open implements Phase {
    final long since;
    final Workload workload;

    /** Where its latest statement went that did not go to the default queue. */
    volatile @Nullable Route route;

    /** Whether one of its statements was unmanaged, or observe mode has counted its expiry. */
    volatile boolean exempt;

    /**
     * Whether it has handed out or been given a LOB, a cursor or a stream of bytes, whose reads
     * Sluice does not see.
     */
    volatile boolean readUnseen;

    /** Whether the application is inside a call that waits for the database. */
    volatile boolean inCall;

    Open(long since, Workload workload) {
      this.since = since;
      this.workload = workload;
    }
  }

  private static final class Expired implements Phase {
    final String queue;
    final String why;
    volatile boolean reported;

    Expired(String queue, String why) {
      this.queue = queue;
      this.why = why;
    }
  }

  private static final AtomicReferenceFieldUpdater<TransactionTimer, @Nullable Phase> PHASE =
      AtomicReferenceFieldUpdater.newUpdater(TransactionTimer.class, Phase.class, "phase");

  private volatile @Nullable Phase phase;
  private volatile boolean idle;

  /** When the housekeeper last raised {@link #idle}. */
  private volatile long idleSince;

  /** Called before the application's call goes to the driver. Throws once it has expired. */
  public void used() throws SQLException {
    active();
    if (phase != null) {
      Errors.throwIfAny(expiry(null));
    }
  }

  /** As {@link #used}, for a call that the driver is left to answer. */
  public void active() {
    if (idle) {
      idle = false;
    }
  }

  /**
   * Called for each statement of a transaction. {@code route} is null unless it leaves the default
   * queue.
   */
  @SuppressWarnings("ReferenceEquality") // It only saves a write.
  void run(LongSupplier now, Workload workload, @Nullable Route route) {
    if (phase == null) {
      phase = new Open(now.getAsLong(), workload);
    }
    if (phase instanceof Open open) {
      if (route != null && open.route != route) {
        open.route = route;
      }
      if (!workload.isManaged()) {
        open.exempt = true;
      }
    }
  }

  /** Returns false if it is too late, since the transaction has expired. */
  boolean stop() {
    return phase == null
        || PHASE.updateAndGet(this, present -> present instanceof Expired ? present : null) == null;
  }

  /** Called before a commit or a rollback goes to the driver. */
  public void beforeEnd() throws SQLException {
    stop();
    used();
  }

  /** Called when the application or the driver gets an object through which it can read unseen. */
  public void readsUnseen() {
    if (phase instanceof Open open) {
      open.readUnseen = true;
    }
  }

  /** Called before and after a call that is no execution, and may wait for the database. */
  public void inCall(boolean inside) {
    if (phase instanceof Open open) {
      open.inCall = inside;
    }
  }

  public boolean isRunning() {
    return phase instanceof Open;
  }

  public boolean hasExpired() {
    return phase instanceof Expired;
  }

  /** Whether it has expired, and the application has had an exception that says so. */
  public boolean hasReportedExpiry() {
    return phase instanceof Expired expired && expired.reported;
  }

  /** The exception that says why the connection was ended, or null if it was not. */
  @Nullable SQLException expiry(@Nullable Throwable cause) {
    if (!(phase instanceof Expired expired)) {
      return null;
    }
    expired.reported = true;
    return Errors.transactionExpired(expired.queue, expired.why, cause);
  }

  // The housekeeper.

  /** {@code busy} is whether the connection may be doing something with no further call. */
  void tick(boolean busy, long now) {
    if (busy || (phase instanceof Open open && (open.readUnseen || open.inCall))) {
      active();
    } else if (!idle) {
      idleSince = now;
      idle = true;
    }
  }

  /** The nanoseconds for which the connection has done nothing, less up to one tick. */
  long idleFor(long now) {
    return idle ? Math.max(0, now - idleSince) : 0;
  }

  @Nullable Open open() {
    return phase instanceof Open open ? open : null;
  }

  /** Returns true if this call has expired the transaction. */
  boolean expire(Open open, String queue, String why) {
    return PHASE.compareAndSet(this, open, new Expired(queue, why));
  }
}
