package io.sluice.bench.flood;

import io.sluice.bench.flood.Query.Size;
import io.sluice.demo.Clients;
import io.sluice.servers.TestDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** One contestant under one mix. A query counts as measured by when it fell due. */
final class Heat {
  private static final long LONGEST_MICROS = 3_600_000_000L;

  final Mix mix;
  final Contestant contestant;
  private final Histogram shorts = new ConcurrentHistogram(LONGEST_MICROS, 3);
  private final Histogram mediums = new ConcurrentHistogram(LONGEST_MICROS, 3);
  private final Histogram longs = new ConcurrentHistogram(LONGEST_MICROS, 3);
  private final LongAdder longsDone = new LongAdder();
  private final Queue<SQLException> errors = new ConcurrentLinkedQueue<>();
  private final Plan plan;
  private final Duration unmeasured;
  private double seconds;
  private double measuredSeconds;

  Heat(Mix mix, Contestant contestant, Plan plan) {
    this.mix = mix;
    this.contestant = contestant;
    this.plan = plan;
    this.unmeasured = contestant.learns() ? plan.learning() : plan.warmUp();
  }

  /** Adds one run, from a cold start, to the figures. */
  void run(TestDatabase database) throws SQLException, IOException, InterruptedException {
    long halfway = unmeasured.plus(plan.measured().dividedBy(2)).toNanos();
    try (Access access = new Access(database)) {
      Access.Runner runner = contestant.open(access, plan.cpus());
      int[] turns = IntStream.range(0, Plan.FLOOD_CLIENTS).toArray();
      Clients clients = new Clients(unmeasured.plus(plan.measured()));
      clients.withoutPause(
          Plan.FLOOD_CLIENTS,
          (client, due) ->
              time(runner, mix.flooding(plan, turns[client]++, due >= halfway), clients, due));
      if (mix.hasArrivals()) {
        clients.atFixedRate(
            Plan.SHORT_CLIENTS,
            Plan.SHORT_PER_SECOND,
            (client, due) -> time(runner, mix.arriving(plan, due >= halfway), clients, due));
      }
      clients.await(() -> {});
      seconds += clients.now() / 1e9;
      measuredSeconds += plan.measured().toNanos() / 1e9;
    }
  }

  private void time(Access.Runner runner, Query query, Clients clients, long due) {
    try {
      runner.run(query);
    } catch (SQLException e) {
      errors.add(e);
      return;
    }
    if (query.size() == Size.LONG) {
      longsDone.increment();
    }
    if (due >= unmeasured.toNanos()) {
      micros(query.size()).recordValue((clients.now() - due) / 1000);
    }
  }

  /** NaN if no query had this size. */
  double millis(Size size, double percentile) {
    Histogram micros = micros(size);
    return micros.getTotalCount() == 0 ? Double.NaN : micros.getValueAtPercentile(percentile) / 1e3;
  }

  double shortPerSecond() {
    return shorts.getTotalCount() == 0 ? Double.NaN : shorts.getTotalCount() / measuredSeconds;
  }

  /** Counts the whole run, up to the end of its last query, so no unfinished work is left out. */
  double longPerSecond() {
    return longsDone.sum() == 0 ? Double.NaN : longsDone.sum() / seconds;
  }

  List<SQLException> errors() {
    return List.copyOf(errors);
  }

  private Histogram micros(Size size) {
    return switch (size) {
      case SHORT -> shorts;
      case MEDIUM -> mediums;
      case LONG -> longs;
    };
  }
}
