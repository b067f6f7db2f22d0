package io.sluice.demo;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Every query of one half of the demo. */
public record Run(String title, List<Span> shorts, List<Span> reports) {
  /** The latency that the given percentage of the queries did not exceed. */
  public static double percentile(List<Span> spans, int percent) {
    double[] sorted = spans.stream().mapToDouble(Span::latency).sorted().toArray();
    return sorted[(sorted.length * percent + 99) / 100 - 1];
  }

  /** When the last query ended. */
  public double millis() {
    return all().mapToDouble(Span::ended).max().orElseThrow();
  }

  /** Counted up to the end of the last report, so that no unfinished work is left out. */
  public double reportsPerSecond() {
    return reports.stream().filter(report -> report.error() == null).count() * 1000 / millis();
  }

  public List<String> errors() {
    return all().map(Span::error).filter(Objects::nonNull).toList();
  }

  private Stream<Span> all() {
    return Stream.concat(shorts.stream(), reports.stream());
  }
}
