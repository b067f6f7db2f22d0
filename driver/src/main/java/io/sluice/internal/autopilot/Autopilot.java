package io.sluice.internal.autopilot;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.autopilot.DelayMeter.Level;
import io.sluice.internal.autopilot.DelayMeter.Reading;
import io.sluice.internal.autopilot.Run.Arrival;
import io.sluice.internal.config.Settings;
import io.sluice.internal.runtime.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Fair queueing between the flows of one database, in which light flows skip the queue. It grants
 * nothing itself: it says what each run is charged, and sizes those limits for the scheduler.
 *
 * <p>Any thread may call any method. One lock guards the whole package, and is taken before the
 * scheduler's. A light statement takes it only to be a sample, or if it ran long enough to dwarf
 * that. Times are in nanoseconds.
 */
public final class Autopilot {
  /**
   * How often the housekeeper must show it all that runs and waits, and then call {@link #tick}.
   */
  public static final long TICK_NANOS = 50_000_000;

  /** What a run may take beyond two round trips and be quick: no person notices such a wait. */
  private static final long QUICK_NANOS = 8_000_000;

  /** A new shape may be a lookup's, so it does not wait for runs that are far longer than this. */
  private static final long LONGEST_FIRST_GUESS = 1_000_000_000;

  private static final long PROBE_RETRY_NANOS = 10_000_000_000L;

  /** What {@code SHOW QUEUE AUTOPILOT} tells. */
  public record Status(
      long limit,
      long running,
      long waiting,
      long delay,
      long roundTrip,
      long sinceMove,
      String reason) {}

  /** A statement that is not known to be light. */
  public interface Statement {
    /** Its parameters or literals, in their order. */
    List<? extends @Nullable Object> values();

    boolean isPinned();

    /** Whether its connection has written or taken a lock. */
    boolean holdsLocks();

    /** The run of its checkout, if that was admitted as one. */
    @Nullable Run checkout();
  }

  /** A statement or a checkout that the housekeeper found running. */
  private record Sighting(@Nullable Flows flows, @Nullable Run run, long started, long age) {}

  private final Scheduler scheduler;
  private final ReentrantLock lock = new ReentrantLock();
  private final FairQueue queue = new FairQueue();
  private final SlowValues slowValues;
  private final LongHolders longHolders = new LongHolders();
  private final Quantum quantum;
  private final DelayMeter delay;
  private final Demotion demotion;
  private final List<Sighting> sightings = new ArrayList<>();

  /** The first runs of all shapes. */
  private final Flow firstRuns = new Flow(0, Flow.Kind.FIRST_RUNS);

  /** By the limit of their pool. */
  private final Map<Limit, PoolReserve> reserves = new WeakHashMap<>();

  private volatile boolean embedded;
  private AdaptiveLimit limit;
  private Settings settings;
  private long lastEnd;
  private long nextProbe;
  private long lastTick;

