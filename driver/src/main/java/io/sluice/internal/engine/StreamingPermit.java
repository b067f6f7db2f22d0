package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.LocalPermit;
import io.sluice.internal.admission.Scheduler;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Holds a statement's slot for as long as the database is producing its rows.
 *
 * <p>Reading a row takes no lock and no clock: it counts {@link #steps}, and the timer notices when
 * the count stands still. Giving the slot up, taking it again and ending take {@link #lock}.
 */
public final class StreamingPermit {
  private static final long IDLE_NANOS = 30_000_000_000L;

  private final Execution execution;
  private final ResultSet rows;
  private final ReentrantLock lock = new ReentrantLock();

  /** Odd while the reader is inside {@code next()}. Only the reader writes it. */
  private final AtomicLong steps = new AtomicLong();

  /** What the stream was charged before it gave its slot up. */
  private volatile @Nullable Demand givenUp;

  private boolean ended;
  private long stepsSeen = -1;
  private long seenAt;

  StreamingPermit(Execution execution, ResultSet rows) {
    this.execution = execution;
    this.rows = rows;
  }

  public boolean next() throws SQLException {
    execution.session.takeThread();
    CancelRequest stopped = execution.watch();
    if (stopped != null && !rows.isClosed()) {
      end(false);
      discardIfStopped();
      throw stopped.refusal();
    }
    if (givenUp != null) {
      countAgain();
    }
    long before = steps.getPlain();
    steps.setOpaque(before + 1);
    boolean more;
    try {
      more = rows.next();
    } catch (Throwable failure) {
      end(false);
      stopped = execution.watch();
      Errors.throwIfAny(stopped == null ? null : stopped.explain(failure));
      throw failure;
    } finally {
      steps.setOpaque(before + 2);
    }
    if (!more) {
      end();
    }
    return more;
  }

  /**
   * Has the server drop the rest of a stream that Sluice has stopped, since the drivers of MariaDB
   * and MySQL read it all in order to close it. Only the application's thread may call this: a
   * driver may aim the cancel at whatever the connection does.
   */
  public void discardIfStopped() {
    if (execution.watch() == null) {
      return;
    }
    end(false);
    try {
      if (!rows.isClosed() && !execution.session.hasAny()) {
        try (rows) {
          execution.running().cancel();
        }
      }
    } catch (SQLException e) {
      Log.get().debug("A stream that was stopped ended with an error", e);
    }
  }

  /** Frees the slot for good. */
  public void end() {
    end(true);
  }

  private void end(boolean succeeded) {
    lock.lock();
    try {
      if (!ended) {
        ended = true;
        givenUp = null;
        execution.streamEnded(succeeded);
      }
    } finally {
      lock.unlock();
    }
    if (execution.watch() != null) {
      execution.session.awaitCancel();
    }
  }

  boolean isFetching() {
    return steps.get() % 2 == 1;
  }

  void tick(long now) {
    long current = steps.get();
    if (current != stepsSeen || isFetching()) {
      stepsSeen = current;
      seenAt = now;
    } else if (now - seenAt >= IDLE_NANOS && givenUp == null) {
      giveUp();
    }
  }

  private void giveUp() {
    lock.lock();
    try {
      LocalPermit permit = requireNonNull(execution.permit);
      if (!ended) {
        givenUp = permit.held();
        scheduler().release(permit);

        execution.recount();
      }
    } finally {
      lock.unlock();
    }
  }

  /** It does not wait: the reader may hold locks, and the database has begun the work. */
  private void countAgain() {
    lock.lock();
    try {
      Demand demand = givenUp;
      if (demand != null) {
        execution.permit = scheduler().force(demand);
        execution.recount();
        givenUp = null;
      }
    } finally {
      lock.unlock();
    }
  }

  private Scheduler scheduler() {
    return execution.session.source.engine.scheduler;
  }
}
