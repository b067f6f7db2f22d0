package io.sluice.internal.routing;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.Workers;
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
 * long ones each take a slot of their own {@link Throttle} too. A statement that outlasts what was
 * expected is not stopped: it gives back what quicker ones need, and displaces a long one.
 */
public final class Autopilot {
  /** How often the timer must call {@link #tick} and look at the running statements. */
  public static final long TICK_NANOS = 50_000_000;

  private final Limit slow = Limit.shared("autopilot's workers for slow statements");
  private final Limit mixed = Limit.shared("autopilot's mixed statements");
  private final Limit medium = Limit.shared("autopilot's medium statements");
  private final Limit longs = Limit.shared("autopilot's long statements");
  private final Limit overrunning = Limit.shared("autopilot's overrunning statements");
  private final Scheduler scheduler;
  private final WorkerLimits workers;

  /** Guards what follows, and every {@link Belief}. Taken before the scheduler's lock. */
  private final ReentrantLock lock = new ReentrantLock();

  private final Throttle mediumThrottle = new Throttle();
  private final Throttle longThrottle = new Throttle();

  /** By the limit of their pool. */
  private final Map<Limit, PoolShare> shares = new WeakHashMap<>();

  /** Null while autopilot is off. */
  private @Nullable Workers sizes;

  private long lastTick;

  Autopilot(Scheduler scheduler, WorkerLimits workers) {
    this.scheduler = scheduler;
    this.workers = workers;
  }

  List<Limit> ofDatabase() {
    return List.of(slow, mixed, medium, longs, overrunning);
  }

  List<Limit> ofPools() {
    List<Limit> all = new ArrayList<>();
    lock.lock();
    try {
      for (PoolShare share : shares.values()) {
        all.addAll(List.of(share.slow, share.longs));
      }
      return all;
    } finally {
      lock.unlock();
    }
  }

  PoolShare shareOf(Limit pool) {
    lock.lock();
    try {
      PoolShare share = shares.computeIfAbsent(pool, unused -> new PoolShare());
      resize();
      return share;
    } finally {
      lock.unlock();
    }
  }

  /** Null turns autopilot off. Its waiters are then routed anew, so its limits stay as they are. */
  void apply(@Nullable Workers changed) {
    lock.lock();
    try {
      sizes = changed;
      resize();
    } finally {
      lock.unlock();
    }
  }

  void tick(long now) {
    lock.lock();
    try {
      lastTick = now;
      for (PoolShare share : shares.values()) {
        share.tick(now);
      }
      resize();
    } finally {
      lock.unlock();
    }
  }

  private void resize() {
    if (sizes == null) {
      return;
    }
    int cpus = sizes.cpus();
    int spare = (int) Math.min(Integer.MAX_VALUE, sizes.all() - sizes.active());
    mediumThrottle.bound(cpus, spare);
    longThrottle.bound(cpus, Math.max(cpus, spare - cpus));
    int forLong = longThrottle.limit();
    resize(slow, spare);
    resize(mixed, 2L * cpus);
    resize(medium, mediumThrottle.limit());
    resize(longs, forLong - Math.min(overrunning.usedEverywhere(), forLong / 2));
    for (Map.Entry<Limit, PoolShare> each : shares.entrySet()) {
      long size = each.getKey().capacity();
      PoolShare share = each.getValue();
      long forSlow = size - share.keptForShort(size);
      boolean known = size != Limit.NONE;
      resize(share.slow, known ? Math.max(1, forSlow) : size);
      resize(share.longs, known ? Math.max(1, forSlow - share.keptForMedium(size)) : size);
    }
  }

  private void resize(Limit limit, long capacity) {
    if (limit.capacity() != capacity) {
      scheduler.resize(limit, capacity);
    }
  }

  /** Adds what a statement that is not short takes in place of an active worker. */
  Demand charge(Demand demand, Pace pace, @Nullable PoolShare share) {
    Demand charged =
        demand
            .plus(mixed, pace == Pace.MIXED ? 1 : 0)
            .plus(medium, pace == Pace.MEDIUM ? 1 : 0)
            .plus(longs, pace == Pace.LONG ? 1 : 0);
    if (share != null) {
      charged = charged.plus(share.longs, pace.isAtLeast(Pace.LONG) ? 1 : 0).plus(share.slow, 1);
    }
    return charged.plus(slow, 1);
  }

  /** What a small statement that holds these charges is to hold, now that it has run so long. */
  Demand running(Belief belief, Demand held, @Nullable PoolShare share, long ran, long tick) {
    long allowed = held.charge(medium) > 0 ? 2 * Belief.LONG_NANOS : History.SHORT_NANOS;
    if (ran < allowed || held.charge(longs) > 0) {
      return held;
    }
    lock.lock();
    try {
      belief.overran(ran, tick);
    } finally {
      lock.unlock();
    }
    if (held.charge(overrunning) > 0) {
      return held;
    }
    Demand rest = held.only(limit -> limit != workers.active && limit != medium);
    return (held.charge(slow) > 0 ? rest : charge(rest, Pace.UNSURE, share)).plus(overrunning, 1);
  }

  /** Whether a statement gives this limit up when it turns large, and so has one of its own. */
  boolean isForSmall(Limit limit) {
    return limit == mixed || limit == medium || limit == longs || limit == overrunning;
  }

  /** Whether a medium or long statement that has just come is to {@linkplain Scouting scout}. */
  boolean scouts(Belief belief, Pace pace) {
    Limit limit = limitOf(pace);
    lock.lock();
    try {
      return limit.isWanted() && belief.scouting.arrives(lastTick);
    } finally {
      lock.unlock();
    }
  }

  /** Lets a doubt lapse for a shape whose statements wait, and so cannot dispel it. */
  void waits(Belief belief, long tick) {
    lock.lock();
    try {
      belief.review(tick);
    } finally {
      lock.unlock();
    }
  }

  /** Learns from a run that started at this pace, before it gives back its charges. */
  void ran(Belief belief, Pace pace, long started, long took) {
    lock.lock();
    try {
      belief.ran(pace, started, took);
      if (sizes != null && belief.pace() == pace && pace.isAtLeast(Pace.MEDIUM)) {
        Limit limit = limitOf(pace);
        long concurrent = limit.usedEverywhere();
        Belief.Growth growth =
            belief.compare(
                took, Math.max(sizes.cpus(), slow.usedEverywhere()), concurrent <= sizes.cpus());
        throttle(pace).ran(started, started + took, concurrent, limit.isWanted(), growth);
      }
    } finally {
      lock.unlock();
    }
  }

  String describe(Belief belief) {
    lock.lock();
    try {
      Pace pace = belief.pace();
      return pace.isAtLeast(Pace.MEDIUM)
          ? belief.describe() + ", and such statements run " + throttle(pace).limit() + " at a time"
          : belief.describe();
    } finally {
      lock.unlock();
    }
  }

  private Limit limitOf(Pace pace) {
    return pace == Pace.LONG ? longs : medium;
  }

  private Throttle throttle(Pace pace) {
    return pace == Pace.LONG ? longThrottle : mediumThrottle;
  }
}
