package io.sluice.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.admission.Limit.Reach;
import io.sluice.internal.admission.Scheduler.LocalPermit;
import io.sluice.internal.admission.SchedulerTrace.Resource;
import io.sluice.internal.admission.SchedulerTrace.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;

/**
 * Runs the scheduler beside a model that keeps plain lists and recounts everything at each step.
 * The model checks each grant as it happens, and leaves open only which queue goes next, which
 * {@link QueueWeightTest} covers.
 */
class SchedulerModelTest {
  @Property(seed = "20270102", tries = 1500)
  void itKeepsEveryLimitAndTheOrderAndLeavesNobodyWaitingWhoCouldRun(
      @ForAll @Size(min = 20, max = 200) List<Long> steps) {
    World world = new World();
    SchedulerTrace.of(steps).forEach(world::step);
    world.drain();
  }

  /** To the scheduler, a queue's statements and its connections are two queues. */
  private static final class Queue {
    final QueueState group;
    final Limit connections = new Limit("connections", Reach.QUEUE, 2);
    final Limit band = new Limit("band", Reach.QUEUE, 1);
    final Limit slots = new Limit("slots", Reach.QUEUE, 3);
    final Limit memory = new Limit("memory", Reach.QUEUE, 10);
    final Limit cost = new Limit("cost", Reach.QUEUE, 20);
    final Limit room = new Limit("room", Reach.QUEUE, 8);
    final Map<String, Long> lastTurn = new HashMap<>();
    long perTenant = Limit.NONE;
    long queuedPerTenant = 2;
    int jvms = 1;

    Queue(QueueState.Purpose purpose) {
      group = new QueueState(purpose);
    }
  }

  private static final class Job {
    final Map<Limit, Long> charges = new LinkedHashMap<>();
    Queue queue;
    String tenant;
    int priority;
    long arrival;
    BypassPolicy bypass;
    LocalPermit permit;
    boolean inRoom;
    boolean overdue;
    boolean countedAsTenant;

    boolean needs(Limit limit) {
      return charges.containsKey(limit)
          && (limit.reach() == Reach.PHYSICAL || !bypass.passes().test(limit));
    }

    Demand demand() {
      Demand demand = Demand.of(queue.group, priority).forTenant(tenant).waitingIn(queue.room);
      for (Map.Entry<Limit, Long> charge : charges.entrySet()) {
        demand = demand.plus(charge.getKey(), charge.getValue());
      }
      return demand;
    }
  }

  private static final class World {
    private static final Comparator<Job> ORDER =
        Comparator.<Job, Boolean>comparing(job -> !job.bypass.ahead())
            .thenComparing(job -> !job.overdue)
            .thenComparing(job -> job.overdue ? 0 : -job.priority)
            .thenComparing(
                job ->
                    job.overdue
                        ? 0
                        : Math.max(job.arrival, job.queue.lastTurn.getOrDefault(job.tenant, 0L)))
            .thenComparing(job -> job.arrival);

    private long now;
    private long counter;
    private final Scheduler scheduler = new Scheduler(() -> now);
    private final List<Queue> queues =
        Stream.of(QueueState.Purpose.STATEMENTS, QueueState.Purpose.CONNECTIONS)
            .flatMap(purpose -> Stream.of(new Queue(purpose), new Queue(purpose)))
            .toList();
    private final Limit workers = new Limit("workers", Reach.DATABASE, 4);
    private final Limit parallel = new Limit("parallel", Reach.DATABASE, 8);
    private final Limit slowQueues = new Limit("slow queues", Reach.POOL, 3);
    private final Limit pool = new Limit("pool", Reach.PHYSICAL, 4);
    private final List<Limit> limits =
        new ArrayList<>(List.of(workers, parallel, slowQueues, pool));
    private final List<Job> waiting = new ArrayList<>();
    private final List<Job> running = new ArrayList<>();

    /** What waiters lacked at the last decision. The lock-free path makes none. */
    private List<Limit> reserved = List.of();

    private boolean decided;

    World() {
      for (Queue q : queues) {
        limits.addAll(List.of(q.band, q.slots, q.memory, q.cost, q.connections));
        scheduler.configure(q.group, 1, q.perTenant, q.queuedPerTenant);
      }
    }

