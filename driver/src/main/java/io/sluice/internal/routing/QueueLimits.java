package io.sluice.internal.routing;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.QueueState;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.config.Band;
import io.sluice.internal.config.BandLimits;
import io.sluice.internal.config.QueueSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The limits of one queue. They outlive changes of the settings, and so do their counts. */
public final class QueueLimits {
  /** Costs are counted in hundredths, which is as fine as optimizers print them. */
  public static final double COST_SCALE = 100;

  private static final double MOST_COST = 0x1p53;

  public final QueueState group = new QueueState();
  public final QueueState checkouts = QueueState.ofCheckouts();
  public final Limit statements = limit("active_statements");
  public final Limit memory = limit("memory_limit");
  public final Limit cost = limit("max_cost");
  final Limit room = limit("max_queued");
  final Limit[] bands = bandLimits(".max_concurrent");
  final Limit[] bandRooms = bandLimits(".max_queued");

  public List<Limit> all() {
    List<Limit> all = new ArrayList<>(List.of(statements, memory, cost, room));
    all.addAll(List.of(bands));
    all.addAll(List.of(bandRooms));
    return all;
  }

  /** Keeps to one of so many parts of each limit. The waiting rooms stay whole. */
  public void divide(int parts, Scheduler scheduler) {
    scheduler.divide(group, parts);
    for (Limit limit : List.of(statements, memory, cost)) {
      scheduler.divide(limit, parts);
    }
    for (Limit band : bands) {
      scheduler.divide(band, parts);
    }
  }

  static long costUnits(double cost) {
    return (long) Math.min(MOST_COST, Math.rint(cost * COST_SCALE));
  }

  void apply(QueueSettings settings, Scheduler scheduler) {
    scheduler.configure(group, settings.weight().weight(), settings.tenantActiveStatements());
    scheduler.configure(checkouts, settings.weight().weight(), Limit.NONE);
    scheduler.resize(statements, settings.activeStatements());
    scheduler.resize(memory, settings.memoryLimit());
    scheduler.resize(
        cost, Double.isInfinite(settings.maxCost()) ? Limit.NONE : costUnits(settings.maxCost()));
    scheduler.resize(room, settings.maxQueued());
    for (Band band : Band.values()) {
      BandLimits limits = requireNonNull(settings.bands().get(band));
      scheduler.resize(bands[index(band)], limits.maxConcurrent());
      scheduler.resize(bandRooms[index(band)], limits.maxQueued());
    }
  }

  @SuppressWarnings("EnumOrdinal") // The arrays are made from the same enum.
  static int index(Band band) {
    return band.ordinal();
  }

  private static Limit[] bandLimits(String suffix) {
    Limit[] limits = new Limit[Band.values().length];
    for (Band band : Band.values()) {
      limits[index(band)] = limit("band." + band.name().toLowerCase(Locale.ROOT) + suffix);
    }
    return limits;
  }

  private static Limit limit(String name) {
    return new Limit(name, Limit.Reach.QUEUE, Limit.NONE);
  }
}
