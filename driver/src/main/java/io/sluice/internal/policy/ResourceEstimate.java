package io.sluice.internal.policy;

import static io.sluice.internal.sql.Values.AUTO;
import static io.sluice.internal.sql.Values.UNSET;

import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.Hints;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;

/**
 * What one statement takes beyond its slot.
 *
 * @param cost the optimizer's estimate, or NaN for none
 * @param memory the bytes to hand to the database, or unset
 * @param parallelism the degree to hand to the database, or unset
 * @param parallelServers its charge against the parallel target
 */
public record ResourceEstimate(double cost, long memory, int parallelism, long parallelServers) {
  /** The needs of nearly every statement. */
  public static final ResourceEstimate PLAIN = new ResourceEstimate(Double.NaN, UNSET, UNSET, 0);

  static ResourceEstimate of(
      ParsedSql<ShapeStats> sql,
      SessionSettings who,
      Route route,
      boolean batch,
      double cost,
      Settings settings,
      WorkerLimits workers) {
    Hints hints = sql.hints();
    int requested = hints.parallelism() != UNSET ? hints.parallelism() : who.parallelism();
    requested = requested != UNSET ? requested : settings.parallelism();
    if (requested == UNSET
        && hints.parallelHint() == UNSET
        && route.memory() == UNSET
        && Double.isNaN(cost)) {
      return PLAIN;
    }
    Shape shape = sql.stats().shape();
    boolean tunable = !batch && shape.has(Trait.TUNABLE) && !shape.has(Trait.INSERT_VALUES);
    long target = settings.parallelServersTarget();
    // Setting a degree would take several times as long as such a query, which starts no workers.
    boolean needless =
        tunable
            && requested == AUTO
            && settings.workers() != null
            && sql.stats().runs(false).latencies().isAlwaysUnderAMillisecond()
            && shape.form() == Shape.Form.POINT;
    int degree =
        tunable && !needless ? (int) Math.min(workers.degree(requested, shape), target) : UNSET;
    long servers = Math.min(Math.max(degree, hints.parallelHint()), target);
    boolean counted = Math.max(degree, hints.parallelHint()) > 1 && target != Settings.NONE;
    return new ResourceEstimate(
        cost, tunable ? route.memory() : UNSET, degree, counted ? servers : 0);
  }

  /** Whether the statement is too expensive ever to run in the queue. */
  public boolean isOverCost(QueueSettings queue) {
    return cost > queue.maxCost() && !queue.costOvercommit();
  }

  /** Whether the statement is so cheap that the queue's own limits do not apply. */
  public boolean isUnderCost(QueueSettings queue) {
    return cost < queue.minCost();
  }

  public boolean hasOverrides() {
    return memory != UNSET || parallelism != UNSET;
  }
}
