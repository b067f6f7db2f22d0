package io.sluice.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.admission.Limit.Reach;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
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
    for (int i = 0; i < steps.size(); i++) {
      world.step(new Random(steps.get(i) * 31 + i));
    }
    world.drain();
  }

  private static final class Queue {
    final QueueState group = new QueueState();
    final Limit band = new Limit("band", Reach.QUEUE, 1);
    final Limit slots = new Limit("slots", Reach.QUEUE, 3);
    final Limit memory = new Limit("memory", Reach.QUEUE, 10);
    final Limit cost = new Limit("cost", Reach.QUEUE, 20);
    final Limit room = new Limit("room", Reach.QUEUE, 8);
    final Map<String, Long> lastTurn = new HashMap<>();
    long perTenant = Limit.NONE;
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
            .thenComparing(job -> -job.priority)
            .thenComparing(
                job -> Math.max(job.arrival, job.queue.lastTurn.getOrDefault(job.tenant, 0L)))
            .thenComparing(job -> job.arrival);

    private long now;
    private long counter;
    private final Scheduler scheduler = new Scheduler(() -> now);
    private final List<Queue> queues = List.of(new Queue(), new Queue());
    private final Limit workers = new Limit("workers", Reach.SHARED, 4);
    private final Limit parallel = new Limit("parallel", Reach.SHARED, 8);
    private final Limit pool = new Limit("pool", Reach.PHYSICAL, 4);
    private final List<Limit> limits = new ArrayList<>(List.of(workers, parallel, pool));
    private final List<Job> waiting = new ArrayList<>();
    private final List<Job> running = new ArrayList<>();

    /** What waiters lacked at the last decision. The lock-free path makes none. */
    private List<Limit> reserved = List.of();

    private boolean decided;

    World() {
      queues.forEach(q -> limits.addAll(List.of(q.band, q.slots, q.memory, q.cost)));
    }

    void step(Random random) {
      now += random.nextInt(1000);
      decided = true;
      Queue queue = pick(queues, random);
      int choice = random.nextInt(20);
      if (choice < 10) {
        arrive(queue, random);
      } else if (choice < 15 && !running.isEmpty()) {
        finish(pick(running, random));
      } else if (choice < 17 && !waiting.isEmpty()) {
        // A cancel and a timeout are the same to the scheduler.
        Job job = pick(waiting, random);
        waiting.remove(job);
        assertThat(scheduler.withdraw(job.permit)).isTrue();
      } else if (choice == 17 && !waiting.isEmpty()) {
        Job job = pick(waiting, random);
        job.priority = random.nextInt(3);
        scheduler.amend(job.permit, job.demand(), job.bypass);
      } else if (choice == 18) {
        queue.perTenant = random.nextBoolean() ? Limit.NONE : 1 + random.nextInt(2);
        scheduler.configure(queue.group, 1 + random.nextInt(90), queue.perTenant);
      } else {
        scheduler.resize(pick(limits, random), 1 + random.nextInt(12));
      }
      check();
    }

    private void arrive(Queue queue, Random random) {
      Job job = new Job();
      job.queue = queue;
      job.tenant = random.nextBoolean() ? null : "t" + random.nextInt(3);
      job.priority = random.nextInt(3);
      job.arrival = ++counter;
      job.bypass =
          switch (random.nextInt(12)) {
            case 0 -> BypassPolicy.PASSING;
            case 1 -> new BypassPolicy(limit -> limit == queue.slots, false, false);
            case 2 -> new BypassPolicy(limit -> false, true, false);
            default -> BypassPolicy.ORDINARY;
          };
      for (Limit limit :
          List.of(queue.band, queue.slots, queue.memory, queue.cost, workers, parallel, pool)) {
        boolean weighted = limit == queue.memory || limit == queue.cost || limit == parallel;
        if (limit == queue.slots || random.nextInt(3) == 0) {
          job.charges.put(limit, weighted ? 1L + random.nextInt(11) : 1);
        }
      }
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
        boolean full = waiting.stream().filter(w -> w.inRoom && w.queue == queue).count() >= 8;
        assertThat(job.permit.refusedBy() != null).isEqualTo(full && !job.bypass.ahead());
        job.inRoom = true;
        if (job.permit.refusedBy() != null) {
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
      running.add(job);
      job.countedAsTenant = job.tenant != null && job.queue.perTenant != Limit.NONE;
      job.queue.lastTurn.put(job.tenant, ++counter);
    }

    private void finish(Job job) {
      running.remove(job);
      decided = job.charges.keySet().stream().anyMatch(reserved::contains);
      scheduler.release(job.permit);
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
                          > limit.configuredCapacity());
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
      return used(limit) == 0 || used(limit) + job.charges.get(limit) <= limit.configuredCapacity();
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
              < job.queue.perTenant;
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
      assertThat(limits).noneMatch(limit -> limit.hasWaiters);
      assertThat(queues).allMatch(queue -> queue.room.used() == 0 && queue.group.tenants.isEmpty());
    }

    private static <T> T pick(List<T> from, Random random) {
      return from.get(random.nextInt(from.size()));
    }
  }
}
