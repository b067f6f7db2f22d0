package io.sluice.internal.engine;

import io.sluice.internal.autopilot.Autopilot;
import io.sluice.internal.connection.ConnectionSource;
import io.sluice.internal.connection.SpareConnection;
import io.sluice.internal.execution.SessionContext;
import io.sluice.internal.runtime.Clock;
import io.sluice.internal.runtime.Log;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Times a trivial query on a spare connection of one source, for as long as autopilot asks. An
 * embedded database works on its caller's thread, so there it times how late a thread wakes.
 */
final class Probe {
  private static final int PER_TICK = 3;
  private static final long PAUSE_NANOS = Autopilot.TICK_NANOS / (PER_TICK + 1);

  private final SessionContext context;
  private final AtomicBoolean running = new AtomicBoolean();

  Probe(SessionContext context) {
    this.context = context;
  }

  /** It never blocks. */
  void tick() {
    Autopilot autopilot = context.planner().calculator().autopilot();
    if (autopilot != null && autopilot.wantsProbe() && running.compareAndSet(false, true)) {
      context.queues().clock().runAsync(() -> run(autopilot));
    }
  }

  private void run(Autopilot autopilot) {
    Clock clock = context.queues().clock();
    try {
      for (int i = 0; i < PER_TICK; i++) {
        long due = clock.nanoTime() + PAUSE_NANOS;
        clock.park(this, PAUSE_NANOS);
        if (autopilot.isEmbedded()) {
          autopilot.probed(due, clock.nanoTime());
        } else {
          query(autopilot, clock);
        }
      }
    } catch (SQLException | RuntimeException e) {
      autopilot.probeFailed(clock.nanoTime());
      Log.get().debug("Autopilot's probe failed", e);
    } finally {
      running.set(false);
    }
  }

  private void query(Autopilot autopilot, Clock clock) throws SQLException {
    ConnectionSource source = context.source();
    try (SpareConnection spare =
        autopilot.isProbeUrgent() ? source.awaitSpare() : source.tryAcquireSpare()) {
      if (spare == null) {
        return;
      }
      Connection connection = spare.connection();
      long start = clock.nanoTime();
      try {
        context.database().dialect().probe(connection);
        autopilot.probed(start, clock.nanoTime());
      } finally {
        if (!connection.getAutoCommit()) {
          connection.rollback();
        }
      }
    }
  }
}
