package io.sluice.internal.routing;

import io.sluice.internal.autopilot.Flows;
import io.sluice.internal.latency.RecentLatencies;

/** What is known of one shape's runs: either of those alone, or of those as a batch. */
public record ShapeRuns(RecentLatencies latencies, Flows flows) {
  /** {@code hash} tells them from those of other shapes. */
  static ShapeRuns none(int hash) {
    return new ShapeRuns(new RecentLatencies(), new Flows(hash));
  }
}
