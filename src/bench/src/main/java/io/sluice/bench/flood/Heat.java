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

/**
 * One contestant under one mix. Latencies are those of the queries that fell due in the measured
 * time. Rates count the whole run, up to the end of its last query, so that no unfinished work is
 * left out.
 */
final class Heat {
  private static final class Tally {
    final Histogram micros = new ConcurrentHistogram(Duration.ofHours(1).toMillis() * 1000, 3);
    final LongAdder done = new LongAdder();
  }

  final Mix mix;
  final Contestant contestant;
  private final Tally shorts = new Tally();
  private final Tally mediums = new Tally();
  private final Tally longs = new Tally();
  private final Queue<SQLException> errors = new ConcurrentLinkedQueue<>();
  private final long unmeasured;
  private double seconds;

  private Heat(Mix mix, Contestant contestant, Duration unmeasured) {
    this.mix = mix;
    this.contestant = contestant;
    this.unmeasured = unmeasured.toNanos();
  }

  static Heat run(Mix mix, Contestant contestant, TestDatabase database, Plan plan)
      throws SQLException, IOException, InterruptedException {
    Duration unmeasured = contestant.learns() ? plan.learning() : plan.warmUp();
    long halfway = unmeasured.plus(plan.measured().dividedBy(2)).toNanos();
    Heat heat = new Heat(mix, contestant, unmeasured);
    try (Access access = new Access(database)) {
      Access.Runner runner = contestant.open(access, plan.cpus());
      int[] turns = IntStream.range(0, Plan.FLOOD_CLIENTS).toArray();
      Clients clients = new Clients(unmeasured.plus(plan.measured()));
      clients.withoutPause(
          Plan.FLOOD_CLIENTS,
          (client, due) ->
              heat.time(runner, mix.flooding(plan, turns[client]++, due >= halfway), clients, due));
      if (mix.hasArrivals()) {
        clients.atFixedRate(
            Plan.SHORT_CLIENTS,
            Plan.SHORT_PER_SECOND,
            (client, due) -> heat.time(runner, mix.arriving(plan, due >= halfway), clients, due));
      }
      clients.await(() -> {});
      heat.seconds = clients.now() / 1e9;
    }
    return heat;
  }

  private void time(Access.Runner runner, Query query, Clients clients, long due) {
    try {
      runner.run(query);
    } catch (SQLException e) {
      errors.add(e);
      return;
    }
    Tally tally = tally(query.size());
    tally.done.increment();
    if (due >= unmeasured) {
      tally.micros.recordValue((clients.now() - due) / 1000);
    }
  }

  /** NaN if no query had this size. */
  double millis(Size size, double percentile) {
    Histogram micros = tally(size).micros;
    return micros.getTotalCount() == 0 ? Double.NaN : micros.getValueAtPercentile(percentile) / 1e3;
  }

  /** NaN if no query had this size. */
  double perSecond(Size size) {
    long done = tally(size).done.sum();
    return done == 0 ? Double.NaN : done / seconds;
  }

  List<SQLException> errors() {
    return List.copyOf(errors);
  }

  private Tally tally(Size size) {
    return switch (size) {
      case SHORT -> shorts;
      case MEDIUM -> mediums;
      case LONG -> longs;
    };
  }
}
