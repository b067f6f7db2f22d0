package io.sluice.simulation;

import static io.sluice.simulation.SimulatedClock.millis;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;

/** A database server and the network to it. A call parks its thread until the answer is back. */
final class SimulatedDatabase {
  /** That of SQL which no request has defined, such as a probe. */
  private static final Cost TRIVIAL = Cost.cpu(0.02);

  private static final Cost COMMIT_OF_WRITES = TRIVIAL.afterWaiting(0.3);

  // The sigmas of the log-normal noise.
  private static final double CPU_NOISE = 0.2;
  private static final double WAIT_NOISE = 0.1;
  private static final double NETWORK_NOISE = 0.1;

  private final SimulatedClock clock;
  private final Random random;
  private final double roundTripMillis;
  private final Cpus cpus;
  private final RowLocks locks = new RowLocks();
  private final Map<String, Function<List<Integer>, Cost>> costs = new HashMap<>();
  private long stalledUntil;
  private boolean draining;

  SimulatedDatabase(SimulatedClock clock, Random random, int cores, double roundTripMillis) {
    this.clock = clock;
    this.random = random;
    this.roundTripMillis = roundTripMillis;
    this.cpus = new Cpus(clock, random, cores);
  }

  /** Says what a statement costs from now on, given its parameters. */
  void define(String sql, Function<List<Integer>, Cost> cost) {
    costs.put(sql, cost);
  }

  /** Runs a statement in a transaction that has locked the rows in {@code held}, and adds to it. */
  void execute(String sql, List<Integer> parameters, Set<Integer> held, boolean autoCommit) {
    Cost cost = costs.getOrDefault(sql, any -> TRIVIAL).apply(parameters);
    call(
        answer -> {
          Runnable work = () -> spend(cost, autoCommit ? () -> unlock(held, answer) : answer);
          if (cost.lockedRow().isPresent() && held.add(cost.lockedRow().getAsInt())) {
            locks.lock(cost.lockedRow().getAsInt(), work);
          } else {
            work.run();
          }
        });
  }

  /** Commits or rolls back. */
  void endTransaction(Set<Integer> held) {
    call(answer -> spend(held.isEmpty() ? TRIVIAL : COMMIT_OF_WRITES, () -> unlock(held, answer)));
  }

  /** Nothing computes for this long, and so no statement ends. */
  void stall(long nanos) {
    stalledUntil = Math.max(stalledUntil, clock.elapsed() + nanos);
    cpus.setStopped(true);
    clock.after(nanos, () -> cpus.setStopped(clock.elapsed() < stalledUntil));
  }

  /** Makes all statements trivial, including those that compute now, so that a run ends soon. */
  void drain() {
    draining = true;
    cpus.cutShort();
  }

  private void call(Consumer<Runnable> server) {
    Thread caller = Thread.currentThread();
    AtomicBoolean answered = new AtomicBoolean();
    long oneWay = noisy(roundTripMillis / 2, NETWORK_NOISE);
    Runnable receive =
        () -> {
          answered.set(true);
          clock.unpark(caller);
        };
    clock.after(oneWay, () -> server.accept(() -> clock.after(oneWay, receive)));
    clock.parkUntil(answered::get, Long.MAX_VALUE);
  }

  private void spend(Cost cost, Runnable then) {
    Runnable compute =
        () -> cpus.compute(noisy((draining ? TRIVIAL : cost).cpuMillis(), CPU_NOISE), then);
    if (cost.waitMillis() == 0 || draining) {
      compute.run();
    } else {
      clock.after(noisy(cost.waitMillis(), WAIT_NOISE), compute);
    }
  }

  private void unlock(Set<Integer> held, Runnable then) {
    held.forEach(locks::unlock);
    held.clear();
    then.run();
  }

  private long noisy(double meanMillis, double sigma) {
    return millis(meanMillis * Math.exp(sigma * random.nextGaussian() - sigma * sigma / 2));
  }
}
