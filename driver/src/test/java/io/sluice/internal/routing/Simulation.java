package io.sluice.internal.routing;

import static io.sluice.internal.sql.Values.UNSET;

import io.sluice.api.Workload;
import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.LocalPermit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.Settings;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.SqlCache;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The real tariff and scheduler above a pool of 10, before a database that shares its CPUs evenly
 * between the statements that compute. Time advances in steps of a millisecond.
 */
final class Simulation {
  private static final long MILLISECOND = 1_000_000;
  private static final SessionSettings WHO =
      new SessionSettings("app", null, null, UNSET, UNSET, UNSET);

  /** A statement on a table of this name, which first waits and then computes. */
  record Query(String table, double waitMillis, double cpuMillis) {}

  final Random random = new Random(1);

  /** While set, nothing in the database makes progress. */
  boolean stalled;

  private final int cpus;
  private final Scheduler scheduler = new Scheduler(() -> this.now);
  private final WorkerLimits workers = new WorkerLimits(scheduler);
  private final DemandCalculator calculator;
  private final Limit pool = new Limit("pool", Limit.Reach.PHYSICAL, 10);
  private final SqlCache<ShapeStats> shapes =
      new SqlCache<>(Lexicon.POSTGRESQL, shape -> new ShapeStats(shape, Lexicon.POSTGRESQL));
  private final List<Job> jobs = new ArrayList<>();
  private final List<Job> ended = new ArrayList<>();
  private final List<Integer> computing = new ArrayList<>();
  private Supplier<Query> reports;
  private Supplier<Query> lookups;
  private long now = Long.MAX_VALUE - 5000 * MILLISECOND; // A nanosecond clock may wrap.
  private long steps;

  Simulation(int cpus) {
    this.cpus = cpus;
    Settings settings = Settings.of(Map.of("autopilot", "on", "database.cpus", "" + cpus));
    Router router = new Router(settings, null);
    router.apply(scheduler);
    workers.apply(settings);
    calculator = new DemandCalculator(router, workers, pool);
  }

  /** Starts clients that ask again as soon as they have an answer. */
  void flood(int clients, Supplier<Query> queries) {
    reports = queries;
    for (int i = 0; i < clients; i++) {
      new Job(queries.get(), true);
    }
  }

  /** From now on, one of these arrives every 20 ms. */
  void lookups(Supplier<Query> queries) {
    lookups = queries;
  }

  /** Lets time pass. The figures below are about that time alone. */
  void run(double seconds) {
    ended.clear();
    computing.clear();
    for (int i = 0; i < seconds * 1000; i++) {
      if (lookups != null && steps % 20 == 0) {
        new Job(lookups.get(), false);
      }
      now += MILLISECOND;
      work();
      if (++steps % (Autopilot.TICK_NANOS / MILLISECOND) == 0) {
        workers.tick(now);
        jobs.forEach(Job::tick);
      }
    }
  }

  private void work() {
    List<Job> running = jobs.stream().filter(job -> job.running).toList();
    int busy = (int) running.stream().filter(job -> job.waitLeft <= 0).count();
    computing.add(busy);
    for (Job job : stalled ? List.<Job>of() : running) {
      if (job.waitLeft > 0) {
        job.waitLeft--;
      } else {
        job.cpuLeft -= Math.min(1, (double) cpus / busy);
      }
      if (job.waitLeft <= 0 && job.cpuLeft <= 0) {
        job.end();
      }
    }
  }

  double perSecond(String table) {
    return ended(table).count() * 1000.0 / computing.size();
  }

  /** A percentile of the milliseconds that statements spent in the queue. */
  double queued(String table, int percent) {
    return percentile(ended(table).mapToDouble(job -> (job.started - job.came) / 1e6), percent);
  }

  /** A percentile, over time, of the number of statements that compete for the CPUs. */
  double computing(int percent) {
    return percentile(computing.stream().mapToDouble(each -> each), percent);
  }

  LatencyClass latencyClass(String table) {
    return calculator.latencyClass(read(table).stats(), false, false);
  }

  private Stream<Job> ended(String table) {
    return ended.stream().filter(job -> job.table.equals(table));
  }

  private static double percentile(DoubleStream values, int percent) {
    double[] sorted = values.sorted().toArray();
    return sorted[(sorted.length * percent + 99) / 100 - 1];
  }

  private ParsedSql<ShapeStats> read(String table) {
    return shapes.plain("select a from " + table);
  }

  /** Makes the calls that the engine makes for a statement. */
  private final class Job {
    final String table;
    final ParsedSql<ShapeStats> sql;
    final boolean repeats;
    final long came = now;
    final LocalPermit permit;
    LatencyClass latencyClass;
    boolean running;
    long started;
    double waitLeft;
    double cpuLeft;

    Job(Query query, boolean repeats) {
      this.table = query.table;
      this.sql = read(table);
      this.repeats = repeats;
      waitLeft = query.waitMillis;
      cpuLeft = query.cpuMillis;
      latencyClass = calculator.arriving(sql.stats(), false, false);
      Demand demand = place();
      calculator.arrived(latencyClass);
      jobs.add(this);
      permit = scheduler.admit(demand, BypassPolicy.ORDINARY, this::start);
    }

    private Demand place() {
      Route route = calculator.router().route(sql, WHO, Workload.current());
      return calculator
          .demand(sql.stats(), route, ResourceEstimate.PLAIN, latencyClass)
          .plus(pool, 1);
    }

    private void start() {
      running = true;
      started = now;
    }

    void tick() {
      if (running) {
        Demand held = permit.held();
        Demand due = calculator.running(sql.stats(), false, held, now - started, now);
        scheduler.recharge(permit, held, due);
      } else {
        calculator.waits(sql.stats(), false, now);
        LatencyClass due = calculator.waiting(sql.stats(), false, false, latencyClass);
        if (due != latencyClass) {
          latencyClass = due;
          scheduler.amend(permit, place(), BypassPolicy.ORDINARY);
        }
      }
    }

    void end() {
      calculator.ran(sql.stats(), false, latencyClass, started, now - started);
      jobs.remove(this);
      ended.add(this);
      scheduler.release(permit);
      if (repeats) {
        new Job(reports.get(), true);
      }
    }
  }
}