    void step(Step step) {
      now += step.pick();
      decided = true;
      Queue queue = queues.get(step.queue() + (step.ofConnection() ? 2 : 0));
      Limit limit = limit(queue, step.resource());
      switch (step.kind()) {
        case ARRIVE -> arrive(job(queue, step));
        case FORCE -> force(job(queue, step));
        case FINISH -> withOneOf(running, step, this::finish);
        case WITHDRAW -> withOneOf(waiting, step, this::withdraw);
        case AMEND -> withOneOf(waiting, step, job -> amend(job, step.priority()));
        case MARK_OVERDUE -> withOneOf(waiting, step, this::markOverdue);
        case BYPASS_STALLED -> withOneOf(waiting, step, this::bypassStalled);
        case RECHARGE -> withOneOf(running, step, job -> recharge(job, step));
        case SPLIT_OFF ->
            withOneOf(
                running, step, job -> splitOff(job, step.priority() == 0 ? slowQueues : pool));
        case CONFIGURE -> {
          queue.perTenant = step.tenant() == null ? Limit.NONE : 1 + step.size() % 4;
          queue.queuedPerTenant = step.size() > 8 ? Limit.NONE : step.priority();
          scheduler.configure(
              queue.group, 1 + step.pick() % 90, queue.perTenant, queue.queuedPerTenant);
        }
        case RESIZE -> {
          decided = limit.configuredCapacity() != step.size();
          scheduler.resize(limit, step.size());
        }
        case DIVIDE -> {
          int jvms = 1 + step.priority();
          decided = limit.jvms() != jvms || queue.jvms != jvms;
          scheduler.divide(limit, jvms);
          queue.jvms = jvms;
          scheduler.divide(queue.group, jvms);
          assertThat(limit.localCapacity())
              .isEqualTo(Math.max(1, limit.configuredCapacity() / jvms));
        }
      }
      check();
    }

    private void withOneOf(List<Job> jobs, Step step, Consumer<Job> action) {
      if (jobs.isEmpty()) {
        decided = false;
      } else {
        action.accept(step.pickFrom(jobs));
      }
    }

    private Limit limit(Queue queue, Resource resource) {
      return switch (resource) {
        case BAND -> queue.band;
        case SLOTS -> queue.slots;
        case MEMORY -> queue.memory;
        case COST -> queue.cost;
        case CONNECTIONS -> queue.connections;
        case SLOW_QUEUES -> slowQueues;
        case WORKERS -> workers;
        case PARALLEL -> parallel;
        case POOL -> pool;
      };
    }

    private Job job(Queue queue, Step step) {
      Job job = new Job();
      job.queue = queue;
      job.tenant = step.tenant();
      job.priority = step.priority();
      job.arrival = ++counter;
      job.bypass =
          switch (step.bypass()) {
            case ALL -> BypassPolicy.PASSING;
            case SLOTS -> new BypassPolicy(limit -> limit == queue.slots, false, false);
            case AHEAD -> new BypassPolicy(limit -> false, true, false);
            case AFTER_STALL -> new BypassPolicy(limit -> false, false, true);
            case NONE -> BypassPolicy.ORDINARY;
          };
      step.charges().forEach((resource, amount) -> job.charges.put(limit(queue, resource), amount));
      return job;
    }

    private void force(Job job) {
      started(job);
      job.permit = scheduler.force(job.demand());
    }

    /** A cancel and a timeout are the same to the scheduler. */
    private void withdraw(Job job) {
      waiting.remove(job);
      assertThat(job.permit.withdraw()).isTrue();
    }

    /** One that was let past a stall keeps what it asked for. */
    private void amend(Job job, int priority) {
      job.priority = job.permit.bypassedStall() ? job.priority : priority;
      job.permit.amend(job.demand(), job.bypass);
    }

    private void markOverdue(Job job) {
      job.overdue |= job.permit.blockedOn().reach() != Reach.QUEUE;
      job.permit.markOverdue();
    }

    private void bypassStalled(Job job) {
      assertThat(job.permit.bypassStalled(1_000_000_000, true)).isPositive();
      boolean passes =
          job.bypass.mayBypassStall() && job.permit.blockedOn().reach() != Reach.PHYSICAL;
      job.bypass = passes ? BypassPolicy.PASSING : job.bypass;
      job.permit.bypassStalled(0, true);
      assertThat(!passes || job.permit.bypassedStall()).isTrue();
    }

    private void recharge(Job job, Step step) {
      job.charges.clear();
      step.charges()
          .forEach((resource, amount) -> job.charges.put(limit(job.queue, resource), amount));
      job.permit.recharge(job.permit.held(), job.demand());
    }

    private void splitOff(Job job, Limit part) {
      Job connection = new Job();
      connection.queue = job.queue;
      connection.bypass = BypassPolicy.ORDINARY;
      boolean hasOne = job.charges.remove(part) != null;
      if (hasOne) {
        connection.charges.put(part, 1L);
        running.add(connection);
      }
      connection.permit = job.permit.splitOff(part);
      assertThat(connection.permit != null).isEqualTo(hasOne);
      decided = false;
    }

    private void arrive(Job job) {
      Queue queue = job.queue;
      if (job.tenant == null || queue.perTenant == Limit.NONE) {
        job.permit = scheduler.tryAdmit(job.demand());
        if (job.permit != null) {
          assertThat(job.charges.keySet())
              .allMatch(limit -> fits(job, limit) && !reserved.contains(limit));
          running.add(job);
          decided = false;
          return;
        }
      }
      waiting.add(job);
      job.permit = scheduler.admit(job.demand(), job.bypass, () -> granted(job));
      if (waiting.contains(job)) {
        List<Job> inRoom = waiting.stream().filter(w -> w.inRoom && w.queue == queue).toList();
        boolean full =
            inRoom.size() >= 8
                || (job.tenant != null
                    && inRoom.stream().filter(w -> job.tenant.equals(w.tenant)).count()
                        >= queue.queuedPerTenant);
        assertThat(job.permit.refusal() != null).isEqualTo(full && !job.bypass.ahead());
        job.inRoom = true;
        if (job.permit.refusal() != null) {
          assertThat(mustRun(job)).as("refused though it could run").isFalse();
          waiting.remove(job);
        }
      }
    }

