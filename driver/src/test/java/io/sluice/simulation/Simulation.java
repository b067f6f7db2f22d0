package io.sluice.simulation;

import static io.sluice.simulation.SimulatedClock.millis;
import static io.sluice.simulation.SimulatedClock.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * One run of a scenario for one contestant.
 *
 * <p>{@code -Dsimulation.print=true} prints the figures and the first pod's autopilot status,
 * {@code -Dsimulation.seed=N} changes the seed, and {@code -Dsimulation.pauses=true} adds pauses of
 * the whole machine to every scenario.
 */
final class Simulation {
  static final boolean PRINTS = Boolean.getBoolean("simulation.print");

  /** Thousands of parked threads make a run slow, so further arrivals count as errors. */
  private static final int MOST_IN_FLIGHT = 1_000;

  private static final int MOST_READINGS = 60;
  private static final long BACKOFF_AFTER_ERROR = millis(10);

  private final Scenario scenario;
  private final Contestant contestant;
  private final SimulatedClock clock;
  private final Random seeds;
  private final SimulatedDatabase database;
  private final Recorder recorder;
  private final long end;
  private final List<Pod> pods = new ArrayList<>();
  private int inFlight;

  Simulation(Scenario scenario, Contestant contestant, SimulatedClock clock) {
    this.scenario = scenario;
    this.contestant = contestant;
    this.clock = clock;
    this.seeds = new Random(scenario.seed);
    this.database =
        new SimulatedDatabase(clock, newRandom(), scenario.cores, scenario.roundTripMillis);
    this.end = seconds(scenario.warmUpSeconds + scenario.measuredSeconds);
    this.recorder =
        new Recorder(seconds(scenario.warmUpSeconds), end, seconds(scenario.patienceSeconds));
  }

  Figures run() {
    List<Pod> shared = Stream.generate(() -> newPod(contestant)).limit(scenario.pods).toList();
    for (Load load : scenario.loads) {
      start(
          load,
          switch (load.place()) {
            case SHARED_PODS -> shared;
            case OWN_POD -> List.of(newPod(contestant));
            case OTHER_APPLICATION -> List.of(newPod(new Contestant.OnePool(Integer.MAX_VALUE)));
          });
    }
    scenario.stall.ifPresent(
        stall ->
            clock.after(seconds(stall.atSecond()), () -> database.stall(seconds(stall.seconds()))));
    if (scenario.machinePauses) {
      pauseMachineLater(newRandom());
    }
    List<Figures.Status> statuses = readStatusUntilEnd();
    scenario.atEnd.accept(pods.get(0).engine());
    shutDown();
    Figures figures = recorder.figures(contestant, statuses);
    if (PRINTS) {
      System.out.println(figures);
    }
    return figures;
  }

  private void start(Load load, List<Pod> where) {
    Random random = newRandom();
    long start = seconds(load.startSecond());
    if (load.pattern() instanceof Load.Clients clients) {
      for (int i = 0; i < clients.count(); i++) {
        Pod pod = where.get(i % where.size());
        int firstTurn = i;
        clock.after(
            start + random.nextLong(millis(10)),
            () -> clock.start("a client", () -> repeat(load, firstTurn, pod, random)));
      }
    } else if (load.pattern() instanceof Load.Arrivals arrivals) {
      new ArrivalProcess(load, arrivals.perSecond(), where, random).scheduleAfter(start, 0);
    }
  }

  private void repeat(Load load, int firstTurn, Pod pod, Random random) {
    for (int turn = firstTurn; clock.elapsed() < end; turn++) {
      if (!serve(load, turn, pod, random)) {
        clock.sleep(BACKOFF_AFTER_ERROR);
      }
    }
  }

  /** Poisson arrivals, whose times are the same for every contestant. */
  private final class ArrivalProcess {
    private final Load load;
    private final double perSecond;
    private final List<Pod> where;
    private final Random values;
    private final Random times = newRandom();

    ArrivalProcess(Load load, double perSecond, List<Pod> where, Random values) {
      this.load = load;
      this.perSecond = perSecond;
      this.where = where;
      this.values = values;
    }

    void scheduleAfter(long previous, int turn) {
      long due = previous + seconds(times.nextExponential() / perSecond);
      Pod pod = where.get(times.nextInt(where.size()));
      if (due < end) {
        clock.after(
            due - clock.elapsed(),
            () -> {
              if (inFlight < MOST_IN_FLIGHT) {
                clock.start("a request", () -> serve(load, turn, pod, values));
              } else {
                recorder.notSent(due);
              }
              scheduleAfter(due, turn + 1);
            });
      }
    }
  }

  /** Returns whether the request succeeded. */
  private boolean serve(Load load, int turn, Pod pod, Random random) {
    Request request = load.request(turn);
    boolean counts = load.place() != Load.Place.OTHER_APPLICATION;
    long began = clock.elapsed();
    inFlight++;
    try {
      request.body().run(new Client(clock, database, pod, request.kind(), random));
      if (counts) {
        recorder.succeeded(request.kind(), began, clock.elapsed());
      }
      return true;
    } catch (SQLException e) {
      recorder.failed(e);
      return false;
    } finally {
      inFlight--;
    }
  }

  private void pauseMachineLater(Random random) {
    clock.after(
        seconds(10 * random.nextExponential()),
        () -> {
          long pause = random.nextLong(millis(60), millis(100));
          database.stall(pause);
          clock.skip(pause);
          pauseMachineLater(random);
        });
  }

  private List<Figures.Status> readStatusUntilEnd() {
    List<Figures.Status> statuses = new ArrayList<>();
    long interval = Math.max(seconds(1), end / MOST_READINGS);
    while (clock.elapsed() < end) {
      clock.sleep(Math.min(interval, end - clock.elapsed()));
      if (contestant instanceof Contestant.Autopilot) {
        var status = new Figures.Status(clock.elapsed() / 1e9, pods.get(0).showAutopilot());
        statuses.add(status);
        if (PRINTS) {
          System.out.println(status);
        }
      }
    }
    return statuses;
  }

  private void shutDown() {
    database.drain();
    clock.await("the last requests to end", 60, () -> inFlight == 0);
    clock.sleep(seconds(2)); // A probe may still have a connection.
    assertThat(pods).flatMap(Pod::leaks).as("left over by " + contestant).isEmpty();
    pods.forEach(Pod::close);
    clock.await("Sluice's threads to end once the pools had closed", 30, clock::isIdle);
  }

  private Pod newPod(Contestant kind) {
    Pod pod = new Pod(clock, database, kind, scenario.poolTimeoutMillis);
    pods.add(pod);
    return pod;
  }

  private Random newRandom() {
    return new Random(seeds.nextLong());
  }
}
