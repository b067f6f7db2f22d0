package io.sluice.internal.monitor;

import io.sluice.api.Statistics;
import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.Router;
import io.sluice.internal.runtime.Clock;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.runtime.Threads;
import io.sluice.internal.sql.Digest;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.usage.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts what happens in one engine, and tells the log, the flight recorder and the listeners.
 * Refusals are logged by {@link #report}, so a storm of them never waits for a log.
 */
public final class Monitor {
  /** Ends the recording of one wait. */
  public interface WaitRecording {
    /** {@code queue} is the one in which the wait ended, which a reload may have changed. */
    void finish(String queue, long nanos, boolean started);
  }

  private record Announced(Router router, List<String> sharedLimits) {}

  private final String name;
  private final Listeners listeners;
  private final Usage usage;
  private final Timeline timeline = new Timeline();
  private final Map<String, QueueCounters> counters = new ConcurrentHashMap<>();
  private final AtomicLong failedReloads = new AtomicLong();
  private final ReentrantLock reporting = new ReentrantLock();
  private volatile boolean settled;

  /** What the listeners last heard of; null while the engine is not in use. */
  private volatile @Nullable Announced announced;

  public Monitor(String name, Listeners listeners, Clock clock) {
    this.usage = new Usage(clock);
    this.name = name;
    this.listeners = listeners;
  }

  /** The engine's settings file. */
  public String name() {
    return name;
  }

  public Usage usage() {
    return usage;
  }

  public Timeline timeline() {
    return timeline;
  }

  /** Whether the engine has been in use for two reports, a second. Slow set-up waits for that. */
  public boolean isSettled() {
    return settled;
  }

  public Statistics statistics(Router router, List<Activity> statements) {
    Map<String, Load> loads = Load.byQueue(statements);
    List<Statistics.Queue> queues = new ArrayList<>();
    for (ResourceQueue queue : router.queues()) {
      queues.add(statistics(queue, loads.getOrDefault(queue.name(), Load.NONE)));
    }
    return new Statistics(name, failedReloads.get(), List.copyOf(queues));
  }

  public Statistics.Queue statistics(ResourceQueue queue, Load load) {
    return counters(queue.name()).snapshot(queue, load);
  }

  /** Called for each version of the settings, by one thread at a time. */
  public void apply(Router router) {
    counters.keySet().retainAll(router.settings().queues().keySet());
    for (ResourceQueue queue : router.queues()) {
      counters.computeIfAbsent(queue.name(), same -> new QueueCounters()).apply(queue.settings());
    }
  }

  /**
   * Logs the refusals and tells the listeners of changes. It may block, and then later calls do
   * nothing until it has returned.
   */
  public void report(Router router, List<LimitUse> sharedLimits, BooleanSupplier inUse) {
    Announced now = new Announced(router, sharedLimits.stream().map(LimitUse::limit).toList());
    if (inUse.getAsBoolean()) {
      Threads.runUnlessBlocked(reporting, () -> report(now, inUse.getAsBoolean()));
      return;
    }
    reporting.lock(); // There will be no later call to make up for this one.
    try {
      report(now, inUse.getAsBoolean());
    } finally {
      reporting.unlock();
    }
  }

  private void report(Announced now, boolean inUse) {
    counters.forEach((queue, counted) -> counted.log(queue, !inUse));
    Announced before = announced;
    announced = inUse ? now : null;
    if (!now.equals(before) || !inUse) {
      listeners.tell(Listener::queuesChanged);
    }
    if (settled != (inUse && before != null)) {
      settled = inUse && before != null;
      listeners.tell(Listener::settledChanged);
    }
  }

  public void reloadFailed(String problems) {
    Log.get().error("The edit changes nothing. {}", problems);
    failedReloads.incrementAndGet();
    listeners.tell(Listener::reloadFailed);
  }

  /** Called as a statement or a checkout begins to wait for its queue. */
  public WaitRecording waiting(
      Route route, Shape shape, Workload workload, Supplier<@Nullable Limit> blockedOn) {
    WaitSpan span = span(route, shape, blockedOn);
    return (queue, nanos, started) -> {
      span.finish(started);
      counters(queue).waited(nanos);
      usage.waited(Activity.digestOf(shape), queue, workload, nanos);
      listeners.tell(listener -> listener.waited(queue, nanos));
    };
  }

  /** Tells the flight recorder and the thread's trace of a wait, and counts nothing. */
  public static WaitSpan span(Route route, Shape shape, Supplier<@Nullable Limit> blockedOn) {
    Digest digest = Activity.digestOf(shape);
    WaitSpan event = JfrEvents.waiting(route, shape.digest().sql(), digest, blockedOn);
    WaitSpan traced = Traces.waiting(route, digest, blockedOn);
    return started -> {
      if (event != null) {
        event.finish(started);
      }
      if (traced != null) {
        traced.finish(started);
      }
    };
  }

  /** {@code queue} is null for a statement that no queue takes. */
  public void ran(Shape shape, @Nullable String queue, Workload workload, long nanos) {
    usage.ran(shape.digest(), queue, workload, nanos);
    if (queue != null && listeners.wantRuns()) {
      listeners.tell(listener -> listener.ran(queue, nanos));
    }
  }

  public void refused(String queue, Cause cause, Shape shape, Workload workload) {
    refused(queue, cause, shape.digest().sql(), Activity.digestOf(shape), workload);
  }

  /** {@code what} is a shape, or says what was refused that has no SQL. */
  public void refused(
      String queue, Cause cause, String what, @Nullable Digest digest, Workload workload) {
    counters(queue).refused(cause, digest == null ? what : what + " (digest " + digest.id() + ")");
    usage.refused(digest, queue, workload);
    JfrEvents.refused(queue, cause, what, digest);
    listeners.tell(listener -> listener.refused(queue, cause));
  }

  /** Null unless the queue is in observe mode. */
  public @Nullable DryRunStats dryRunStats(QueueSettings queue) {
    return queue.mode() == Mode.OBSERVE ? counters(queue.name()).dryRunStats() : null;
  }

  /** See {@link DryRunStats#slowest}. */
  public List<Map.Entry<Digest, Long>> slowest(String queue) {
    DryRunStats stats = counters(queue).dryRunStats();
    return stats == null ? List.of() : stats.slowest();
  }

  public void wouldWait(String queue) {
    DryRunStats stats = counters(queue).dryRunStats();
    if (stats != null) {
      stats.wouldWait();
    }
    listeners.tell(listener -> listener.wouldWait(queue));
  }

  public void wouldRefuse(String queue, Cause cause) {
    DryRunStats stats = counters(queue).dryRunStats();
    if (stats != null) {
      stats.wouldRefuse(cause);
    }
    listeners.tell(listener -> listener.wouldRefuse(queue, cause));
  }

  /** A statement can outlive its queue. What it then counts is thrown away. */
  private QueueCounters counters(String queue) {
    QueueCounters known = counters.get(queue);
    return known == null ? new QueueCounters() : known;
  }
}
