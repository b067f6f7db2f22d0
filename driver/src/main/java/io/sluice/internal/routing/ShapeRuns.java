package io.sluice.internal.routing;

import io.sluice.internal.autopilot.LatencyClassifier;
import io.sluice.internal.latency.RecentLatencies;

/** What is known of one shape's runs: either of those alone, or of those as a batch. */
public record ShapeRuns(RecentLatencies latencies, LatencyClassifier classifier) {
  static ShapeRuns none() {
    RecentLatencies latencies = new RecentLatencies();
    return new ShapeRuns(latencies, new LatencyClassifier(latencies));
  }
}
