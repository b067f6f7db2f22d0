package io.sluice.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.simulation.Request.Kind;
import java.util.List;
import java.util.Map;

/** What one contestant achieved. */
record Figures(
    Contestant contestant,
    Map<Kind, Series> series,
    Map<String, Integer> errors,
    List<Status> statuses) {

  /** The requests of one kind that succeeded. The percentiles are in milliseconds. */
  record Series(double p50, double p99, double perSecond) {
    static final Series NONE = new Series(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY, 0);

    @Override
    public String toString() {
      return "p50 %.2f ms, p99 %.2f ms, %.3f/s".formatted(p50, p99, perSecond);
    }
  }

  /** The first pod's {@code SHOW QUEUE AUTOPILOT} at one time. */
  record Status(double second, Map<String, String> row) {
    int limit() {
      assertThat(row).as("SHOW QUEUE AUTOPILOT").containsKey("limit");
      return Integer.parseInt(row.get("limit"));
    }

    @Override
    public String toString() {
      return "%7.1f s %s".formatted(second, row);
    }
  }

  Series of(Kind kind) {
    return series.getOrDefault(kind, Series.NONE);
  }

  /** The limits that were read after one time and up to another. */
  List<Integer> limits(double afterSecond, double untilSecond) {
    return statuses.stream()
        .filter(status -> status.second() > afterSecond && status.second() <= untilSecond)
        .map(Status::limit)
        .toList();
  }

  @Override
  public String toString() {
    return contestant + ": " + series + (errors.isEmpty() ? "" : ", errors " + errors);
  }
}
