package io.sluice.internal.routing;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.QueueState;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.Band;
import io.sluice.internal.config.BandLimits;
import io.sluice.internal.config.QueueSettings;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The limits of one queue. They outlive changes of the settings, and so do their counts. */
public final class QueueLimits {
  /** Costs are counted in hundredths, which is as fine as optimizers print them. */
  public static final double COST_SCALE = 100;

  private static final double MOST_COST = 0x1p53;

  public final QueueState state;
  public final QueueState holders;
  public final QueueState checkouts;
  public final Limit statements;
  public final Limit memory;
  public final Limit cost;
  public final Limit length;
  public final Limit connections;

  /**
   * Those that wait for a connection limit are counted apart, or they could have the statements of
   * those that hold a connection refused.
   */
  public final Limit connectionsLength;

  public final TimeBudgets budgets;

  private final Map<Band, Limit> bandStatements;
  private final Map<Band, Limit> bandLengths;

  QueueLimits(String queue) {
    state = new QueueState(QueueState.Purpose.STATEMENTS, queue);
    holders = new QueueState(QueueState.Purpose.CONNECTIONS, queue);
    checkouts = new QueueState(QueueState.Purpose.CHECKOUTS, queue);
    statements = limit(queue, "active_statements");
    memory = limit(queue, "memory_limit");
    cost = limit(queue, "max_cost");
    length = limit(queue, "max_queued");
    connections = limit(queue, "max_connections");
    connectionsLength = limit(queue, "max_queued");
    budgets = new TimeBudgets(queue);
    bandStatements = bandLimits(queue, ".max_concurrent");
    bandLengths = bandLimits(queue, ".max_queued");
  }

  public Limit statementsOf(Band band) {
    return requireNonNull(bandStatements.get(band));
  }

  public Limit lengthOf(Band band) {
    return requireNonNull(bandLengths.get(band));
  }

  public List<Limit> all() {
    List<Limit> all =
        new ArrayList<>(
            List.of(
                statements, memory, cost, length, connections, connectionsLength, budgets.limit()));
    all.addAll(bandStatements.values());
    all.addAll(bandLengths.values());
    return all;
  }

  /** Keeps to one JVM's part of each limit. The queue's lengths stay whole. */
  public void divide(int jvms, Scheduler scheduler) {
    scheduler.divide(state, jvms);
    scheduler.divide(holders, jvms);
    List.of(statements, memory, cost, connections).forEach(limit -> scheduler.divide(limit, jvms));
    bandStatements.values().forEach(limit -> scheduler.divide(limit, jvms));
  }

  public static long costUnits(double cost) {
    return (long) Math.min(MOST_COST, Math.rint(cost * COST_SCALE));
  }

  /** {@code inFamily} is whether the queue is a parent or has one. */
  void apply(QueueSettings settings, boolean inFamily, Scheduler scheduler) {
    state.sharesQueueLimits(inFamily);
    holders.sharesQueueLimits(inFamily);
    budgets.refill(settings, 0, scheduler);
    double weight = settings.weight().weight();
    long tenantMaxQueued = settings.tenantMaxQueued();
    scheduler.configure(state, weight, settings.tenantActiveStatements(), tenantMaxQueued);
    scheduler.configure(holders, weight, settings.tenantMaxConnections(), tenantMaxQueued);
    scheduler.configure(checkouts, weight, Limit.NONE, Limit.NONE);
    scheduler.resize(connections, settings.maxConnections());
    scheduler.resize(connectionsLength, settings.maxQueued());
    scheduler.resize(statements, settings.activeStatements());
    scheduler.resize(memory, settings.memoryLimit());
    scheduler.resize(
        cost, Double.isInfinite(settings.maxCost()) ? Limit.NONE : costUnits(settings.maxCost()));
    scheduler.resize(length, settings.maxQueued());
    for (Band band : Band.values()) {
      BandLimits limits = requireNonNull(settings.bands().get(band));
      scheduler.resize(statementsOf(band), limits.maxConcurrent());
      scheduler.resize(lengthOf(band), limits.maxQueued());
    }
  }

  private static Map<Band, Limit> bandLimits(String queue, String suffix) {
    Map<Band, Limit> limits = new EnumMap<>(Band.class);
    for (Band band : Band.values()) {
      limits.put(band, limit(queue, "band." + band.name().toLowerCase(Locale.ROOT) + suffix));
    }
    return limits;
  }

  private static Limit limit(String queue, String name) {
    return new Limit(name, Limit.Reach.QUEUE, Limit.NONE, queue);
  }
}
