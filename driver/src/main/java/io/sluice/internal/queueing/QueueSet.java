package io.sluice.internal.queueing;

import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.Settings;
import io.sluice.internal.monitor.Monitor;
import io.sluice.internal.routing.Router;
import io.sluice.internal.runtime.Clock;

/** What the statements of one engine share: its settings in force, its scheduler and its clock. */
public final class QueueSet {
  private final Clock clock;
  private final Scheduler scheduler;
  private final AdmissionController admission;
  private final Monitor monitor;
  private final Forecast forecast;
  private final Runnable wakeHousekeeper;
  private volatile Router router;

  public QueueSet(
      Settings settings,
      Clock clock,
      Scheduler scheduler,
      AdmissionController admission,
      Monitor monitor,
      Runnable wakeHousekeeper) {
    this.clock = clock;
    this.scheduler = scheduler;
    this.admission = admission;
    this.monitor = monitor;
    this.wakeHousekeeper = wakeHousekeeper;
    this.router = sized(new Router(settings, null));
    this.forecast = new Forecast(clock, monitor, scheduler, () -> router().settings());
  }

  /** Puts other settings in force. Only one thread at a time may call this. */
  public void apply(Settings settings) {
    router = sized(new Router(settings, router));
  }

  /**
   * A new queue's limits start with no bound, so they are sized before statements can reach them.
   */
  private Router sized(Router next) {
    monitor.apply(next);
    next.apply(scheduler);
    return next;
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
    wakeHousekeeper.run();
  }
}
