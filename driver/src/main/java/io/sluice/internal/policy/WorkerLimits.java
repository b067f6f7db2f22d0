package io.sluice.internal.policy;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.autopilot.Autopilot;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.Workers;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * The limits that all queues of one database share. They outlive changes of the settings. A
 * statement with a worker is <em>small</em> unless it is large.
 */
public final class WorkerLimits {
  public final Limit active = Limit.ofDatabase("active workers");
  public final Limit large = Limit.ofDatabase("large workers");
  public final Limit all = Limit.ofDatabase("all workers");
  public final Limit parallel = Limit.ofDatabase("parallel_servers_target");
  public final Autopilot autopilot;

  private final Scheduler scheduler;
  private final String database;
  private final List<Limit> ofDatabase;
  private volatile Settings settings;
  private volatile boolean smallSinceTick;
  private volatile boolean largeOnly = true;
  private volatile long lastBypass;

  /** Only the housekeeper uses it. */
  private long lastSmall;

  public WorkerLimits(Scheduler scheduler, String database, Settings settings, long now) {
    this.scheduler = scheduler;
    this.database = database;
    this.lastBypass = now;
    this.autopilot = new Autopilot(scheduler, settings, now);
    this.ofDatabase = List.of(active, large, all, parallel);
    this.settings = settings;
    apply(settings);
  }

  /** How often the housekeeper must look at running statements, for the workers' sake. */
  public static long tickInterval(Settings settings) {
    long threshold = settings.workers() == null ? Settings.NONE : settings.largeQueryThreshold();
    return settings.autopilot() ? Math.min(threshold, Autopilot.TICK_NANOS) : threshold;
  }

  /** The database's name in a cluster. */
  public String database() {
    return database;
  }

  /** Those that stand for the database's own capacity, and not for a part of a pool. */
  public List<Limit> ofDatabase() {
    return ofDatabase;
  }

  public List<Limit> all() {
    List<Limit> limits = new ArrayList<>(ofDatabase);
    limits.addAll(autopilot.limits());
    return limits;
  }

  public void apply(Settings changed) {
    settings = changed;
    Workers workers = changed.workers();
    scheduler.resize(active, workers == null ? Limit.NONE : workers.active());
    scheduler.resize(all, workers == null ? Limit.NONE : workers.all());
    scheduler.resize(parallel, changed.parallelServersTarget());
    autopilot.apply(changed);
    resizeLarge();
  }

  /** When a statement last passed a limit because running ones may have waited for its locks. */
  public long lastBypass() {
    return lastBypass;
  }

  public void noteBypass(long now) {
    lastBypass = now;
  }

  /** Takes back at once the workers that large statements were lent. */
  void smallArrived() {
    if (!smallSinceTick) {
      smallSinceTick = true;
      if (largeOnly) {
        largeOnly = false;
        resizeLarge();
      }
    }
  }

  /** The same, if some JVM of the cluster has had a small statement since the last heartbeat. */
  public void noteClusterUse(ToLongFunction<Limit> used, Predicate<Limit> wasFreed) {
    if (used.applyAsLong(all) > used.applyAsLong(large)
        || wasFreed.test(active)
        || (wasFreed.test(all) && !wasFreed.test(large))) {
      smallArrived();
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

  boolean isSmall(Demand held) {
    return held.charge(all) > 0 && held.charge(large) == 0;
  }

  /** What a small statement is charged once it has outrun the threshold. */
  Demand asLarge(Demand small) {
    return small.only(limit -> limit != active).plus(large, 1);
  }

  /** The degree of parallelism that a requested one comes to now, or unset. */
  int degree(int requested, Shape shape) {
    if (requested != Values.AUTO && requested != 0) {
      return requested;
    }
    Workers workers = settings.workers();
    if (workers == null) {
      return Values.UNSET;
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
