package io.sluice.pools;

import static io.sluice.servers.Server.H2;
import static io.sluice.testing.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.Refusal;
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
            "queue.reports.active_statements=1",
            "rule.r.sql_like=%gate(%",
            "rule.r.queue=reports",
            "deadlock_timeout=60m");
    String[] settings = Stream.concat(reports, Stream.of(more)).toArray(String[]::new);
    Pooled pooled = new Pooled(H2, brand, place, 4, settings);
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

  @ParameterizedTest
  @EnumSource
  void theLowestAndNewestThatHasNotWrittenMakesRoom(Brand brand) throws Exception {
    try (Pooled pooled = pooled(brand, Place.WRAPPER)) {
      reportAfter(pooled, LOOKUP, 10);
      Task<String> victim = reportAfter(pooled, LOOKUP, 10);
      reportAfter(pooled, LOOKUP, 20);
      reportAfter(pooled, INSERT, 0);
      assertThat(waiters).noneMatch(Task::isDone);
      assertThat(pooled.query(LOOKUP)).isEqualTo("0");
      assertOutcome(List.of(victim), waiters.subList(2, 4));
    }
  }

  @Test
  void aStatementThatIsNeverQueuedMakesRoomToo() throws Exception {
    try (Pooled pooled = pooled(Brand.HIKARI, Place.WRAPPER)) {
      for (int i = 0; i < 4; i++) {
        reportAfter(pooled, INSERT, 10);
      }
      assertThat(pooled.query("select 1")).isEqualTo("1");
      assertOutcome(List.of(waiters.get(3)), waiters.subList(0, 2));
    }
  }

  @Test
  void aWaiterWhoseOuterTransactionHoldsTheConnectionCounts() throws Exception {
    try (Pooled pooled = pooled(Brand.HIKARI, Place.WRAPPER)) {
      for (int i = 0; i < 2; i++) {
        start(
            pooled,
            () -> {
              try (Connection outer = pooled.connect()) {
                query(outer, LOOKUP);
                return pooled.query(gate.sql);
              }
            });
      }
      assertThat(pooled.query(LOOKUP)).isEqualTo("0");
      assertOutcome(List.of(waiters.get(1)), waiters.subList(0, 1));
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
      reportAfter(pooled, LOOKUP, 20);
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
