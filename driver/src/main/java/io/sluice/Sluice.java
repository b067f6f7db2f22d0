package io.sluice;

import io.sluice.api.Statistics;
import io.sluice.internal.engine.Engines;
import java.util.Comparator;
import java.util.List;

/** What an application can learn of the queues with no connection. */
public final class Sluice {
  private Sluice() {}

  /**
   * A snapshot of each set of queues that has had a connection in this JVM: one for each settings
   * file, and without a file one for each database. They are in name order.
   */
  public static List<Statistics> statistics() {
    return Engines.all().stream()
        .map(engine -> engine.monitor().statistics())
        .sorted(Comparator.comparing(Statistics::name))
        .toList();
  }
}
