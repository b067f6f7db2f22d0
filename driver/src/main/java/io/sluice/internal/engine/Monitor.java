package io.sluice.internal.engine;

import io.sluice.api.Refusal;
import io.sluice.api.Statistics;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.QueueWeight;
import io.sluice.internal.config.Settings;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.routing.Router;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Counts what happens in one engine, and tells the log, the flight recorder and the listeners.
 *
 * <p>All of it is off the path of a statement that starts at once, which reads only {@link
 * #runsReported}. Refusals are logged by {@link #report}, so a storm of them never waits for a log.
 */
public final class Monitor {
  private static final int LONGEST_SHAPE = 1000;

  /** Work that would slow a start-up waits so long after the first report, at 500 ms. */
  private static final long SETTLE_NANOS = 400_000_000;

  private static final Set<Listener> LISTENERS = new CopyOnWriteArraySet<>();
  private static final Log.Pace LISTENER_FAULTS = new Log.Pace();

  /** Whether anything has ever wanted to hear of each statement's end. */
  static volatile boolean runsReported;

  private final Engine engine;
  private final String name;
  private final Map<String, QueueCounters> totals = new ConcurrentHashMap<>();

  private final AtomicLong failedReloads = new AtomicLong();
  private volatile boolean settled;

  private final ReentrantLock reporting = new ReentrantLock();

  // Guarded by that lock.
  private final Set<String> idlePriorities = new HashSet<>();
  private @Nullable Router announced;
  private long inUseSince;

  Monitor(Engine engine, String name) {
    this.engine = engine;
    this.name = name;
  }

  public static void add(Listener listener) {
    LISTENERS.add(listener);
  }

  public static void remove(Listener listener) {
    LISTENERS.remove(listener);
  }

  /** Turns on {@link Listener#ran}, for good. */
  public static void reportRuns() {
    if (!runsReported) {
      runsReported = true;
    }
  }

  /** The engine's settings file. */
  public String name() {
    return name;
  }

  /** Whether the engine is in use, and has been for a second. */
  public boolean isSettled() {
    return settled;
  }

  public Statistics statistics() {
    Map<String, Load> loads = Load.byQueue(engine);
    List<Statistics.Queue> queues = new ArrayList<>();
    for (ResourceQueue queue : engine.router().queues()) {
      queues.add(statistics(queue, loads.getOrDefault(queue.name(), Load.NONE)));
    }
    return new Statistics(name, failedReloads.get(), List.copyOf(queues));
  }

  public Statistics.Queue statistics(ResourceQueue queue, Load load) {
    return totals(queue.name()).snapshot(queue, load);
  }

  /** Called under the engine's lock, for each version of the settings. */
  void apply(Router router) {
    totals.keySet().retainAll(router.settings().queues().keySet());
    for (ResourceQueue queue : router.queues()) {
      QueueCounters known = totals(queue.name());
      known.apply(queue.settings());
      totals.put(queue.name(), known);
    }
  }

  /** Logs the refusals and tells the listeners of changes. It may block. */
  void report(long now) {
    if (!engine.isActive()) {
      reporting.lock(); // There will be no later round.
    } else if (!Housekeeper.tryLock(reporting)) {
      return;
    }
    try {
      report(now, engine.isActive());
    } finally {
      reporting.unlock();
    }
  }

  private void report(long now, boolean inUse) {
    totals.forEach((queue, counted) -> counted.log(queue, now, !inUse));
    inUseSince = announced == null ? now : inUseSince;
    if (announced != engine.router()) {
      announced = engine.router();
      tell(Listener::queuesChanged);
      warnOfIdlePriorities();
    }
    if (inUse ? !settled && now - inUseSince >= SETTLE_NANOS : settled) {
      settled = inUse;
      tell(listener -> listener.settledChanged(engine));
    }
    announced = inUse ? announced : null;
  }

  private void warnOfIdlePriorities() {
    Settings settings = engine.router().settings();
    if (settings.workers() != null
        || engine.connectionSources.stream().anyMatch(source -> source.poolLimit != null)) {
      return;
    }
    for (QueueSettings queue : settings.queues().values()) {
      if (queue.weight() != QueueWeight.MEDIUM && idlePriorities.add(queue.name())) {
        Log.get()
            .warn(
                "{}: queue.{}.priority shares out workers and pooled connections, so it has no"
                    + " effect without database.cpus or a SluiceDataSource",
                name,
                queue.name());
      }
    }
  }

  void reloadFailed(String problems) {
    Log.get().error("The edit changes nothing. {}", problems);
    failedReloads.incrementAndGet();
    tell(Listener::reloadFailed);
  }

  void waited(String queue, long nanos) {
    totals(queue).waited(nanos);
    tell(listener -> listener.waited(queue, nanos));
  }

  /** Called if {@link #runsReported}. {@code nanos} is 0 if the statement never started. */
  void ended(Execution execution, long nanos) {
    if (execution.dryRun != null) {
      execution.dryRun.ended(nanos);
    }
    if (nanos > 0) {
      String queue = execution.queueName();
      tell(listener -> listener.ran(queue, nanos));
    }
  }

  /** Counts a statement's failure, if Sluice caused it. */
  void failed(Execution execution, @Nullable Throwable failure) {
    Cause cause = Cause.of(failure);
    if (cause != null) {
      String queue = failure instanceof Refusal refusal ? refusal.queue() : execution.queueName();
      refused(queue, cause, shape(execution));
    }
  }

  void checkoutFailed(SQLException failure) {
    if (failure instanceof Refusal refusal) {
      refused(refusal.queue(), Cause.of(refusal.reason()), "getConnection");
    }
  }

  private void refused(String queue, Cause cause, String shape) {
    totals(queue).refused(cause, shape);
    JfrEvents.refused(queue, cause, shape);
    tell(listener -> listener.refused(queue, cause));
  }

  /** Null unless the queue is in observe mode. */
  @Nullable DryRunStats dryRunStats(QueueSettings queue) {
    return queue.mode() == Mode.OBSERVE ? totals(queue.name()).dryRunStats : null;
  }

  void wouldWait(String queue) {
    DryRunStats dryRunStats = totals(queue).dryRunStats;
    if (dryRunStats != null) {
      dryRunStats.wouldWait.increment();
    }
    tell(listener -> listener.wouldWait(queue));
  }

  void wouldRefuse(String queue, Cause cause) {
    DryRunStats dryRunStats = totals(queue).dryRunStats;
    if (dryRunStats != null) {
      dryRunStats.wouldRefuse.add(cause);
    }
    tell(listener -> listener.wouldRefuse(queue, cause));
  }

  /** The statement's shape, short enough to keep and to print. */
  static String shape(Execution execution) {
    String text = execution.sql.stats().shape().shown();
    return text.length() <= LONGEST_SHAPE ? text : text.substring(0, LONGEST_SHAPE) + "...";
  }

  /** A statement can outlive its queue. What it then counts is thrown away. */
  private QueueCounters totals(String queue) {
    QueueCounters known = totals.get(queue);
    return known == null ? new QueueCounters() : known;
  }

  /** A fault in a metrics library must not fail a statement. */
  private static void tell(Consumer<Listener> news) {
    for (Listener listener : LISTENERS) {
      try {
        news.accept(listener);
      } catch (RuntimeException e) {
        listenerFailed(e);
      }
    }
  }

  private static void listenerFailed(RuntimeException e) {
    if (LISTENER_FAULTS.allows(System.nanoTime())) {
      Log.get().warn("Could not report a metric", e);
    }
  }
}
