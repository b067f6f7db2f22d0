package io.sluice.internal.autopilot;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.Workers;
import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.latency.RecentLatencies;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The limits by which autopilot keeps slower statements out of the way of quicker ones on one
 * database. They outlive changes of the settings, and only {@link #resize} sets their capacities.
 *
 * <p>A short statement takes an active worker, as it does without autopilot. Any other takes one of
 * the remaining workers and a part of the pool, so those that short ones need stay free. Medium and
 * long ones each take a slot of their own {@link AdaptiveConcurrencyLimit} too. A statement that
 * outlasts what was expected is not stopped: it gives back what quicker ones need, and displaces a
 * long one.
 */
public final class Autopilot {
  /** How often the housekeeper must call {@link #tick} and look at the running statements. */
  public static final long TICK_NANOS = 50_000_000;

  private final Limit slow = Limit.ofDatabase("autopilot's workers for slow statements");
  private final Limit mixed = Limit.ofDatabase("autopilot's mixed statements");
  private final Limit medium = Limit.ofDatabase("autopilot's medium statements");
  private final Limit longs = Limit.ofDatabase("autopilot's long statements");
  private final Limit overrunning = Limit.ofDatabase("autopilot's overrunning statements");
  private final Scheduler scheduler;
  private final Limit activeWorkers;

  /** Also guards every {@link LatencyClassifier}. Taken before the scheduler's lock. */
  private final ReentrantLock lock = new ReentrantLock();

  @GuardedBy("lock")
  private final AdaptiveConcurrencyLimit mediumLimiter = new AdaptiveConcurrencyLimit();

  @GuardedBy("lock")
  private final AdaptiveConcurrencyLimit longLimiter = new AdaptiveConcurrencyLimit();

  /** By the limit of their pool. */
  @GuardedBy("lock")
  private final Map<Limit, PoolReserve> reserves = new WeakHashMap<>();

  /** Null while autopilot is off. */
  @GuardedBy("lock")
  private @Nullable Workers sizes;

  @GuardedBy("lock")
  private long lastTick;

  public Autopilot(Scheduler scheduler, Limit activeWorkers) {
    this.scheduler = scheduler;
    this.activeWorkers = activeWorkers;
  }

  public List<Limit> ofDatabase() {
    return List.of(slow, mixed, medium, longs, overrunning);
  }

  public List<Limit> ofPools() {
    List<Limit> all = new ArrayList<>();
    lock.lock();
    try {
      for (PoolReserve reserve : reserves.values()) {
        all.addAll(List.of(reserve.slow, reserve.longs));
      }
      return all;
    } finally {
      lock.unlock();
    }
  }

  public PoolReserve reserveOf(Limit pool) {
    lock.lock();
    try {
      PoolReserve reserve = reserves.computeIfAbsent(pool, unused -> new PoolReserve());
      resize();
      return reserve;
    } finally {
      lock.unlock();
    }
  }

  /** Null turns autopilot off. Its waiters are then routed anew, so its limits stay as they are. */
  public void apply(@Nullable Workers changed) {
    lock.lock();
    try {
      sizes = changed;
      resize();
    } finally {
      lock.unlock();
    }
  }

  public void tick(long now) {
    lock.lock();
    try {
      lastTick = now;
      for (PoolReserve reserve : reserves.values()) {
        reserve.tick(now);
      }
      resize();
    } finally {
      lock.unlock();
    }
  }

  @GuardedBy("lock")
  private void resize() {
    if (sizes == null) {
      return;
    }
    int cpus = sizes.cpus();
    int spare = (int) Math.min(Integer.MAX_VALUE, sizes.all() - sizes.active());
    mediumLimiter.bound(cpus, spare);
    longLimiter.bound(cpus, Math.max(cpus, spare - cpus));
    int forLong = longLimiter.limit();
    scheduler.resize(slow, spare);
    scheduler.resize(mixed, 2L * cpus);
    scheduler.resize(medium, mediumLimiter.limit());
    scheduler.resize(longs, forLong - Math.min(overrunning.usedEverywhere(), forLong / 2));
    for (Map.Entry<Limit, PoolReserve> each : reserves.entrySet()) {
      long size = each.getKey().configuredCapacity();
      PoolReserve reserve = each.getValue();
      long forSlow = size - reserve.keptForShort(size);
      boolean known = size != Limit.NONE;
      scheduler.resize(reserve.slow, known ? Math.max(1, forSlow) : size);
      scheduler.resize(
          reserve.longs, known ? Math.max(1, forSlow - reserve.keptForMedium(size)) : size);
    }
  }

  /** Adds what a statement that is not short takes in place of an active worker. */
  public Demand charge(Demand demand, LatencyClass latencyClass, @Nullable PoolReserve reserve) {
    Demand charged =
        demand
            .plus(mixed, latencyClass == LatencyClass.MIXED ? 1 : 0)
            .plus(medium, latencyClass == LatencyClass.MEDIUM ? 1 : 0)
            .plus(longs, latencyClass == LatencyClass.LONG ? 1 : 0);
    if (reserve != null) {
      charged =
          charged
              .plus(reserve.longs, latencyClass.isAtLeast(LatencyClass.LONG) ? 1 : 0)
              .plus(reserve.slow, 1);
    }
    return charged.plus(slow, 1);
  }

  /** What a small statement that holds these charges is to hold, now that it has run so long. */
  public Demand running(
      LatencyClassifier classifier,
      Demand held,
      @Nullable PoolReserve reserve,
      long ran,
      long tick) {
    long allowed =
        held.charge(medium) > 0 ? 2 * LatencyClassifier.LONG_NANOS : RecentLatencies.BRIEF_NANOS;
    if (ran < allowed || held.charge(longs) > 0) {
      return held;
    }
    lock.lock();
    try {
      classifier.overran(ran, tick);
    } finally {
      lock.unlock();
    }
    if (held.charge(overrunning) > 0) {
      return held;
    }
    Demand rest = held.only(limit -> limit != activeWorkers && limit != medium);
    return (held.charge(slow) > 0 ? rest : charge(rest, LatencyClass.UNSURE, reserve))
        .plus(overrunning, 1);
  }

  /** Whether a statement gives this limit up when it turns large, and so has one of its own. */
  public boolean isForSmall(Limit limit) {
    return limit == mixed || limit == medium || limit == longs || limit == overrunning;
  }

  /** Whether a medium or long statement that has just come is to {@linkplain ProbePolicy probe}. */
  public boolean startsProbe(LatencyClassifier classifier, LatencyClass latencyClass) {
    Limit limit = limitOf(latencyClass);
    lock.lock();
    try {
      return limit.hasWaitersAnywhere() && classifier.probes.arrives(lastTick);
    } finally {
      lock.unlock();
    }
  }

  /**
   * Clears a shape's MIXED class after 2 s. The housekeeper must do this: while all of the shape's
   * statements are queued, none finishes to clear it.
   */
  public void waits(LatencyClassifier classifier, long tick) {
    lock.lock();
    try {
      classifier.review(tick);
    } finally {
      lock.unlock();
    }
  }

  /** Learns from a run that started at this latency class, before it gives back its charges. */
  public void ran(
      LatencyClassifier classifier, LatencyClass latencyClass, long started, long took) {
    lock.lock();
    try {
      classifier.ran(latencyClass, started, took);
      if (sizes != null
          && classifier.latencyClass() == latencyClass
          && latencyClass.isAtLeast(LatencyClass.MEDIUM)) {
        Limit limit = limitOf(latencyClass);
        long concurrent = limit.usedEverywhere();
        LatencyClassifier.Growth growth =
            classifier.compare(
                took, Math.max(sizes.cpus(), slow.usedEverywhere()), concurrent <= sizes.cpus());
        limiter(latencyClass)
            .ran(started, started + took, concurrent, limit.hasWaitersAnywhere(), growth);
      }
    } finally {
      lock.unlock();
    }
  }

  public String describe(LatencyClassifier classifier) {
    lock.lock();
    try {
      LatencyClass latencyClass = classifier.latencyClass();
      return latencyClass.isAtLeast(LatencyClass.MEDIUM)
          ? classifier.describe()
              + ", and such statements run "
              + limiter(latencyClass).limit()
              + " at a time"
          : classifier.describe();
    } finally {
      lock.unlock();
    }
  }

  private Limit limitOf(LatencyClass latencyClass) {
    return latencyClass == LatencyClass.LONG ? longs : medium;
  }

  @GuardedBy("lock")
  private AdaptiveConcurrencyLimit limiter(LatencyClass latencyClass) {
    return latencyClass == LatencyClass.LONG ? longLimiter : mediumLimiter;
  }
}
