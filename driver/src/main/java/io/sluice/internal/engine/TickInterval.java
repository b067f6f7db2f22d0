package io.sluice.internal.engine;

import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.execution.SessionWatch;
import io.sluice.internal.policy.WorkerLimits;
import io.sluice.internal.queueing.Pause;
import java.util.stream.LongStream;

/** How long the housekeeper may sleep, whatever statements start meanwhile. */
final class TickInterval {
  /** A waiter starts at most this long after its debt is paid. */
  private static final long REFILL_NANOS = 50_000_000;

  private TickInterval() {}

  static long of(Settings settings) {
    return settings.queues().values().stream()
        .flatMapToLong(TickInterval::neededBy)
        .reduce(WorkerLimits.tickInterval(settings), Math::min);
  }

  private static LongStream neededBy(QueueSettings queue) {
    long period = Math.min(queue.timeBudget().period(), queue.tenantTimeBudget().period());
    return LongStream.of(
        queue.statementTimeout() / (queue.quarantine() == null ? 1 : 2),
        SessionWatch.tickInterval(queue),
        queue.hasBudget() ? Math.min(REFILL_NANOS, period / 4) : Settings.NONE,
        queue.pauseWhen() == null ? Settings.NONE : Pause.TICK_NANOS);
  }
}