  public Autopilot(Scheduler scheduler, Settings settings, long now) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.delay = new DelayMeter(now);
    this.slowValues = new SlowValues(now);
    this.quantum = new Quantum(now);
    this.demotion = new Demotion(now);
    this.limit = new AdaptiveLimit(firstLimit(settings), now);
    this.lastEnd = now;
    this.nextProbe = now;
    this.lastTick = now;
    resize();
  }

  private static long firstLimit(Settings settings) {
    return settings.workers() == null ? Limit.NONE : settings.workers().cpus();
  }

  public void apply(Settings changed) {
    locked(
        () -> {
          if (firstLimit(changed) != firstLimit(settings)) {
            limit = new AdaptiveLimit(firstLimit(changed), lastTick);
          }
          settings = changed;
          resize();
        });
  }

  /** Notes that the database runs in this JVM, where load delays a read before it is timed. */
  public void setEmbedded() {
    embedded = true;
  }

  public boolean isEmbedded() {
    return embedded;
  }

  public PoolReserve reserveOf(Limit pool) {
    return get(
        () -> {
          PoolReserve reserve = reserves.computeIfAbsent(pool, same -> new PoolReserve(lastTick));
          resize();
          return reserve;
        });
  }

  // Deciding.

  /** Decides on a statement that has just come. {@code reserve} is null if it came by a URL. */
  public Run arrive(
      Flows flows,
      @Nullable String tenant,
      Statement statement,
      @Nullable PoolReserve reserve,
      long now) {
    Run checkout = statement.checkout();
    int[] features =
        flows.needsValues()
            ? slowValues.features(flows, tenant, statement.values())
            : SlowValues.NO_FEATURES;
    boolean pinned = statement.isPinned();
    // A lock holder never waits for a slot, so if it took one it could starve those that do.
    boolean needsSlot =
        !statement.holdsLocks() && (checkout == null || !checkout.arrival().needsSlot());
    return get(
        () -> {
          Arrival arrival =
              new Arrival(
                  now,
                  flows,
                  features,
                  needsSlot,
                  checkout == null ? reserve : null,
                  pinned,
                  quantum.goesOn(now),
                  flows.isFirstArrival());
          Flow flow = flowOf(flows, arrival);
          // A shape that comes again is no one-off, and need not stand in line with those.
          Flow turn = arrival.isFirst() ? firstRuns : flow;
          return decide(
              arrival, flow, flow.isLight() ? 0 : queue.start(turn, tenant, usual(arrival, flow)));
        });
  }

  /** Null unless the checkout's origin keeps its connections long. */
  public @Nullable Run arrive(
      LongSupplier origin, @Nullable String tenant, PoolReserve reserve, Clock clock) {
    if (longHolders.isEmpty()) {
      return null;
    }
    long key = origin.getAsLong();
    return get(
        () -> {
          LongHolders.History known = longHolders.of(key);
          return known == null || !known.isLong()
              ? null
              : decide(
                  Arrival.ofCheckout(clock.nanoTime(), known.needsSlot(), reserve),
                  known.flow(),
                  queue.start(known.flow(), tenant, known.flow().usual()));
        });
  }

  /** The decision on a waiter as things stand now. It is the same object if nothing has changed. */
  public Run review(Run run) {
    Flows flows = run.arrival().flows();
    Run due =
        get(
            () -> {
              Flow flow = flows == null ? run.flow() : flowOf(flows, run.arrival());
              // A flow that has not run says less of the waiter than the one that it came in.
              return decide(run.arrival(), flow.isNew() ? run.flow() : flow, run.start());
            });
    return due.equals(run) ? run : due;
  }

  private Flow flowOf(Flows flows, Arrival arrival) {
    return flows.flow(slowValues.among(arrival.features()));
  }

  private Run decide(Arrival arrival, Flow flow, long start) {
    boolean light = arrival.flows() != null && flow.isLight();
    List<Limit> limits = light ? List.of() : queue.limitsFor(arrival, usual(arrival, flow));
    boolean passes =
        (flow.isNew() && !isLikelySlow(arrival))
            || (flow.isDemoted() && arrival.inQuantum())
            || (arrival.pinned() && queue.isStalled());
    return new Run(arrival, flow, start, flow.isNew(), limits, passes ? queue.lanes : List.of());
  }

  /** Whether it is the first statement of its shape, while first runs are turning out slow. */
  private boolean isLikelySlow(Arrival arrival) {
    return arrival.isFirst() && firstRuns.isSlowLately(lastTick);
  }

  private long usual(Arrival arrival, Flow flow) {
    if (!flow.isNew()) {
      return flow.usual();
    }
    return isLikelySlow(arrival) ? Math.min(firstRuns.usual(), LONGEST_FIRST_GUESS) : flow.guess;
  }

  /** Whether the bare pool would be full of the heavy runs that are ahead of this waiter. */
  public boolean wouldFindPoolFull(Run waiter, long poolSize) {
    return get(() -> queue.ahead(waiter) >= poolSize);
  }

  // Learning.

  /**
   * Learns from a statement that has ended.
   *
   * @param isRead whether it takes no locks, so that only load can have delayed it
   */
  public void ran(
      Flows flows,
      @Nullable Run run,
      @Nullable Hold hold,
      long started,
      long took,
      boolean isRead) {
    Flow flow = run == null ? flows.plain : run.flow();
    if (hold != null && (flow.isNew() ? !isSlow(took) : !flow.isSlow())) {
      hold.ranLight(took, flow.unloaded());
    } else if (hold != null && run != null) {
      hold.ranHeavy(took, started + took - run.arrival().at(), run.arrival().pinned());
    }
    if (run != null && flow.isDemoted()) {
      quantum.ran(started, took, run.arrival().inQuantum());
    }
    if (run != null || took >= Demotion.LEAST_WORK_NANOS || flow.isSampleDue(started + took)) {
      locked(() -> learn(flows, flow, run, started, took, isRead));
    }
  }

  private void learn(
      Flows flows, Flow flow, @Nullable Run run, long started, long took, boolean isRead) {
    long now = started + took;
    if (isRead && !settings.autopilotProbe()) {
      delay.guessRoundTrip(took);
    }
    boolean slow = flow.isSlow() ? !isQuick(took) : isSlow(took);
    boolean isSample = flow.isSampleDue(now);
    if (isSample
        && isRead
        && !embedded
        && flow.isLight()
        && flow.unloaded() > 0
        && isWitness(flow)) {
      delay.read(took, flow.unloaded(), now);
    }
    demotion.ran(flow, (!flow.isSlow() && isSlow(took / 4) ? took : flow.unloaded()) - network());
    if (run != null) {
      queue.served(run);
    }
    if (run != null && (slow || isQuick(took))) {
      slowValues.saw(run.arrival().features(), slow);
    }
    if (!flow.isLight()) {
      limit.ran(started, took);
    }
    if (run != null && run.wasNew() && !slow && flows.plain.isSlow()) {
      flows.plain.forget(); // Its slow runs were those of the values that are now marked.
    }
    boolean isFirst = run != null && run.arrival().isFirst();
    for (Flow taught : isFirst ? List.of(firstRuns, flow) : List.of(flow)) {
      if (slow) {
        taught.ranSlowly(started, took);
      } else if (isSample || run != null) {
        taught.ranQuickly(took);
      }
    }
    if (isSample) {
      flow.sampled(now);
    }
    flows.ran(flow, slow, now);
    lastEnd = now;
  }

  private boolean isQuick(long took) {
    return took <= QUICK_NANOS + network();
  }

  /**
   * Load makes every run longer, so a run is slow only some way beyond quick. That way is bounded,
   * since slow runs in a light flow look like delay themselves.
   */
  private boolean isSlow(long took) {
    return !isQuick(took - 4 * Math.min(delay.latest().mean(), QUICK_NANOS));
  }

  /** Whether its runs are so quick that their own differences cannot be taken for delay. */
  private boolean isWitness(Flow flow) {
    return flow.unloaded() - network() < DelayMeter.TOLERATED_NANOS;
  }

  /** The round trip is the quickest of some, and jitter can make another twice as long. */
  private long network() {
    return 2 * delay.roundTrip();
  }

  /** Learns from a checkout that has ended, and that has no origin unless the pool was busy. */
  public void ended(Hold hold, @Nullable LongSupplier origin, Clock clock, long since) {
    long now = origin == null ? since : clock.nanoTime();
    boolean isLong = origin != null && hold.isLong(now - since);
    if (!isLong && hold.ranOnlyLight()) {
      hold.reserve.use();
    }
    if (origin != null && (isLong || !longHolders.isEmpty())) {
      long key = origin.getAsLong();
      locked(() -> longHolders.ended(key, hold, now - since, now));
    }
  }

  public void probed(long started, long now) {
    locked(() -> delay.probed(Math.max(1, now - started), now));
  }

  public void probeFailed(long now) {
    locked(() -> nextProbe = now + PROBE_RETRY_NANOS);
  }

  // The housekeeper.

  /** Notes a statement or a checkout that runs, for the next {@link #tick}. */
  public void sawRunning(@Nullable Flows flows, @Nullable Run run, long started, long now) {
    locked(() -> sightings.add(new Sighting(flows, run, started, Math.max(0, now - started))));
  }

  /**
   * A run that is slow already counts against its flow at once, unless the whole database has
   * stalled.
   */
  private void learnFrom(Sighting seen) {
    Flows flows = seen.flows;
    Run run = seen.run;
    Flow flow = run != null ? run.flow() : flows != null ? flows.plain : null;
    if (flows != null && flow != null && isSlow(seen.age)) {
      if (run != null && run.arrival().isFirst()) {
        if (flow.isNew()) {
          firstRuns.ranSlowly(seen.started, seen.age);
        } else if (firstRuns.isSlow()) {
          firstRuns.overran(seen.started, seen.age);
        }
      }
      if (!flow.isLight() || isSlow(lastEnd - seen.started)) {
        flow.overran(seen.started, seen.age);
        flows.ran(flow, true, seen.started + seen.age);
      }
    }
    if (run != null && !run.limits().isEmpty()) {
      queue.sawRunning(run, seen.age);
    }
  }

  public void sawWaiting(Run run) {
    locked(() -> queue.sawWaiting(run));
  }

  /** Called while autopilot is off too, since runs that it decided on can outlast the setting. */
  public void tick(long now) {
    locked(
        () -> {
          // Oldest first, so that nothing depends on the order in which sessions are visited.
          sightings.sort(Comparator.comparingLong(Sighting::age).reversed());
          sightings.forEach(this::learnFrom);
          sightings.clear();
          queue.endTick();
          if (settings.autopilot()) {
            adapt(now);
          }
        });
  }

  private void adapt(long now) {
    lastTick = now;
    reserves.values().forEach(reserve -> reserve.tick(now));
    limit.tick(
        queue.lanes.stream().mapToLong(Limit::used).max().orElse(0),
        queue.holdsBack(),
        queue.waiting() > 0,
        now);
    Reading reading = delay.tick(now);
    if (reading != null && limit.adapt(reading, now)) {
      delay.restart();
    }
    Level level = delay.latest().level();
    boolean poolIsFull =
        reserves.keySet().stream().anyMatch(pool -> pool.used() >= pool.configuredCapacity());
    if (demotion.tick(
        level.isDelay() || poolIsFull, limit.isExhausted(), queue.waiting() > 0, now)) {
      delay.restart();
      limit.restart();
    }
    resize();
  }

  /** Whether the delay is to be measured with a probe now. */
  public boolean wantsProbe() {
    return get(
        () ->
            settings.autopilotProbe()
                && queue.running() > 0
                && delay.needsProbe(lastTick)
                && lastTick - nextProbe >= 0);
  }

  /**
   * Whether the probe must wait for a connection: the limit may be too low, or is long unchecked.
   */
  public boolean isProbeUrgent() {
    return get(() -> queue.holdsBack() || delay.isStale(lastTick));
  }

  private void resize() {
    long slots = quantum.slotsFor(limit.limit(), lastTick);
    queue.lanes.forEach(lane -> scheduler.resize(lane, slots));
    reserves.forEach(
        (pool, reserve) -> {
          long size = pool.configuredCapacity();
          reserve.resize(scheduler, size, settings.reserveOf(size), lastTick);
        });
  }

  // Looking.

  public List<Limit> limits() {
    List<Limit> all = new ArrayList<>(queue.lanes);
    locked(
        () -> reserves.values().forEach(one -> all.addAll(List.of(one.heavy, one.withOvertakers))));
    return all;
  }

  public Status status(long now) {
    return get(
        () -> {
          double ofPools =
              reserves.values().stream()
                  .mapToDouble(one -> (double) one.heavy.configuredCapacity())
                  .sum();
          long most = Math.min(limit.limit(), reserves.isEmpty() ? Limit.NONE : (long) ofPools);
          return new Status(
              most,
              queue.running(),
              queue.waiting(),
              delay.latest().mean(),
              delay.roundTrip(),
              now - limit.movedAt(),
              limit.reason());
        });
  }

  /** For {@code EXPLAIN QUEUE}: the flow of a statement with these values, and the limit. */
  public String explain(Flows flows, @Nullable String tenant, List<?> values) {
    Flow flow = get(() -> flows.flow(slowValues.among(slowValues.features(flows, tenant, values))));
    Status status = status(0);
    return flow.describe()
        + (flow.isNew()
            ? ", since its shape has not run yet"
            : String.format(Locale.ROOT, ", and its runs take about %.1f ms", flow.usual() / 1e6))
        + (flow.equals(flows.plain) && get(flows::hasSlowValues)
            ? ", but some values are heavy"
            : "")
        + "; the limit is "
        + (status.limit == Limit.NONE ? "not set" : status.limit)
        + ": "
        + status.reason;
  }

  private void locked(Runnable change) {
    lock.lock();
    try {
      change.run();
    } finally {
      lock.unlock();
    }
  }

  private <T extends @Nullable Object> T get(Supplier<T> query) {
    lock.lock();
    try {
      return query.get();
    } finally {
      lock.unlock();
    }
  }
}
