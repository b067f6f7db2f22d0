package io.sluice.internal.autopilot;

import io.sluice.internal.admission.Limit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says which limits a heavy run needs, and in what order the scheduler is to grant them. The
 * autopilot's lock guards it.
 *
 * <p>The order is that of start-time fair queueing between pairs of a flow and a tenant, which are
 * hashed to buckets. So a flow with no backlog goes before one with a backlog.
 *
 * <p>A run does not wait for runs that are far longer than itself. If those hold half of a
 * <em>lane</em>, it takes a slot of the next one. Each lane has as many slots as the adaptive
 * limit. What runs and waits is known from the housekeeper's last tick, so nothing here can leak.
 */
final class FairQueue {
  /** {@code time} is the longer of its age and its flow's usual time. */
  private record Running(Run run, long time) {}

  /** What the housekeeper has shown in one tick. */
  private record Seen(List<Running> running, List<Run> waiting) {
    Seen() {
      this(new ArrayList<>(), new ArrayList<>());
    }
  }

  private static final int FAR_LONGER = 4;
  private static final int LANES = 3;
  private static final int BUCKETS = 1024;

  final List<Limit> lanes =
      Stream.generate(() -> new Limit("autopilot's limit", Limit.Reach.AUTOPILOT, Limit.NONE))
          .limit(LANES)
          .toList();

  private final long[] finishes = new long[BUCKETS];
  private long virtualTime;
  private Seen seen = new Seen();
  private Seen seenInThisTick = new Seen();

  /** The virtual start time of a run that has just come. */
  long start(Flow flow, @Nullable String tenant, long usual) {
    int bucket = Math.floorMod(Objects.hash(flow.hash, tenant), BUCKETS);
    long start = Math.max(finishes[bucket], virtualTime);
    finishes[bucket] = start + usual;
    return start;
  }

  void served(Run run) {
    virtualTime = Math.max(virtualTime, run.start());
  }

  List<Limit> limitsFor(Run.Arrival arrival, long usual) {
    PoolReserve reserve = arrival.reserve();
    List<Limit> limits = new ArrayList<>();
    int lane = reserve != null && isHeldByLonger(reserve.heavy, usual, 0.5) ? 1 : 0;
    while (arrival.needsSlot() && lane < LANES && isHeldByLonger(lanes.get(lane), usual, 0.5)) {
      lane++;
    }
    if (arrival.needsSlot() && lane < LANES) {
      limits.add(lanes.get(lane));
    }
    if (reserve != null && lane == 0) {
      limits.add(reserve.heavy);
    }
    if (reserve != null && !isHeldByLonger(reserve.withOvertakers, usual, 1)) {
      limits.add(reserve.withOvertakers);
    }
    return limits;
  }

  /** Whether the limit is full, and at least this part of it by far longer runs. */
  private boolean isHeldByLonger(Limit limit, long usual, double part) {
    long capacity = limit.configuredCapacity();
    return limit.used() >= capacity
        && seen.running.stream()
                .filter(one -> one.time / FAR_LONGER > usual && one.run.limits().contains(limit))
                .count()
            >= part * (double) capacity;
  }

  void sawRunning(Run run, long age) {
    served(run);
    seenInThisTick.running.add(new Running(run, Math.max(age, run.flow().usual())));
  }

  void sawWaiting(Run run) {
    seenInThisTick.waiting.add(run);
  }

  /** Called once the housekeeper has shown all that runs and waits. */
  void endTick() {
    seen = seenInThisTick;
    seenInThisTick = new Seen();
  }

  /** The heavy runs of a waiter's pool that have started, or came before it. */
  long ahead(Run waiter) {
    Run.Arrival its = waiter.arrival();
    return Stream.concat(
            seen.running.stream().map(Running::run),
            seen.waiting.stream().filter(other -> other.arrival().at() - its.at() < 0))
        .filter(other -> Objects.equals(other.arrival().reserve(), its.reserve()))
        .count();
  }

  /**
   * Whether runs wait and none runs. Then the slots are held by checkouts in the pool's line, which
   * may need the connections of pinned waiters.
   */
  boolean isStalled() {
    return seen.running.isEmpty() && !seen.waiting.isEmpty();
  }

  boolean holdsBack() {
    return lanes.stream().anyMatch(Limit::hasWaiters);
  }

  long waiting() {
    return seen.waiting.size();
  }

  long running() {
    return lanes.stream().mapToLong(Limit::used).sum();
  }
}
