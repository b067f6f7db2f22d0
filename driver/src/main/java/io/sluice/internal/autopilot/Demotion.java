package io.sluice.internal.autopilot;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes a quick flow heavy while it floods the database, as a batch job's statements can. The
 * autopilot's lock guards it.
 *
 * <p>That holds also for one that is slow only by its own flood, and would turn light again as soon
 * as the limit had tamed it.
 *
 * <p>A flow's <em>load</em> is its rate times its unloaded run time, less the round trip. Under
 * delay, the flow with the most is demoted. It is restored when its flood ends, when the limit has
 * halved its rate or holds nothing back, or when delay is severe all the same. Each early
 * restoration doubles the time until the next demotion. All of it takes two periods in a row, so
 * one pause changes nothing.
 */
final class Demotion {
  /** Handing a slot over would cost a statement that is quicker than this too much of its time. */
  static final long LEAST_WORK_NANOS = 400_000;

  private static final long PERIOD = 300_000_000;
  private static final long NEEDLESS_NANOS = 3_000_000_000L;
  private static final double LEAST_LOAD = 0.5;
  private static final long SHORTEST_REST = 1_000_000_000;
  private static final long LONGEST_REST = 64_000_000_000L;

  /** A flow's runs in this period. */
  private static final class Use {
    int runs;
    long work;

    boolean isFlood(long period) {
      return (double) work >= LEAST_LOAD * (double) period && work >= runs * LEAST_WORK_NANOS;
    }
  }

  private record Demoted(double rateBefore, long since, int failures) {}

  private final Map<Flow, Use> uses = new HashMap<>();
  private final Map<Flow, Demoted> demoted = new HashMap<>();
  private @Nullable Flow suspect;
  private long since;
  private long lastWait;
  private long rest = SHORTEST_REST;
  private long restUntil;

  Demotion(long now) {
    since = now;
    restUntil = now;
  }

  void ran(Flow flow, long work) {
    Use use = uses.computeIfAbsent(flow, same -> new Use());
    use.runs++;
    use.work += work;
  }

  /**
   * Demotes and restores, once a period. Returns whether it has demoted a flow.
   *
   * @param delayed whether light statements wait for the database or for the pool
   * @param hopeless whether the delay is severe with the limit at its floor
   */
  boolean tick(boolean delayed, boolean hopeless, boolean anyWaits, long now) {
    lastWait = anyWaits ? now : lastWait;
    long period = now - since;
    if (period < PERIOD) {
      return false;
    }
    demoted.replaceAll(
        (flow, was) -> {
          Use use = uses.getOrDefault(flow, new Use());
          boolean helps =
              !hopeless
                  && now - lastWait < NEEDLESS_NANOS
                  && use.isFlood(period / 2)
                  && 2.0 * use.runs / period >= was.rateBefore;
          return new Demoted(was.rateBefore, was.since, helps ? 0 : was.failures + 1);
        });
    demoted.entrySet().removeIf(one -> one.getValue().failures >= 2 && restore(one, now));
    Flow top =
        uses.entrySet().stream()
            .filter(one -> delayed || (anyWaits && one.getKey().isSlow()))
            .filter(one -> !demoted.containsKey(one.getKey()) && one.getValue().isFlood(period))
            .max(Comparator.comparingLong(one -> one.getValue().work))
            .map(Map.Entry::getKey)
            .orElse(null);
    boolean demotes = top != null && top.equals(suspect) && now - restUntil >= 0;
    if (top != null && demotes) {
      top.demoted(true);
      lastWait = now;
      demoted.put(top, new Demoted((double) requireNonNull(uses.get(top)).runs / period, now, 0));
    }
    suspect = top;
    uses.clear();
    since = now;
    return demotes;
  }

  private boolean restore(Map.Entry<Flow, Demoted> one, long now) {
    one.getKey().demoted(false);
    rest =
        now - one.getValue().since < 10 * PERIOD ? Math.min(2 * rest, LONGEST_REST) : SHORTEST_REST;
    restUntil = now + rest;
    return true;
  }
}
