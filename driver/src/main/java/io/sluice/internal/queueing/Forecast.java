package io.sluice.internal.queueing;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.QueueState;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.admission.ShadowScheduler;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.errors.Cause;
import io.sluice.internal.monitor.Monitor;
import io.sluice.internal.runtime.Clock;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Works out what enforcing would do to the statements and checkouts of observed queues.
 *
 * <p>Each is an {@link Entry} in a {@link ShadowScheduler}. There it waits as it would have, and
 * then holds its limits for as long as the real one ran. It cannot start there sooner than it did
 * here, so its length is always known before its end is due. Ends and timeouts are events, which
 * each call first plays up to the present.
 *
 * <pre>
 * new ---+-------------------+--> waiting --> started --> gone
 *        +--> put off -------+       +------ refused ------^
 * </pre>
 *
 * <p>A thread that sends one statement straight after another is a loop. Had its last one waited,
 * it would not have sent the next yet. So while an entry outlasts its statement, the thread's next
 * is <em>put off</em> until that entry has gone. Whatever comes after a pause is taken for another
 * user's request, which would have come anyway.
 *
 * <p>One lock guards all of it, including the entries. Times are nanoseconds.
 */
public final class Forecast {
  private static final long NEVER = Long.MAX_VALUE;
  private static final long UNKNOWN = -1;
  private static final long LONGEST_PAUSE_IN_LOOP = 2_000_000;

  /** A line this long stands for an overload, and a further waiter is taken to time out. */
  private static final int MOST_WAITING = 10_000;

  private enum State {
    NEW,
    WAITING,
    STARTED,
    GONE
  }

  /** One statement or checkout, as it would have been under its limits. */
  static final class Entry {
    private final Thread thread = Thread.currentThread();
    private final QueueSettings queue;
    private final Demand demand;
    private final long queryTimeout;
    private final long reallyArrived;

    /** Null unless it would keep a connection of a pool above while it waited. */
    private final @Nullable WaitingConnections below;

    private State state = State.NEW;
    private BypassPolicy bypass = BypassPolicy.ORDINARY;
    private Scheduler.@Nullable LocalPermit permit;

    /** Its thread's, if there was one as it came. */
    private @Nullable Loop loop;

    private long arrived;
    private long started;
    private long length = UNKNOWN;

    /** When it times out or ends, while it is among the events. */
    private long due;

    private long sequence;

    private Entry(QueueSettings queue, Demand demand, DryRun.Caller caller, long now) {
      this.queue = queue;
      this.demand = demand;
      this.queryTimeout = caller.queryTimeout();
      this.below = caller.connections().pool() == null ? caller.connections() : null;
      this.reallyArrived = now;
    }
  }

  /** A thread that has gone on, though one of its entries would still hold it up. */
  private static final class Loop {
    Entry current;
    @Nullable Entry putOff;
    long lastEnded;
    int running;

    Loop(Entry current, long lastEnded) {
      this.current = current;
      this.lastEnded = lastEnded;
    }
  }

  private final Clock clock;
  private final Monitor monitor;
  private final Scheduler real;
  private final Supplier<Settings> settings;
  private final ReentrantLock lock = new ReentrantLock();
  private final ShadowScheduler shadow = new ShadowScheduler(() -> this.time);
  private final TreeSet<Entry> events =
      new TreeSet<>(
          Comparator.comparingLong((Entry entry) -> entry.due)
              .thenComparingLong(entry -> entry.sequence));
  private final Map<Thread, Loop> loops = new HashMap<>();
  private final Map<WaitingConnections, Integer> waitingBelowPools = new HashMap<>();

  /** The clock's reading that is 0 here, so that later times compare as plain numbers. */
  private final long origin;

  /** That of the event that is being played, or else the present. */
  private long time;

  private long sequence;
  private int waiting;

  Forecast(Clock clock, Monitor monitor, Scheduler real, Supplier<Settings> settings) {
    this.clock = clock;
    this.monitor = monitor;
    this.real = real;
    this.settings = settings;
    this.origin = clock.nanoTime();
  }

  /** Counts what would have happened by now. */
  public void catchUp() {
    lock.lock();
    try {
      playEvents();
    } finally {
      lock.unlock();
    }
  }

  Entry arrive(AdmissionRequest request, AdmissionPlan plan, DryRun.Caller caller) {
    lock.lock();
    try {
      playEvents();
      Entry entry = new Entry(plan.queue(), shadow.copyOf(plan.demand()), caller, time);
      Loop loop = loopOf(entry, caller);
      if (loop == null && tryStart(entry)) {
        return entry;
      }
      entry.bypass =
          shadow.copyOf(
              new DeadlockAvoidance(request, caller.heldResources()).bypass(plan),
              plan.demand(),
              real.tenantLimit(plan.demand()));
      if (loop == null) {
        admit(entry);
      } else {
        entry.loop = loop;
        loop.running++;
        loop.putOff = entry.demand.queue() == loop.current.demand.queue() ? entry : loop.putOff;
      }
      return entry;
    } finally {
      lock.unlock();
    }
  }

  /**
   * Notes the real end. A second call does nothing.
   *
   * @param ran how long it held its limits, or 0 for all the time since it came
   */
  void ended(Entry entry, long ran) {
    lock.lock();
    try {
      if (entry.length != UNKNOWN) {
        return;
      }
      playEvents();
      // A connection may have been held for long before it joined the queue.
      entry.length = Math.min(ran > 0 ? ran : NEVER, time - entry.reallyArrived);
      if (entry.loop != null) {
        entry.loop.running--;
        entry.loop.lastEnded = time;
      }
      if (entry.state == State.STARTED) {
        endWhenDue(entry);
      }
      if (entry.state == State.STARTED || entry.state == State.WAITING) {
        loops.putIfAbsent(entry.thread, new Loop(entry, time));
      }
    } finally {
      lock.unlock();
    }
  }

