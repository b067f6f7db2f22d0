package io.sluice.simulation;

import static io.sluice.simulation.SimulatedClock.millis;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;

/**
 * The database's cores, scheduled roughly as Linux does.
 *
 * <p>A computation that finds every core busy may first wait in the run queue, for a random time or
 * until a core is free. It then has nearly a whole core for one time slice, as a process that has
 * just woken does. After that it shares what is left evenly with the other long ones.
 *
 * <p>The constants fit PostgreSQL on two cores. There a lookup of 0.3 ms has a p99 of about 4 ms
 * beside two reports, 10 ms beside four and 90 ms beside 24. Beside 24 clients whose statements
 * take 2.5 ms, it is 9 ms.
 */
final class Cpus {
  private static final long SLICE = millis(0.75);

  /** How much more of the CPUs a computation gets in its first slice than later. */
  private static final int FIRST_SLICE_WEIGHT = 16;

  /** A computation of this length does not give up its core soon. */
  private static final long LENGTHY = millis(10);

  /** The chance of preempting one competitor at once. */
  private static final double PREEMPTION_CHANCE = 0.75;

  private static final double LEAST_PREEMPTION_CHANCE = 0.25;

  private record Computation(long nanos, Runnable then) {}

  /** Computations that all progress at one rate, and so end in a fixed order. */
  private static final class Group {
    private record Member(double endsAt, Computation computation) {}

    private final PriorityQueue<Member> members =
        new PriorityQueue<>(Comparator.comparingDouble(Member::endsAt));

    /** The CPU time that a member from the start would have had. */
    private double served;

    private double rate;

    void add(Computation computation, long nanos) {
      members.add(new Member(served + nanos, computation));
    }

    int size() {
      return members.size();
    }

    double untilNextEnd() {
      return members.isEmpty() || rate == 0
          ? Double.POSITIVE_INFINITY
          : Math.max(0, members.element().endsAt() - served) / rate;
    }
  }

  private final SimulatedClock clock;
  private final Random random;
  private final int cores;
  private final Set<Computation> runQueue = new LinkedHashSet<>();
  private final Group inFirstSlice = new Group();
  private final Group sharing = new Group();
  private int lengthy;
  private boolean stopped;
  private long accountedUntil;

  /** Tells the latest timer from those that it has replaced. */
  private long timers;

  Cpus(SimulatedClock clock, Random random, int cores) {
    this.clock = clock;
    this.random = random;
    this.cores = cores;
  }

  /** Spends this much CPU time, and then runs an action. */
  void compute(long nanos, Runnable then) {
    Computation computation = new Computation(nanos, then);
    long delay = runQueueDelay();
    if (delay == 0) {
      change(() -> begin(computation));
      return;
    }
    runQueue.add(computation);
    clock.after(
        delay,
        () -> {
          if (runQueue.remove(computation)) {
            change(() -> begin(computation));
          }
        });
  }

  void setStopped(boolean stopped) {
    change(() -> this.stopped = stopped);
  }

  /** Ends all that is past its first slice now. */
  void cutShort() {
    change(
        () -> {
          while (sharing.size() > 0) {
            end(sharing.members.remove().computation());
          }
        });
  }

  private int computing() {
    return inFirstSlice.size() + sharing.size();
  }

  private long runQueueDelay() {
    double perCore = (double) computing() / cores;
    double preempts = Math.max(LEAST_PREEMPTION_CHANCE, Math.pow(PREEMPTION_CHANCE, perCore));
    if (perCore < 1 || random.nextDouble() < preempts) {
      return 0;
    }
    double lengthyPerCore = (double) lengthy / cores;
    double meanMillis =
        1.1 * Math.pow(lengthyPerCore, 1.2) + 0.6 * Math.sqrt(perCore - lengthyPerCore);
    return millis(meanMillis * random.nextExponential());
  }

  private void begin(Computation computation) {
    lengthy += computation.nanos() >= LENGTHY ? 1 : 0;
    inFirstSlice.add(computation, Math.min(SLICE, computation.nanos()));
  }

  private void end(Computation computation) {
    lengthy -= computation.nanos() >= LENGTHY ? 1 : 0;
    clock.after(0, computation.then());
  }

  /** Accounts for the time so far at the old rates, makes a change, and sets the new rates. */
  private void change(Runnable change) {
    long passed = clock.elapsed() - accountedUntil;
    accountedUntil = clock.elapsed();
    inFirstSlice.served += passed * inFirstSlice.rate;
    sharing.served += passed * sharing.rate;
    change.run();
    while (computing() < cores && !runQueue.isEmpty()) {
      Computation first = runQueue.iterator().next();
      runQueue.remove(first);
      begin(first);
    }
    setRates();
    setTimer();
  }

  private void setRates() {
    double capacity = stopped ? 0 : cores;
    int weights = FIRST_SLICE_WEIGHT * inFirstSlice.size() + sharing.size();
    inFirstSlice.rate = Math.min(1, capacity * FIRST_SLICE_WEIGHT / Math.max(1, weights));
    double left = Math.max(0, capacity - inFirstSlice.rate * inFirstSlice.size());
    sharing.rate = Math.min(1, left / Math.max(1, sharing.size()));
  }

  private void setTimer() {
    long timer = ++timers;
    Group next = inFirstSlice.untilNextEnd() <= sharing.untilNextEnd() ? inFirstSlice : sharing;
    if (Double.isFinite(next.untilNextEnd())) {
      clock.after(
          (long) next.untilNextEnd(),
          () -> {
            if (timer == timers) {
              change(() -> advanceFirstOf(next));
            }
          });
    }
  }

  private void advanceFirstOf(Group group) {
    Computation computation = group.members.remove().computation();
    if (group == inFirstSlice && computation.nanos() > SLICE) {
      sharing.add(computation, computation.nanos() - SLICE);
    } else {
      end(computation);
    }
  }
}
