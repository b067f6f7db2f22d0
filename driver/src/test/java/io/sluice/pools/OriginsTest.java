package io.sluice.pools;

import static io.sluice.servers.Server.H2;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.Workload;
import io.sluice.internal.jdbc.SluiceConnection;
import io.sluice.pools.Pooled.Place;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.sql.Connection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Transactions that look something up and then run a report, in a pool of four. */
class OriginsTest {
  private static final String LOOKUP = "select count(*) from t";
  private static final String REPORT = "select n from t group by n";
  private static final Workload REPORTS = Workload.current().withQueue("reports");

  private Pooled pooled;

  @BeforeEach
  void open() throws Exception {
    pooled =
        new Pooled(
            H2,
            Brand.HIKARI,
            Place.WRAPPER,
            4,
            "queue.reports.max_connections=1",
            "rule.r.sql_like=%group by%",
            "rule.r.queue=reports");
    pooled.query("create table t(n int)");
  }

  @AfterEach
  void close() throws Exception {
    pooled.close();
  }

  /** Returns the queue in which its checkout was admitted. */
  private Task<Object> transaction(Workload workload, String second) {
    return Task.start(
        () -> {
          try (var scope = workload.open();
              Connection connection = pooled.connect()) {
            Object queue =
                connection
                    .unwrap(SluiceConnection.class)
                    .session()
                    .holder()
                    .checkout()
                    .route()
                    .queue()
                    .name();
            connection.setAutoCommit(false);
            Rig.query(connection, LOOKUP);
            Rig.query(connection, second);
            connection.commit();
            return queue;
          }
        });
  }

  private List<Object> repeat(int times, Workload workload, String second) {
    return Stream.generate(() -> transaction(workload, second).result()).limit(times).toList();
  }

  @Test
  void aTagIsAdmittedUpFrontWhileNineInTenOfItsCheckoutsEndUpPinnedInTheQueue() {
    Workload tagged = Workload.current().withTag("monthly");
    assertThat(repeat(9, tagged, REPORT)).containsOnly("pg_default");
    assertThat(repeat(3, tagged, REPORT)).containsOnly("reports");
    assertThat(repeat(1, tagged.withTag("other"), REPORT)).containsOnly("pg_default");
    assertThat(repeat(3, tagged, LOOKUP)).containsExactly("reports", "reports", "pg_default");
  }

  @Test
  void eightInTenAreTooFew() {
    Workload tagged = Workload.current().withTag("mixed");
    for (int i = 0; i < 5; i++) {
      assertThat(repeat(4, tagged, REPORT)).containsOnly("pg_default");
      assertThat(repeat(1, tagged, LOOKUP)).containsOnly("pg_default");
    }
  }

  @Test
  void aCallSiteIsLearntOnlyWhileOverHalfOfThePoolIsInUse() {
    pooled.borrow().admitted();
    pooled.borrow().admitted();
    assertThat(repeat(12, Workload.current(), REPORT)).containsOnly("pg_default");
    pooled.borrow().admitted();
    assertThat(repeat(12, Workload.current(), REPORT))
        .endsWith("pg_default", "reports", "reports", "reports");
  }

  @Test
  void aLearntCallSiteWaitsWithNoConnectionAndStaysKnownAsThePoolEmpties() throws Exception {
    Borrower report = pooled.borrow(REPORTS).admitted();
    List<Borrower> others = List.of(pooled.borrow().admitted(), pooled.borrow().admitted());
    repeat(9, Workload.current(), REPORT);

    Task<Object> first = transaction(Workload.current(), REPORT);
    Task.until("it waited", () -> pooled.rig.engine().pendingCheckouts() == 1);
    assertThat(Task.start(() -> pooled.query(LOOKUP)).result())
        .as("another call site")
        .isEqualTo("0");
    others.forEach(Borrower::closeAndWait);
    Task<Object> second = transaction(Workload.current(), REPORT);
    Task.until("the next waited too", () -> pooled.rig.engine().pendingCheckouts() == 2);
    assertThat(Brand.lent(pooled.pool)).isOne();

    report.close();
    assertThat(List.of(first.result(), second.result())).containsOnly("reports");
  }

  @Test
  void aQueueThatTheWorkloadNamesStands() {
    Workload tagged = Workload.current().withTag("monthly");
    repeat(10, tagged, REPORT);
    assertThat(repeat(1, tagged.withQueue("pg_default"), REPORT)).containsOnly("pg_default");
  }
}
