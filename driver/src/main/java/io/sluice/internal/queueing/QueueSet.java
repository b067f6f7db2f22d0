package io.sluice.internal.queueing;

import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.Rule;
import io.sluice.internal.config.Settings;
import io.sluice.internal.monitor.Monitor;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.routing.Router;
import io.sluice.internal.runtime.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the statements of one engine share: its settings in force, its scheduler and its clock. */
public final class QueueSet {
  private final Clock clock;
  private final Scheduler scheduler;
  private final AdmissionController admission;
  private final Monitor monitor;
  private final Forecast forecast;
  private final Quarantine quarantine;
  private final LongConsumer tickBy;

  /** Held while a router is made. Nothing blocks under it. */
  private final ReentrantLock lock = new ReentrantLock();

  private volatile Router router;
  private long lastRefill;

  public QueueSet(
      Settings settings,
      Clock clock,
      Scheduler scheduler,
      AdmissionController admission,
      Monitor monitor,
      LongConsumer tickBy) {
    this.clock = clock;
    this.scheduler = scheduler;
    this.admission = admission;
    this.monitor = monitor;
    this.tickBy = tickBy;
    this.quarantine = new Quarantine(clock, monitor.usage(), this::renewRules);
    this.lastRefill = clock.nanoTime();
    this.router = routerOf(settings, null);
    this.forecast = new Forecast(clock, monitor, scheduler, () -> router().settings());
  }

  /** Puts other settings in force. */
  public void apply(Settings settings) {
    replaceRouter(() -> settings);
  }

  /** Takes out the rules that have lapsed. */
  public void lapseRules() {
    Instant now = Instant.now();
    if (router.rules().stream().anyMatch(rule -> rule.hasLapsed(now))) {
      renewRules();
    }
  }

  private void renewRules() {
    replaceRouter(() -> router.settings());
  }

  private void replaceRouter(Supplier<Settings> settings) {
    lock.lock();
    try {
      router = routerOf(settings.get(), router);
    } finally {
      lock.unlock();
    }
  }

  /**
   * A new queue's limits start with no bound, so they are sized before statements can reach them.
   */
  private Router routerOf(Settings settings, @Nullable Router previous) {
    Instant now = Instant.now();
    List<Rule> rules = new ArrayList<>(settings.rulesAt(now));
    rules.addAll(quarantine.rulesAt(now));
    Router next = new Router(settings, rules, previous);
    monitor.apply(next);
    next.apply(scheduler);
    return next;
  }

  /** Gives the time budgets what they have earned since the last call. */
  public void refillBudgets(long now) {
    lock.lock();
    try {
      for (ResourceQueue queue : router.budgeted()) {
        queue.limits().budgets.refill(queue.settings(), now - lastRefill, scheduler);
      }
      lastRefill = now;
    } finally {
      lock.unlock();
    }
  }

  public Quarantine quarantine() {
    return quarantine;
  }

  public Router router() {
    return router;
  }

  public Clock clock() {
    return clock;
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  public AdmissionController admission() {
    return admission;
  }

  public Monitor monitor() {
    return monitor;
  }

  public Forecast forecast() {
    return forecast;
  }

  /** Brings the housekeeper's next tick forward, for a deadline that its last could not foresee. */
  public void wakeHousekeeper() {
    tickBy.accept(clock.nanoTime());
  }

  /** The same, but no sooner than need be. */
  public void tickBy(long time) {
    tickBy.accept(time);
  }
}
