package io.sluice.internal.monitor;

import io.sluice.api.Statistics;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.runtime.Log;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What has happened in one queue. A statement that starts at once touches none of it. */
final class QueueCounters {
  private volatile @Nullable DryRunStats dryRunStats;

  private final AtomicLong waits = new AtomicLong();
  private final AtomicLong waitMicros = new AtomicLong();
  private final RefusalCounts refused = new RefusalCounts();

  /** The latest refusal, until it is logged. */
  private final AtomicReference<@Nullable String> unlogged = new AtomicReference<>();

  // Only the monitor's report uses these two.
  private final Log.RateLimit logging = new Log.RateLimit();
  private Map<String, Long> logged = Map.of();

  // Only a change of the settings uses this.

  private @Nullable QueueSettings settings;

  /** Figures that were observed under other limits would mislead, so they start again. */
  void apply(QueueSettings changed) {
    if (changed.mode() == Mode.OBSERVE && (settings == null || !settings.equals(changed))) {
      dryRunStats = new DryRunStats();
    }
    settings = changed;
  }

  /** Null if the queue has never been in observe mode. */
  @Nullable DryRunStats dryRunStats() {
    return dryRunStats;
  }

  void waited(long nanos) {
    waits.incrementAndGet();
    waitMicros.addAndGet(nanos / 1000);
  }

  void refused(Cause cause, String shape) {
    refused.add(cause);
    // Whoever cancels knows of it.
    if (cause != Cause.CANCELLED) {
      unlogged.set(shape);
    }
  }

  /** Writes one line for all refusals since the last, if a minute has passed or it is the last. */
  void log(String queue, boolean last) {
    if (unlogged.get() == null || !(logging.allows() || last)) {
      return;
    }
    String shape = String.valueOf(unlogged.getAndSet(null));
    Map<String, Long> counts = refused.byLabel();
    StringJoiner added = new StringJoiner(", ");
    counts.forEach(
        (cause, count) -> {
          long more = count - logged.getOrDefault(cause, 0L);
          if (more > 0) {
            added.add(cause + "=" + more);
          }
        });
    logged = counts;
    if (added.length() > 0) {
      Log.get()
          .warn(
              "Queue \"{}\" refused statements ({}). The latest: {}",
              Log.oneLine(queue),
              added,
              Log.oneLine(shape));
    }
  }

  Statistics.Queue snapshot(ResourceQueue queue, Load load) {
    DryRunStats observed = dryRunStats;
    return new Statistics.Queue(
        queue.name(),
        queue.settings().mode().name().toLowerCase(Locale.ROOT),
        load.running(),
        load.waiting(),
        waits.get(),
        Duration.ofNanos(1000).multipliedBy(waitMicros.get()),
        refused.byLabel(),
        observed == null ? null : observed.snapshot());
  }
}