  private @Nullable Loop loopOf(Entry entry, DryRun.Caller caller) {
    Loop loop = loops.isEmpty() ? null : loops.get(entry.thread);
    if (loop != null
        && loop.running == 0
        && time - loop.lastEnded - caller.waitedForPool() > LONGEST_PAUSE_IN_LOOP) {
      loops.remove(entry.thread);
      return null;
    }
    return loop;
  }

  private void playEvents() {
    long now = clock.nanoTime() - origin;
    while (!events.isEmpty() && events.first().due <= now) {
      Entry entry = requireNonNull(events.pollFirst());
      time = entry.due;
      if (entry.state == State.WAITING) {
        timeOut(entry);
      }
      leave(entry);
    }
    time = now;
  }

  private boolean tryStart(Entry entry) {
    entry.arrived = time;
    entry.permit = shadow.scheduler().tryAdmit(entry.demand);
    if (entry.permit != null) {
      start(entry);
    }
    return entry.permit != null;
  }

  private void admit(Entry entry) {
    entry.arrived = time;
    Scheduler.LocalPermit permit =
        shadow.scheduler().admit(entry.demand, entry.bypass, () -> granted(entry));
    entry.permit = permit;
    if (permit.poll() != null) {
      start(entry);
      return;
    } else if (permit.refusal() != null || wouldHoldTooManyConnections(entry)) {
      wouldRefuse(entry, Cause.FULL);
      leave(entry);
      return;
    }
    if (isObserved(entry)) {
      monitor.wouldWait(entry.queue.name());
    }
    entry.state = State.WAITING;
    countWaiting(entry, 1);
    if (waiting > MOST_WAITING || cannotBeFollowed(entry)) {
      timeOut(entry);
      leave(entry);
    } else if (timeout(entry) != NEVER) {
      schedule(entry, time + timeout(entry));
    }
  }

  private boolean wouldHoldTooManyConnections(Entry entry) {
    return entry.below != null
        && ConnectionHoldingWaiters.areTooMany(
            waitingBelowPools.getOrDefault(entry.below, 0) + 1, settings.get().poolSize());
  }

  private void granted(Entry entry) {
    if (entry.state == State.WAITING) {
      events.remove(entry);
      countWaiting(entry, -1);
      start(entry);
    }
  }

  private void start(Entry entry) {
    entry.state = State.STARTED;
    entry.started = time;
    if (entry.length != UNKNOWN) {
      schedule(entry, endOf(entry));
    }
  }

  private void endWhenDue(Entry entry) {
    long end = endOf(entry);
    if (end > time) {
      schedule(entry, end);
    } else {
      leave(entry);
    }
  }

  /** Also counts a query timeout that only the wait would have used up. */
  private long endOf(Entry entry) {
    long length =
        entry.demand.queue().purpose() == QueueState.Purpose.STATEMENTS
            ? Math.min(entry.length, entry.queue.statementTimeout())
            : entry.length;
    long left = entry.queryTimeout - (entry.started - entry.arrived);
    if (length > left && entry.length < entry.queryTimeout) {
      wouldRefuse(entry, Cause.STATEMENT_TIMEOUT);
    }
    return entry.started + Math.min(length, left);
  }

  private static long timeout(Entry entry) {
    return Math.min(entry.queue.queueTimeout(), entry.queryTimeout);
  }

  private void timeOut(Entry entry) {
    if (timeout(entry) != NEVER && !cannotBeFollowed(entry)) {
      boolean ofQuery = entry.queryTimeout <= entry.queue.queueTimeout();
      wouldRefuse(entry, ofQuery ? Cause.STATEMENT_TIMEOUT : Cause.QUEUE_TIMEOUT);
    }
  }

  /** A wait for autopilot ends in no refusal, and one for a budget or a pause has no known end. */
  private static boolean cannotBeFollowed(Entry entry) {
    Limit blockedOn = requireNonNull(entry.permit).blockedOn();
    return blockedOn != null
        && (blockedOn.reach() == Limit.Reach.AUTOPILOT || blockedOn.reach().isPacing());
  }

  private void leave(Entry entry) {
    if (entry.state == State.WAITING) {
      countWaiting(entry, -1);
    }
    boolean started = entry.state == State.STARTED;
    entry.state = State.GONE;
    if (started) {
      requireNonNull(entry.permit).release();
    } else {
      requireNonNull(entry.permit).abandon();
    }
    Loop loop = loops.isEmpty() ? null : loops.get(entry.thread);
    if (loop != null && loop.current == entry) {
      Entry next = loop.putOff;
      loop.putOff = null;
      if (next == null) {
        loops.remove(entry.thread);
      } else {
        loop.current = next;
        admit(next);
      }
    }
  }

  private void schedule(Entry entry, long due) {
    entry.due = due;
    entry.sequence = ++sequence;
    events.add(entry);
  }

  private void countWaiting(Entry entry, int change) {
    waiting += change;
    if (entry.below != null) {
      waitingBelowPools.merge(entry.below, change, (a, b) -> a + b == 0 ? null : a + b);
    }
  }

  private void wouldRefuse(Entry entry, Cause cause) {
    if (isObserved(entry)) {
      monitor.wouldRefuse(entry.queue.name(), cause);
    }
  }

  /** A queue's figures start again when its settings change. */
  private boolean isObserved(Entry entry) {
    return entry.queue.equals(settings.get().queues().get(entry.queue.name()));
  }
}
