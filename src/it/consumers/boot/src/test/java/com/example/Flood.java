package com.example;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.Sluice;
import io.sluice.api.Statistics;
import io.sluice.servers.TestDatabase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.ToLongFunction;
import org.awaitility.Awaitility;

/** Reports that cannot end until the flood does. */
final class Flood<T> implements AutoCloseable {
  private final Gate gate;
  private final List<Future<T>> reports = new ArrayList<>();

  Flood(TestDatabase database) throws Exception {
    gate = Gate.hold(database);
  }

  /** Thirty reports in a queue of one hold one connection, and a lookup passes them. */
  static void assertHarmless(
      TestDatabase database, HikariDataSource pool, Callable<Long> report, Callable<Integer> lookup)
      throws Exception {
    assertThat(pool.getMaximumPoolSize()).isEqualTo(10);
    try (Flood<Long> flood = new Flood<>(database)) {
      flood.add(30, report);
      assertThat(waiting()).isEqualTo(29);
      until(() -> pool.getHikariPoolMXBean().getActiveConnections() == 1);
      long waits = waitsOfLookups();
      assertThat(lookup.call()).isEqualTo(10);
      assertThat(waitsOfLookups()).isEqualTo(waits);
      assertThat(flood.finish()).hasSize(30).containsOnly(1L);
    }
    assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
  }

  /** Starts reports one by one, each once the one before runs, waits or has ended. */
  void add(int count, Callable<T> report) {
    for (int i = 0; i < count; i++) {
      addAtOnce(1, report);
    }
  }

  /** Starts reports together, and returns when each runs, waits or has ended. */
  void addAtOnce(int count, Callable<T> report) {
    for (int i = 0; i < count; i++) {
      FutureTask<T> task = new FutureTask<>(report);
      reports.add(task);
      new Thread(task, "report-" + reports.size()).start();
    }
    until(
        () ->
            running() + waiting() + reports.stream().filter(Future::isDone).count()
                == reports.size());
  }

  List<T> finish() throws Exception {
    gate.close();
    List<T> results = new ArrayList<>();
    for (Future<T> report : reports) {
      results.add(report.get(60, SECONDS));
    }
    return results;
  }

  @Override
  public void close() throws SQLException {
    gate.close();
    until(() -> reports.stream().allMatch(Future::isDone));
  }

  static long running() {
    return sum("reports", Statistics.Queue::running);
  }

  static long waiting() {
    return sum("reports", Statistics.Queue::waiting);
  }

  private static long waitsOfLookups() {
    return sum("pg_default", Statistics.Queue::waits);
  }

  private static long sum(String name, ToLongFunction<Statistics.Queue> count) {
    return Sluice.statistics().stream()
        .flatMap(all -> all.queue(name).stream())
        .mapToLong(count)
        .sum();
  }

  static void until(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(2))
        .atMost(Duration.ofSeconds(60))
        .until(condition);
  }
}
