package io.sluice.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.QueueState;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.admission.Scheduler.LocalPermit;
import io.sluice.internal.admission.SchedulerTrace;
import io.sluice.internal.admission.SchedulerTrace.Bypass;
import io.sluice.internal.admission.SchedulerTrace.Resource;
import io.sluice.internal.admission.SchedulerTrace.Step;
import io.sluice.internal.cluster.ClusterRequest.Rank;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the traces of {@code SchedulerModelTest} through the Java scheduler and the Lua script,
 * which must start the same statements at each step. The script has no weights and no pool, and
 * holds each waiter to the capacities that it asked with. So all statements and connections are of
 * one queue, and nothing is resized. Tenants take turns by Redis's clock, so with tenants no two
 * priorities are equal.
 */
class LuaSchedulerTest {
  private static final Map<Resource, Long> CAPACITIES =
      Map.of(
          Resource.BAND,
          1L,
          Resource.SLOTS,
          3L,
          Resource.MEMORY,
          10L,
          Resource.COST,
          20L,
          Resource.CONNECTIONS,
          2L);
  private static final ClusterScope SCOPE = new ClusterScope("q", null);

  private final Map<Resource, Limit> limits = new EnumMap<>(Resource.class);
  private final QueueState queue = new QueueState(QueueState.Purpose.STATEMENTS, "q");
  private final QueueState holders = new QueueState(QueueState.Purpose.CONNECTIONS, "q");
  private final Scheduler scheduler = new Scheduler(System::nanoTime);
  private final List<Job> jobs = new ArrayList<>();
  private Member member;
  private boolean withTenants;
  private int compared;

  private static final class Job {
    final long since = System.nanoTime();
    Demand demand;
    BypassPolicy bypass;
    LocalPermit inJava;
    PermitEntry inLua;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theScriptStartsJustWhatTheSchedulerDoes(boolean tenants) throws Exception {
    withTenants = tenants;
    CAPACITIES.forEach(
        (resource, size) ->
            limits.put(resource, new Limit(resource.name(), Limit.Reach.QUEUE, size)));
    scheduler.configure(queue, 1, 2, Limit.NONE);
    scheduler.configure(holders, 1, 1, Limit.NONE);
    try (Fleet fleet = new Fleet()) {
      fleet.redis.start();
      member = fleet.member();
      Random seeds = new Random(20270102);
      for (int trace = 0; trace < 30; trace++) {
        for (Step step : SchedulerTrace.of(seeds.longs(100).boxed().toList())) {
          apply(step);
          compare(trace + ": " + step);
        }
        while (!jobs.isEmpty()) {
          end(jobs.get(0));
          compare(trace + ": draining");
        }
      }
    }
    assertThat(compared).as("comparisons of waiters").isGreaterThan(1000);
  }

  private void apply(Step step) {
    List<Job> waiting = jobs.stream().filter(job -> job.inJava.held() == null).toList();
    List<Job> running = jobs.stream().filter(job -> job.inJava.held() != null).toList();
    switch (step.kind()) {
      case ARRIVE -> {
        if (jobs.size() < 30) {
          Job job = job(step);
          job.inJava = scheduler.admit(job.demand, job.bypass, () -> {});
          ask(job);
        }
      }
      case FORCE -> {
        Job job = job(step);
        job.inJava = scheduler.force(job.demand);
        job.inLua = member.hold(request(job), null);
      }
      case FINISH -> running.stream().findAny().ifPresent(any -> end(step.pickFrom(running)));
      case WITHDRAW -> waiting.stream().findAny().ifPresent(any -> end(step.pickFrom(waiting)));
      case AMEND -> {
        if (!waiting.isEmpty()) {
          Job job = step.pickFrom(waiting);
          job.demand = job.demand.withPriority(priority(step));
          job.inJava.amend(job.demand, job.bypass);
          ask(job);
        }
      }
      case RECHARGE -> {
        if (!running.isEmpty()) {
          Job job = step.pickFrom(running);
          job.demand =
              job.demand.only(
                  limit ->
                      limit != limits.get(step.resource())
                          || limit == limits.get(Resource.SLOTS)
                          || limit == limits.get(Resource.CONNECTIONS));
          job.inJava.recharge(job.inJava.held(), job.demand);
          job.inLua = member.hold(request(job), job.inLua);
        }
      }
      default -> {}
    }
  }

  private Job job(Step step) {
    Job job = new Job();
    job.demand =
        Demand.of(step.ofConnection() ? holders : queue, priority(step))
            .forTenant(withTenants ? step.tenant() : null);
    for (Map.Entry<Resource, Long> charge : step.charges().entrySet()) {
      if (limits.containsKey(charge.getKey())) {
        job.demand = job.demand.plus(limits.get(charge.getKey()), charge.getValue());
      }
    }
    job.bypass =
        step.bypass() == Bypass.ALL
            ? BypassPolicy.PASSING
            : new BypassPolicy(
                limit -> step.bypass() == Bypass.SLOTS && limit == limits.get(Resource.SLOTS),
                step.bypass() == Bypass.AHEAD,
                false);
    jobs.add(job);
    return job;
  }

  private int priority(Step step) {
    List<Integer> free =
        IntStream.range(0, 90)
            .filter(each -> jobs.stream().noneMatch(job -> job.demand.priority() == each))
            .boxed()
            .toList();
    return withTenants ? step.pickFrom(free) : step.priority();
  }

  private ClusterRequest request(Job job) {
    return SCOPE.request(
        job.demand,
        job.bypass.ahead() ? Rank.AHEAD : Rank.ORDINARY,
        job.bypass.passes(),
        job.bypass.equals(BypassPolicy.PASSING));
  }

  private void ask(Job job) {
    Thread asker = Thread.currentThread();
    job.inLua = member.ask(request(job), job.since, job.inLua, () -> LockSupport.unpark(asker));
  }

  private void end(Job job) {
    jobs.remove(job);
    job.inJava.abandon();
    member.end(job.inLua);
  }

  private void compare(String after) {
    assertThat(member.refresh()).isTrue();
    assertThat(jobs.stream().map(job -> job.inLua.state() == PermitEntry.State.HELD).toList())
        .as(after)
        .isEqualTo(jobs.stream().map(job -> job.inJava.held() != null).toList());
    compared += (int) jobs.stream().filter(job -> job.inJava.held() == null).count();
  }
}
