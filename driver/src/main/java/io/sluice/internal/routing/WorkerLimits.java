package io.sluice.internal.routing;

import static io.sluice.internal.sql.Values.AUTO;
import static io.sluice.internal.sql.Values.UNSET;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.Workers;
import io.sluice.internal.sql.Shape;
import java.util.ArrayList;
import java.util.List;

/** The limits that all queues share on one database. They outlive changes of the settings. */
public final class WorkerLimits {
  public final Limit active = Limit.shared("active workers");
  public final Limit large = Limit.shared("large workers");
  public final Limit all = Limit.shared("all workers");
  public final Limit parallel = Limit.shared("parallel_servers_target");

  final Autopilot autopilot;

  private final Scheduler scheduler;
  private final List<Limit> ofDatabase;
  private volatile Settings settings = Settings.DEFAULTS;
  private long lastSmall;
  private volatile boolean smallSinceTick;
  private volatile boolean largeOnly = true;

  public WorkerLimits(Scheduler scheduler) {
    this.scheduler = scheduler;
    this.autopilot = new Autopilot(scheduler, this);
    List<Limit> limits = new ArrayList<>(List.of(active, large, all, parallel));
    limits.addAll(autopilot.ofDatabase());
    this.ofDatabase = List.copyOf(limits);
  }

  /** Those that stand for the database's own capacity, and not for a part of a pool. */
  public List<Limit> ofDatabase() {
    return ofDatabase;
  }

  public List<Limit> all() {
    List<Limit> limits = new ArrayList<>(ofDatabase);
    limits.addAll(autopilot.ofPools());
    return limits;
  }

  public void apply(Settings changed) {
    settings = changed;
    Workers workers = changed.workers();
    scheduler.resize(active, workers == null ? Limit.NONE : workers.active());
    scheduler.resize(all, workers == null ? Limit.NONE : workers.all());
    scheduler.resize(parallel, changed.parallelServersTarget());
    autopilot.apply(changed.autopilot() ? workers : null);
    resizeLarge();
  }

  /** Takes back at once the workers that large statements were lent. */
  public void smallArrived() {
    if (!smallSinceTick) {
      smallSinceTick = true;
      if (largeOnly) {
        largeOnly = false;
        resizeLarge();
      }
    }
  }

  /** Lends large statements all active workers if no small one has come for the threshold. */
  public void tick(long now) {
    if (smallSinceTick) {
      smallSinceTick = false;
      lastSmall = now;
      largeOnly = false;
    } else if (now - lastSmall >= settings.largeQueryThreshold()) {
      largeOnly = true;
    }
    autopilot.tick(now);
    resizeLarge();
  }

  private void resizeLarge() {
    // Looks again after the change, since another thread may have made the opposite one.
    for (long due = largeCapacity(); large.configuredCapacity() != due; due = largeCapacity()) {
      scheduler.resize(large, due);
    }
  }

  private long largeCapacity() {
    Workers workers = settings.workers();
    return workers == null ? Limit.NONE : largeOnly ? workers.active() : workers.large();
  }

  /** Whether these are the charges of a statement that has a worker and is not large. */
  boolean isSmall(Demand held) {
    return held.charge(all) > 0 && held.charge(large) == 0;
  }

  /** What a small statement is charged once it has outrun the threshold. */
  Demand asLarge(Demand small) {
    return small.only(limit -> limit != active && !autopilot.isForSmall(limit)).plus(large, 1);
  }

  /** The degree of parallelism that a requested one comes to now, or unset. */
  int degree(int requested, Shape shape) {
    if (requested != AUTO && requested != 0) {
      return requested;
    }
    Workers workers = settings.workers();
    if (workers == null) {
      return UNSET;
    }
    int half = Math.max(1, workers.cpus() / 2);
    if (requested == 0) {
      return half;
    }
    long running = all.usedEverywhere();
    if (running >= workers.cpus()) {
      return 1;
    }
    return switch (shape.form()) {
      case POINT -> 1;
      case JOIN_OR_AGGREGATE -> running < half ? workers.cpus() : half;
      case OTHER -> half;
    };
  }
}
