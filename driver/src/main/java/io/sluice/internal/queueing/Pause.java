package io.sluice.internal.queueing;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.runtime.Log;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The {@code pause_when} of one queue on one pool or URL, as a limit that has room while the latest
 * answer says go and is fresh.
 *
 * <p>It has no timer. Each statement that comes, and each visit of the housekeeper to one that
 * waits or runs, starts a poll if one is due. So a queue with no work asks nothing. Any thread may
 * call any method.
 */
public final class Pause {
  /** Runs the query. */
  public interface Poller {
    /** Whether to pause, or null if there is no connection to ask on. */
    @Nullable Boolean isPaused(String query) throws SQLException;
  }

  /** How often the housekeeper must visit. */
  public static final long TICK_NANOS = 100_000_000;

  private static final long INTERVAL_NANOS = 1_000_000_000;

  /** The interval, the query's timeout and two visits. */
  private static final long STALE_NANOS = 2 * INTERVAL_NANOS + 2 * TICK_NANOS;

  /** A poll that takes this long is lost in the network, and no longer holds up the next. */
  private static final long LOST_NANOS = 30_000_000_000L;

  private final String query;
  private final Limit limit;
  private final QueueSet queues;
  private final Poller background;
  private final Log.RateLimit faults = new Log.RateLimit();

  /** Whoever moves it on polls. */
  private final AtomicLong nextPoll;

  private volatile long answeredAt;
  private volatile boolean lacksConnection;

  Pause(String queue, String query, QueueSet queues, Poller background) {
    this.query = query;
    this.limit = new Limit("pause_when", Limit.Reach.PAUSE, 0, queue);
    this.queues = queues;
    this.background = background;
    this.nextPoll = new AtomicLong(queues.clock().nanoTime());
    this.answeredAt = nextPoll.get() - STALE_NANOS;
  }

  String query() {
    return query;
  }

  /** The limit, for a statement that has come, waits or runs. */
  Limit want() {
    long now = queues.clock().nanoTime();
    if (now - answeredAt >= STALE_NANOS) {
      queues.scheduler().resize(limit, 0);
    }
    long due = nextPoll.get();
    if (now - due >= 0 && nextPoll.compareAndSet(due, now + LOST_NANOS)) {
      queues
          .clock()
          .runAsync(
              () -> {
                try {
                  lacksConnection = !poll(background);
                } finally {
                  nextPoll.compareAndSet(
                      now + LOST_NANOS, now + (lacksConnection ? TICK_NANOS : INTERVAL_NANOS));
                }
              });
    }
    return limit;
  }

  /** Whether an answer is overdue because all of the pool's connections are held. */
  boolean lacksConnection() {
    return lacksConnection && queues.clock().nanoTime() - answeredAt >= INTERVAL_NANOS;
  }

  /** Returns false if there was no connection. */
  boolean poll(Poller poller) {
    Boolean paused;
    try {
      paused = poller.isPaused(query);
    } catch (SQLException | RuntimeException e) {
      paused = true;
      if (faults.allows()) {
        Log.get()
            .warn(
                "Queue \"{}\" is paused, because its pause_when failed",
                Log.oneLine(String.valueOf(limit.queue())),
                e);
      }
    }
    if (paused != null) {
      answeredAt = queues.clock().nanoTime();
      queues.scheduler().resize(limit, paused ? 0 : Limit.NONE);
    }
    return paused != null;
  }
}
