package io.sluice.internal.admission;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/** Random steps for a scheduler. {@code pick} chooses among the waiting or running statements. */
public final class SchedulerTrace {
  /** The limits of each of two queues, and then those that they share. */
  public enum Resource {
    BAND,
    SLOTS,
    MEMORY,
    COST,
    CONNECTIONS,
    WORKERS,
    PARALLEL,
    SLOW_QUEUES,
    POOL
  }

  /** How a statement stands to the limits. */
  public enum Bypass {
    NONE,
    ALL,
    SLOTS,
    AHEAD,
    AFTER_STALL
  }

  /** What happens. */
  public enum Kind {
    ARRIVE,
    FORCE,
    FINISH,
    WITHDRAW,
    AMEND,
    MARK_OVERDUE,
    BYPASS_STALLED,
    RECHARGE,
    SPLIT_OFF,
    CONFIGURE,
    RESIZE,
    DIVIDE
  }

  /**
   * Each kind reads the parts that it needs.
   *
   * @param ofConnection whether it is about the queue's connections, and not its statements
   */
  public record Step(
      Kind kind,
      int pick,
      int queue,
      boolean ofConnection,
      String tenant,
      int priority,
      Bypass bypass,
      Map<Resource, Long> charges,
      Resource resource,
      int size) {
    public <T> T pickFrom(List<T> candidates) {
      return candidates.get(pick % candidates.size());
    }
  }

  private SchedulerTrace() {}

  public static List<Step> of(List<Long> seeds) {
    return IntStream.range(0, seeds.size())
        .mapToObj(i -> step(new Random(seeds.get(i) * 31 + i)))
        .toList();
  }

  private static Step step(Random random) {
    int choice = random.nextInt(30);
    Kind kind = choice < 12 ? Kind.ARRIVE : choice < 18 ? Kind.FINISH : Kind.values()[choice - 18];
    Map<Resource, Long> charges = new EnumMap<>(Resource.class);
    boolean ofConnection = random.nextInt(3) == 0;
    Resource always = ofConnection ? Resource.CONNECTIONS : Resource.SLOTS;
    for (Resource resource : Resource.values()) {
      boolean may =
          ofConnection ? resource == Resource.SLOW_QUEUES : resource != Resource.CONNECTIONS;
      boolean weighted =
          Set.of(Resource.MEMORY, Resource.COST, Resource.PARALLEL).contains(resource);
      if (resource == always || (may && random.nextInt(3) == 0)) {
        charges.put(resource, weighted ? 1L + random.nextInt(11) : 1);
      }
    }
    int bypass = random.nextInt(12);
    return new Step(
        kind,
        random.nextInt(1000),
        random.nextInt(2),
        ofConnection,
        random.nextBoolean() ? null : "t" + random.nextInt(3),
        random.nextInt(3),
        bypass < Bypass.values().length ? Bypass.values()[bypass] : Bypass.NONE,
        charges,
        Resource.values()[random.nextInt(Resource.values().length)],
        1 + random.nextInt(12));
  }
}
