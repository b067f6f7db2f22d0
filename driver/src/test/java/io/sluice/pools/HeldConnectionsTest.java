package io.sluice.pools;

import static io.sluice.servers.Server.H2;
import static io.sluice.testing.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.pools.Pooled.Place;
import io.sluice.testing.Logged;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Statements that keep a pooled connection from others while they wait. */
class HeldConnectionsTest {
  private static final String LOOKUP = "select count(*) from t";
  private static final String INSERT = "insert into t values (1)";

  private final List<Task<String>> waiters = new ArrayList<>();
  private Rig.Gate gate;

  /** A pool of four, and a queue for reports that is full. */
  private Pooled pooled(Brand brand, Place place, String... more) throws Exception {
    Stream<String> reports =
        Stream.of(
            "queue.reports.active_statements=1", "rule.r.sql_like=%gate(%", "rule.r.queue=reports");
    String[] settings = Stream.concat(reports, Stream.of(more)).toArray(String[]::new);
    Pooled pooled = new Pooled(H2, brand, place, 4, settings);
    pooled.admin("SET GLOBAL sluice.deadlock_timeout = 60m");
    pooled.rig.database.execute("create table t(n int)");
    gate = pooled.rig.gate();
    pooled.rig.submit(gate.sql);
    return pooled;
  }

  /** Starts a transaction that goes on to a report, and returns once that waits or was refused. */
  private Task<String> reportAfter(Pooled pooled, String first, int priority) {
    return start(
        pooled,
        () -> {
          try (Connection connection = pooled.connect()) {
            connection.setAutoCommit(false);
            query(connection, first);
            return query(connection, "/*+ query_priority=" + priority + " */ " + gate.sql);
          }
        });
  }

  private Task<String> start(Pooled pooled, Callable<String> work) {
    Task<String> task = Task.start(work);
    waiters.add(task);
    Task.until(
        "it arrived",
        () -> waiters.stream().filter(each -> !each.isDone()).count() == pooled.rig.waiting());
    return task;
  }

  /** A further one above half of the pool may go too, if the first is slow to make room. */
  private void assertOutcome(List<Task<String>> victims, List<Task<String>> spared)
      throws Exception {
    for (Task<String> victim : victims) {
      assertThat(victim.failure())
          .hasFieldOrPropertyWithValue("SQLState", "53400")
          .hasMessageContaining("of the pool's 4 connections")
          .isInstanceOf(Refusal.class);
    }
    gate.open();
    spared.forEach(Task::result);
    Task.until("all had ended", () -> waiters.stream().allMatch(Task::isDone));
  }

  /**
   * A report that only the stall of the pool lets start: its connection is pinned, in no
   * transaction.
   */
  private Task<String> pinnedReport(Pooled pooled, String sql) {
    return start(
        pooled,
        () -> {
          try (Connection connection = pooled.connect();
              var scope = Workload.current().withQueue("reports").open()) {
            connection.setSchema("PUBLIC");
            return query(connection, sql);
          }
        });
  }

  @ParameterizedTest
  @EnumSource
  void aboveAPoolNobodyIsRefusedAndTheOldestStartsOnceThePoolHasStalledOthers(Brand brand)
      throws Exception {
    try (Pooled pooled = pooled(brand, Place.WRAPPER)) {
      Task<String> oldest = pinnedReport(pooled, LOOKUP);
      for (int i = 0; i < 3; i++) {
        pinnedReport(pooled, gate.sql);
      }
      pooled.admin("SET GLOBAL sluice.deadlock_timeout = 20ms");

      assertThat(pooled.query(LOOKUP)).isEqualTo("0");
      assertThat(oldest.result()).isEqualTo("0");
      assertOutcome(List.of(), waiters);
    }
  }

  @Test
  void soDoesAWaiterWhoseThreadHoldsAnotherConnection() throws Exception {
    try (Pooled pooled = pooled(Brand.HIKARI, Place.WRAPPER)) {
      for (String sql : List.of(LOOKUP, gate.sql)) {
        start(
            pooled,
            () -> {
              try (Connection outer = pooled.connect();
                  var scope = Workload.current().withQueue("reports").open()) {
                return pooled.query(sql);
              }
            });
      }
      pooled.admin("SET GLOBAL sluice.deadlock_timeout = 20ms");

      assertThat(pooled.query("select 1")).isEqualTo("1");
      assertOutcome(List.of(), waiters);
    }
  }

  @Test
  void thoseThatLackOnlyASecondConnectionWaitAsThePoolWouldLetThem() throws Exception {
    try (Pooled pooled = pooled(Brand.HIKARI, Place.WRAPPER)) {
      CyclicBarrier allBorrowed = new CyclicBarrier(3);
      try (Connection fourth = pooled.connect()) {
        query(fourth, LOOKUP);
        for (int i = 0; i < 3; i++) {
          waiters.add(
              Task.start(
                  () -> {
                    try (Connection outer = pooled.connect()) {
                      query(outer, LOOKUP);
                      allBorrowed.await();
                      return pooled.query(LOOKUP);
                    }
                  }));
        }
        Task.until("they waited", () -> pooled.rig.engine().pendingCheckouts() == 3);
        pooled.rig.engine().tick(System.nanoTime());
      }
      assertOutcome(List.of(), waiters);
    }
  }

  @ParameterizedTest
  @EnumSource
  void underAPoolOfKnownSizeWaitersHoldHalfOfItAtMost(Brand brand) throws Exception {
    try (Pooled pooled = pooled(brand, Place.URL, "pool_size=4")) {
      Task<String> lowest = reportAfter(pooled, LOOKUP, 5);
      reportAfter(pooled, INSERT, 0);
      reportAfter(pooled, LOOKUP, 20);
      lowest.failure();
      Task<String> newest = reportAfter(pooled, LOOKUP, 20);
      assertThat(pooled.query(LOOKUP)).isEqualTo("0");
      assertOutcome(List.of(lowest, newest), waiters.subList(1, 3));
    }
  }

  @ParameterizedTest
  @EnumSource
  void oneWarningNamesTheFixUnlessItIsInPlace(Place place) throws Exception {
    try (Pooled pooled = pooled(Brand.DBCP, place);
        Logged logged = new Logged()) {
      for (int i = 0; i < 4; i++) {
        reportAfter(pooled, LOOKUP, 20);
      }
      assertOutcome(List.of(), waiters);
      assertThat(logged.linesWith("Waiting statements hold"))
          .hasSize(place == Place.URL ? 1 : 0)
          .allMatch(line -> line.contains("SluiceDataSource") && line.contains("pool_size"));
    }
  }
}
