package io.sluice.simulation;

import io.sluice.simulation.Request.Kind;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Collects the outcomes of requests. Latencies are of those that began in the measured time, rates
 * of those that ended in it, and errors of the whole run.
 */
final class Recorder {
  private final long from;
  private final long to;
  private final long patience;
  private final Map<Kind, List<Long>> latencies = new EnumMap<>(Kind.class);
  private final Map<Kind, Integer> answered = new EnumMap<>(Kind.class);
  private final Map<String, Integer> errors = new TreeMap<>();

  Recorder(long from, long to, long patience) {
    this.from = from;
    this.to = to;
    this.patience = patience;
  }

  void succeeded(Kind kind, long began, long ended) {
    List<Long> ofKind = latencies.computeIfAbsent(kind, first -> new ArrayList<>());
    if (began >= from) {
      ofKind.add(ended - began);
    }
    if (ended >= from && ended < to && ended - began <= patience) {
      answered.merge(kind, 1, Integer::sum);
    }
  }

  void failed(SQLException error) {
    failed(
        error instanceof SQLTransientConnectionException
            ? "the pool's timeout"
            : String.valueOf(error.getMessage()).replaceAll("\\d[\\d,.]*", "N"));
  }

  /** The simulation had no thread left for a request. It may shed those of the warm-up. */
  void notSent(long due) {
    if (due >= from) {
      failed("too many requests in flight");
    }
  }

  void failed(String kind) {
    errors.merge(kind, 1, Integer::sum);
  }

  Figures figures(Contestant contestant, List<Figures.Status> statuses) {
    Map<Kind, Figures.Series> series = new EnumMap<>(Kind.class);
    latencies.forEach(
        (kind, nanos) -> {
          List<Long> sorted = nanos.stream().sorted().toList();
          double perSecond = answered.getOrDefault(kind, 0) * 1e9 / (to - from);
          series.put(
              kind, new Figures.Series(percentile(sorted, 50), percentile(sorted, 99), perSecond));
        });
    return new Figures(contestant, series, errors, statuses);
  }

  private static double percentile(List<Long> sorted, int percent) {
    return sorted.isEmpty()
        ? Double.POSITIVE_INFINITY
        : sorted.get((sorted.size() * percent + 99) / 100 - 1) / 1e6;
  }
}
