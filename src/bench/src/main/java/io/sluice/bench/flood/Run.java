package io.sluice.bench.flood;

import io.sluice.bench.flood.Application.Runner;
import io.sluice.demo.Clients;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends one load through one contestant, from a cold start. */
final class Run {
  /** Under overload, a later answer is not goodput. */
  private static final Duration DEADLINE = Duration.ofSeconds(2);

  private static final long FLIP_NANOS = Duration.ofSeconds(2).toNanos();

  /**
   * The limits are autopilot's in the first application, around the measured time, or NaN.
   *
   * @param advice that of each application, at the end
   */
  record Result(Tally tally, double firstLimit, double lastLimit, List<String> advice) {}

  private final Plan plan;
  private final Deployment deployment;
  private final long start;
  private final long end;
  private final Tally tally;
  private final Clients clients;
  private final ExecutorService arrivals = Executors.newCachedThreadPool();

  private Run(Plan plan, Deployment deployment, Duration leadIn) {
    this.plan = plan;
    this.deployment = deployment;
    this.start = leadIn.toNanos();
    this.end = start + plan.measured().toNanos();
    boolean overload = deployment == Deployment.ONE_SECOND_TIMEOUT;
    this.tally = new Tally(start, end, overload ? DEADLINE.toNanos() : Long.MAX_VALUE);
    this.clients = new Clients(plan.coolDown().plusNanos(end));
  }

  static Result of(Load load, Contestant contestant, Plan plan, String databaseUrl)
      throws SQLException, IOException, InterruptedException {
    Deployment deployment = load.deployment;
    List<String> advice = Collections.nCopies(deployment.applications(), "");
    if (contestant == Contestant.ADVISED) {
      advice = of(load, Contestant.OBSERVED, plan.twiceAsLong(), databaseUrl).advice();
      advice.stream().distinct().forEach(System.out::print);
    }
    try (Relay relay =
            deployment.hasRelay() ? new Relay(databaseUrl, deployment.addedRoundTrip()) : null;
        Applications applications =
            new Applications(relay == null ? databaseUrl : relay.url(), deployment)) {
      List<Runner> runners = new ArrayList<>();
      while (runners.size() < deployment.applications()) {
        runners.add(
            contestant.open(applications.add(), deployment.poolSize(), advice.get(runners.size())));
      }
      if (load.traffic.stream().anyMatch(Traffic.Neighbour.class::isInstance)) {
        runners.add(applications.add().pool(Traffic.CLIENTS));
      }
      if (!plan.warmUp().isZero()) {
        applications.fillPools();
      }
      Run run = new Run(plan, deployment, contestant.learns() ? plan.learning() : plan.warmUp());
      load.traffic.forEach(traffic -> run.send(traffic, runners));
      return run.watch(applications, contestant.learns(), relay);
    }
  }

  private Result watch(Applications applications, boolean learns, @Nullable Relay relay)
      throws InterruptedException, SQLException {
    Application autopilot = learns ? applications.first() : null;
    try {
      sleepUntil(start);
      double firstLimit = autopilot == null ? Double.NaN : autopilot.autopilotLimit();
      if (relay != null && deployment == Deployment.STALLING) {
        sleepUntil(start + plan.measured().minus(plan.stall()).toNanos() / 6);
        relay.stall(plan.stall());
      }
      sleepUntil(end);
      return new Result(
          tally,
          firstLimit,
          autopilot == null ? Double.NaN : autopilot.autopilotLimit(),
          applications.advice());
    } finally {
      try {
        clients.await(() -> {});
      } finally {
        arrivals.shutdown();
      }
      arrivals.awaitTermination(1, TimeUnit.HOURS);
    }
  }

  /** A neighbour's runner comes after those of the deployment. */
  private void send(Traffic traffic, List<Runner> runners) {
    IntFunction<Runner> ofClient = client -> runners.get(deployment.ofClient(client));
    if (traffic instanceof Traffic.Arrivals fixed) {
      arrive(fixed, runners);
    } else if (traffic instanceof Traffic.Flooding flooding) {
      flood(traffic, flooding.clients(), 0, ofClient, tally);
    } else if (traffic instanceof Traffic.Onset) {
      flood(traffic, Traffic.CLIENTS, start, ofClient, tally);
    } else {
      Runner neighbour = runners.get(deployment.applications());
      flood(traffic, Traffic.CLIENTS, start, client -> neighbour, new Tally(start, end, 0));
    }
  }

  private void arrive(Traffic.Arrivals traffic, List<Runner> runners) {
    AtomicInteger count = new AtomicInteger();
    clients.atFixedRate(
        1,
        traffic.perSecond(),
        (client, due) -> {
          int number = count.getAndIncrement();
          Runner runner = runners.get(deployment.ofArrival(number));
          arrivals.execute(() -> time(runner, draw(traffic, number, due), due, tally));
        });
  }

  private void flood(
      Traffic traffic, int count, long from, IntFunction<Runner> runners, Tally into) {
    int[] turns = IntStream.range(0, count).toArray();
    clients.withoutPause(
        count,
        (client, due) -> {
          if (due < from) {
            sleepUntil(from);
          } else {
            time(runners.apply(client), draw(traffic, turns[client]++, due), due, into);
          }
        });
  }

  private Job draw(Traffic traffic, int number, long due) {
    return traffic.source().next(new Traffic.Turn(plan, number, due >= start - FLIP_NANOS));
  }

  private void time(Runner runner, Job job, long due, Tally into) {
    long[] connected = new long[1];
    try {
      runner.run(
          new Job(
              job.size(),
              connection -> {
                connected[0] = clients.now();
                job.steps().run(connection);
              }));
      into.answered(job.size(), due, connected[0], clients.now());
    } catch (SQLException | RuntimeException e) {
      into.failed(e);
    }
  }

  private void sleepUntil(long time) {
    while (clients.now() < time) {
      LockSupport.parkNanos(time - clients.now());
    }
  }

  /** The run's applications, which close together. */
  private static final class Applications implements AutoCloseable {
    private final List<Application> applications = new ArrayList<>();
    private final String url;
    private final Deployment deployment;

    Applications(String url, Deployment deployment) {
      this.url = url;
      this.deployment = deployment;
    }

    Application add() {
      Application application = new Application(url, deployment.connectionTimeout());
      applications.add(application);
      return application;
    }

    void fillPools() throws SQLException {
      for (Application application : applications) {
        application.fillPools();
      }
    }

    List<String> advice() throws SQLException {
      List<String> advice = new ArrayList<>();
      for (Application application : applications) {
        advice.add(application.advice());
      }
      return advice;
    }

    Application first() {
      return applications.get(0);
    }

    @Override
    public void close() throws SQLException {
      for (Application application : applications) {
        application.close();
      }
    }
  }
}
