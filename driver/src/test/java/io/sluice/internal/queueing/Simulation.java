package io.sluice.internal.queueing;

import static io.sluice.internal.sql.Values.UNSET;

import io.sluice.api.Workload;
import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler.LocalPermit;
import io.sluice.internal.autopilot.Autopilot;
import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.policy.WorkerLimits;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.SqlCache;
import io.sluice.testing.Queues;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/**
 * The real planner and scheduler above a pool of 10, before a database that shares its CPUs evenly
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
  private final QueueSet queues;
  private final WorkerLimits workers;
  private final Planner planner;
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
    queues = Queues.on(() -> now, "autopilot=on", "database.cpus=" + cpus);
    workers = Queues.workers(queues);
    planner = new Planner(queues, workers, pool);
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
    return planner.calculator().policy().classify(read(table).stats().runs(false), false);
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

  private final class Job implements Planner.Subject {
    final String table;
    final AdmissionRequest request;
    final boolean repeats;
    final long came = now;
    final LocalPermit permit;
    AdmissionPlan plan;
    boolean running;
    long started;
    double waitLeft;
    double cpuLeft;

    Job(Query query, boolean repeats) {
      this.table = query.table;
      this.request = new AdmissionRequest(read(table), false, Workload.current(), WHO, false);
      this.repeats = repeats;
      waitLeft = query.waitMillis;
      cpuLeft = query.cpuMillis;
      plan = planned(() -> planner.plan(request, this));
      jobs.add(this);
      permit =
          queues.scheduler().admit(plan.demand().plus(pool, 1), BypassPolicy.ORDINARY, this::start);
    }

    private static AdmissionPlan planned(Callable<AdmissionPlan> planning) {
      try {
        return planning.call();
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }

    @Override
    public double cost(Route route) {
      return Double.NaN;
    }

    @Override
    public void warn(String message) {}

    private void start() {
      running = true;
      started = now;
    }

    void tick() {
      if (running) {
        Demand held = permit.held();
        permit.recharge(
            held, plan.policy().onRunningTick(request.runs(), held, now - started, now));
      } else {
        plan.policy().onWaitingTick(request.runs(), now);
        if (planner.replanner(request).isOutdated(plan)) {
          plan = planned(() -> planner.replanner(request).replan(plan));
          permit.amend(plan.demand().plus(pool, 1), BypassPolicy.ORDINARY);
        }
      }
    }

    void end() {
      planner.recordRun(request, plan, started, now - started, true);
      jobs.remove(this);
      ended.add(this);
      permit.release();
      if (repeats) {
        new Job(reports.get(), true);
      }
    }
  }
}
