package io.sluice.internal.monitor;

import io.sluice.api.Statistics;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.Router;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.runtime.Threads;
import io.sluice.internal.sql.Shape;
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

  private static final int LONGEST_SHAPE = 1000;

  private final String name;
  private final Listeners listeners;
  private final Map<String, QueueCounters> counters = new ConcurrentHashMap<>();
  private final AtomicLong failedReloads = new AtomicLong();
  private final ReentrantLock reporting = new ReentrantLock();
  private volatile boolean settled;

  /** The settings of which the listeners last heard; null while the engine is not in use. */
  private volatile @Nullable Router announced;

  public Monitor(String name, Listeners listeners) {
    this.name = name;
    this.listeners = listeners;
  }

  /** The engine's settings file. */
  public String name() {
    return name;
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
  public void report(Router router, BooleanSupplier inUse) {
    if (inUse.getAsBoolean()) {
      Threads.runUnlessBlocked(reporting, () -> report(router, inUse.getAsBoolean()));
      return;
    }
    reporting.lock(); // There will be no later call to make up for this one.
    try {
      report(router, inUse.getAsBoolean());
    } finally {
      reporting.unlock();
    }
  }

  private void report(Router router, boolean inUse) {
    counters.forEach((queue, counted) -> counted.log(queue, !inUse));
    Router before = announced;
    announced = inUse ? router : null;
    if (before != router) {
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

  /** Called as a statement begins to wait. */
  public WaitRecording waiting(Route route, Shape shape, Supplier<@Nullable Limit> blockedOn) {
    JfrEvents.Span span = JfrEvents.waiting(route, () -> shown(shape), blockedOn);
    return (queue, nanos, started) -> {
      counters(queue).waited(nanos);
      listeners.tell(listener -> listener.waited(queue, nanos));
      if (span != null) {
        span.finish(started);
      }
    };
  }

  public void ran(ResourceQueue queue, long nanos) {
    if (listeners.wantRuns()) {
      listeners.tell(listener -> listener.ran(queue.name(), nanos));
    }
  }

  public void refused(String queue, Cause cause, Shape shape) {
    refused(queue, cause, shown(shape));
  }

  /** {@code what} is a shape, or the name of a call that has no SQL. */
  public void refused(String queue, Cause cause, String what) {
    counters(queue).refused(cause, what);
    JfrEvents.refused(queue, cause, what);
    listeners.tell(listener -> listener.refused(queue, cause));
  }

  /** Null unless the queue is in observe mode. */
  public @Nullable DryRunStats dryRunStats(QueueSettings queue) {
    return queue.mode() == Mode.OBSERVE ? counters(queue.name()).dryRunStats() : null;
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

  /** A shape's text, short enough to keep and to print. */
  public static String shown(Shape shape) {
    String text = shape.shown();
    return text.length() <= LONGEST_SHAPE ? text : text.substring(0, LONGEST_SHAPE) + "...";
  }

  /** A statement can outlive its queue. What it then counts is thrown away. */
  private QueueCounters counters(String queue) {
    QueueCounters known = counters.get(queue);
    return known == null ? new QueueCounters() : known;
  }
}
