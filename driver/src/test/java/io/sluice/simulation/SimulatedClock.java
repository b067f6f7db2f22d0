package io.sluice.simulation;

import io.sluice.internal.runtime.Clock;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A discrete-event clock over real threads, of which exactly one runs at a time. The thread that
 * makes the clock is one of them, and hears of every failure.
 *
 * <p>Code takes no simulated time. A thread that parks or ends its task runs the next events
 * itself, until one of them names a thread, and then gives that thread the turn. Only the thread
 * with the turn touches any state, and the write of {@link #running} publishes it.
 *
 * <p>Threads that wake at the same instant run in the order of their creation, so a run does not
 * depend on the hash order in which the engine unparks them.
 */
final class SimulatedClock implements Clock, AutoCloseable {
  /** A nanosecond clock may wrap. */
  private static final long START = Long.MAX_VALUE - 3_000_000_000L;

  /** Lets time pass for a loop that parks for no time. */
  private static final long SHORTEST_PARK = 1_000;

  private static final long LONGEST_PARK = Long.MAX_VALUE / 4;
  private static final int REAL_SECONDS_ALLOWED = 60;

  /** Its action returns the thread that is to run, or null. */
  private record Event(long at, int rank, long sequence, Supplier<Worker> action)
      implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      if (at != other.at) {
        return Long.compare(at, other.at);
      }
      return rank != other.rank
          ? Integer.compare(rank, other.rank)
          : Long.compare(sequence, other.sequence);
    }
  }

  private static final class Worker {
    final Thread thread;
    final int rank;
    String taskName;
    Runnable task;
    boolean parked;
    boolean hasPermit;

    /** Tells the wake-ups of the present park from those of earlier ones. */
    long parks;

    Worker(Thread thread, int rank) {
      this.thread = thread;
      this.rank = rank;
    }
  }

  /** Unwinds a thread that is still parked when the clock closes. */
  private static final class Closed extends Error {
    private static final long serialVersionUID = 1;
  }

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private final Map<Thread, Worker> workers = new LinkedHashMap<>();
  private final Deque<Worker> idle = new ArrayDeque<>();
  private final Worker owner = register(Thread.currentThread());
  private final long realDeadline =
      System.nanoTime() + TimeUnit.SECONDS.toNanos(REAL_SECONDS_ALLOWED);
  private volatile Worker running = owner;
  private volatile boolean closed;
  private AssertionError failure;
  private long elapsed;
  private long sequence;

  static long millis(double millis) {
    return (long) (millis * 1e6);
  }

  static long seconds(double seconds) {
    return (long) (seconds * 1e9);
  }

  @Override
  public long nanoTime() {
    return START + elapsed;
  }

  /** The nanoseconds since the simulation began. */
  long elapsed() {
    return elapsed;
  }

  /** Runs an action later, on whichever thread has the turn. It must not park. */
  void after(long nanos, Runnable action) {
    schedule(
        nanos,
        0,
        () -> {
          action.run();
          return null;
        });
  }

  /** Moves the time on while nothing runs. What falls due meanwhile happens late. */
  void skip(long nanos) {
    elapsed += nanos;
  }

  /** Sleeps for all of this time, whatever unparks the thread. */
  void sleep(long nanos) {
    parkUntil(() -> false, nanos);
  }

  /** Parks until a condition holds, which whoever makes it true announces with an unpark. */
  void parkUntil(BooleanSupplier condition, long timeout) {
    long deadline = elapsed + Math.min(timeout, LONGEST_PARK);
    while (!condition.getAsBoolean() && elapsed < deadline) {
      park(this, timeout >= LONGEST_PARK ? timeout : deadline - elapsed);
    }
  }

  @Override
  public void park(Object blocker, long nanos) {
    Worker self = self();
    if (self.hasPermit) {
      self.hasPermit = false;
      return;
    }
    self.parked = true;
    self.parks++;
    if (nanos < LONGEST_PARK) {
      wakeAfter(Math.max(SHORTEST_PARK, nanos), self);
    }
    passTurn(self);
  }

  @Override
  public void unpark(Thread thread) {
    Worker worker = workers.get(thread);
    if (worker.parked) {
      wakeAfter(0, worker);
    } else {
      worker.hasPermit = true;
    }
  }

  @Override
  public void start(String name, Runnable task) {
    schedule(
        0,
        0,
        () -> {
          Worker worker = idle.isEmpty() ? newWorker() : idle.pop();
          worker.taskName = name;
          worker.task = task;
          worker.hasPermit = false;
          return worker;
        });
  }

  @Override
  public void runAsync(Runnable task) {
    start("sluice-background", task);
  }

  /** Lets time pass until a condition holds, and fails with the threads' stacks if it does not. */
  void await(String what, int seconds, BooleanSupplier condition) {
    for (int tenths = 0; !condition.getAsBoolean(); tenths++) {
      if (tenths == seconds * 10) {
        List<String> stacks =
            workers.values().stream()
                .filter(worker -> worker.task != null)
                .map(SimulatedClock::describe)
                .distinct()
                .toList();
        throw new AssertionError(
            "Waited %d simulated seconds for %s:%n%s"
                .formatted(seconds, what, String.join("\n", stacks)));
      }
      sleep(millis(100));
    }
  }

  /** Whether every task that has started has ended. */
  boolean isIdle() {
    return idle.size() == workers.size() - 1;
  }

  /** Ends the threads, one at a time. */
  @Override
  public void close() {
    closed = true;
    boolean interrupted = Thread.interrupted();
    for (Worker worker : List.copyOf(workers.values())) {
      if (worker != owner) {
        worker.thread.interrupt();
        try {
          worker.thread.join(5_000);
        } catch (InterruptedException e) {
          interrupted = true;
        }
        if (worker.thread.isAlive()) {
          throw new AssertionError("A thread outlives the simulation: " + describe(worker));
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void schedule(long nanos, int rank, Supplier<Worker> action) {
    events.add(new Event(elapsed + nanos, rank, sequence++, action));
  }

  private void wakeAfter(long nanos, Worker worker) {
    long park = worker.parks;
    schedule(nanos, worker.rank, () -> worker.parked && worker.parks == park ? worker : null);
  }

  private Worker self() {
    if (closed) {
      throw new Closed();
    } else if (running.thread != Thread.currentThread()) {
      throw new AssertionError("A thread that the simulated clock did not start has parked on it");
    }
    return running;
  }

  private void passTurn(Worker self) {
    Worker next = null;
    while (next == null) {
      Event event = events.remove(); // The owner's wake-up is always among them.
      elapsed = Math.max(elapsed, event.at());
      next = event.action().get();
    }
    next.parked = false;
    if (next != self) {
      giveTurn(next);
      awaitTurn(self);
    }
  }

  private void giveTurn(Worker next) {
    running = next;
    LockSupport.unpark(next.thread);
  }

  private void awaitTurn(Worker self) {
    if (self == owner) {
      awaitOwnersTurn();
      return;
    }
    while (running != self && !closed) {
      LockSupport.park(this);
    }
    if (closed) {
      throw new Closed();
    }
  }

  private void awaitOwnersTurn() {
    while (running != owner) {
      long left = realDeadline - System.nanoTime();
      if (left <= 0 || owner.thread.isInterrupted()) {
        throw new AssertionError(
            "The simulation hangs or spins at %.3f simulated seconds, in %s"
                .formatted(elapsed / 1e9, describe(running)));
      }
      LockSupport.parkNanos(this, left);
    }
    if (failure != null) {
      throw failure;
    }
  }

  private Worker newWorker() {
    Thread thread = new Thread(this::work, "simulated-" + workers.size());
    thread.setDaemon(true);
    Worker worker = register(thread);
    thread.start();
    return worker;
  }

  private Worker register(Thread thread) {
    Worker worker = new Worker(thread, workers.size() + 1);
    workers.put(thread, worker);
    return worker;
  }

  private void work() {
    Worker self = workers.get(Thread.currentThread());
    try {
      awaitTurn(self);
      while (!closed) {
        self.task.run();
        self.task = null;
        idle.push(self);
        passTurn(self());
      }
    } catch (Throwable e) {
      if (!closed) {
        failure =
            new AssertionError(
                "%s failed at %.3f simulated seconds".formatted(self.taskName, elapsed / 1e9), e);
        giveTurn(owner);
      }
    }
  }

  private static String describe(Worker worker) {
    return Arrays.stream(worker.thread.getStackTrace())
        .map(frame -> "\n\tat " + frame)
        .collect(Collectors.joining("", worker.taskName, ""));
  }
}