    private void granted(Job job) {
      Predicate<Job> surelyBefore =
          other -> other.queue == job.queue && ORDER.compare(other, job) < 0;
      assertThat(canRun(job, surelyBefore)).as("it fits, and passes no reservation").isTrue();
      assertThat(waiting.stream().filter(surelyBefore))
          .as("those before it in its queue cannot run")
          .noneMatch(this::mustRun);
      assertThat(waiting.remove(job)).isTrue();
      started(job);
    }

    private void started(Job job) {
      running.add(job);
      job.countedAsTenant = job.tenant != null && job.queue.perTenant != Limit.NONE;
      job.queue.lastTurn.put(job.tenant, ++counter);
    }

    private void finish(Job job) {
      running.remove(job);
      decided = job.charges.keySet().stream().anyMatch(reserved::contains);
      job.permit.release();
      reserved =
          decided
              ? reserved
              : reserved.stream()
                  .filter(l -> waiting.stream().anyMatch(w -> reserves(w, l)))
                  .toList();
    }

    private boolean mustRun(Job job) {
      return leadsItsLane(job)
          && canRun(job, mayPrecede(job))
          && waiting.stream()
              .filter(mayPrecede(job))
              .noneMatch(other -> mayKeepRoomFrom(other, job));
    }

    /** One who lacks a shared limit may keep its own charge, and no more, in its queue's limits. */
    private boolean mayKeepRoomFrom(Job keeper, Job job) {
      return Stream.of(workers, parallel).anyMatch(limit -> reserves(keeper, limit))
          && limits.stream()
              .filter(
                  limit -> limit.reach() == Reach.QUEUE && keeper.needs(limit) && job.needs(limit))
              .anyMatch(
                  limit ->
                      used(limit) + keeper.charges.get(limit) + job.charges.get(limit)
                          > limit.localCapacity());
    }

    private Predicate<Job> mayPrecede(Job job) {
      return other -> other.queue != job.queue || ORDER.compare(other, job) < 0;
    }

    /**
     * Whether all that a job needs has room, and none of it is lacked by a waiter that precedes.
     */
    private boolean canRun(Job job, Predicate<Job> precedes) {
      return tenantHasRoom(job)
          && limits.stream()
              .filter(job::needs)
              .allMatch(
                  limit ->
                      fits(job, limit)
                          && waiting.stream()
                              .filter(precedes)
                              .noneMatch(other -> reserves(other, limit)));
    }

    /** Only the first of those that need the same limits reserves: the rest cannot be next. */
    private boolean reserves(Job job, Limit limit) {
      return job.needs(limit) && !fits(job, limit) && leadsItsLane(job);
    }

    private boolean leadsItsLane(Job job) {
      return tenantHasRoom(job)
          && waiting.stream()
              .noneMatch(
                  other ->
                      other.queue == job.queue
                          && tenantHasRoom(other)
                          && ORDER.compare(other, job) < 0
                          && passesTenant(other) == passesTenant(job)
                          && limits.stream().allMatch(l -> other.needs(l) == job.needs(l)));
    }

    private boolean fits(Job job, Limit limit) {
      return used(limit) == 0 || used(limit) + job.charges.get(limit) <= limit.localCapacity();
    }

    private static boolean passesTenant(Job job) {
      return job.bypass.equals(BypassPolicy.PASSING);
    }

    private boolean tenantHasRoom(Job job) {
      return passesTenant(job)
          || running.stream()
                  .filter(r -> r.countedAsTenant && r.queue == job.queue)
                  .filter(r -> Objects.equals(r.tenant, job.tenant))
                  .count()
              < (job.tenant == null
                  ? Limit.NONE
                  : Math.max(1, job.queue.perTenant / job.queue.jvms));
    }

    private long used(Limit limit) {
      return running.stream().mapToLong(job -> job.charges.getOrDefault(limit, 0L)).sum();
    }

    private void check() {
      assertThat(waiting).as("could run").noneMatch(this::mustRun);
      if (decided) {
        reserved =
            limits.stream().filter(l -> waiting.stream().anyMatch(w -> reserves(w, l))).toList();
      }
      assertThat(limits).allMatch(limit -> limit.used() == used(limit));
      for (Queue queue : queues) {
        assertThat(queue.group.waiting())
            .isEqualTo(waiting.stream().filter(w -> w.queue == queue).count());
      }
    }

    void drain() {
      while (!running.isEmpty()) {
        finish(running.get(0));
        check();
      }
      assertThat(waiting).isEmpty();
      assertThat(limits).noneMatch(Limit::hasWaiters);
      assertThat(queues).allMatch(queue -> queue.room.used() == 0);
      assertThat(scheduler.tenants()).isZero();
    }
  }
}
