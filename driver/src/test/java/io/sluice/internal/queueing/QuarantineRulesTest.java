package io.sluice.internal.queueing;

import static io.sluice.internal.queueing.Quarantine.Outcome.SUCCEEDED;
import static io.sluice.internal.queueing.Quarantine.Outcome.TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.Workload;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.SqlCache;
import io.sluice.internal.sql.Values;
import io.sluice.testing.FakeClock;
import io.sluice.testing.Queues;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The life of a quarantine's rule, on a clock that is moved by hand. */
class QuarantineRulesTest {
  private static final SessionSettings SESSION =
      new SessionSettings("ann", null, null, Values.UNSET, Values.UNSET, Values.UNSET);

  private final FakeClock clock = new FakeClock();
  private final QueueSet queues =
      Queues.on(
          clock, "queue.pg_default.statement_timeout=1s", "queue.pg_default.quarantine_after=2");
  private final Planner planner =
      new Planner(queues, Queues.workers(queues), null, query -> null, () -> false);
  private final SqlCache<ShapeStats> shapes =
      new SqlCache<>(Lexicon.H2, shape -> new ShapeStats(shape, Lexicon.H2));

  private void run(String tenant, Quarantine.Outcome outcome) throws SQLException {
    var request =
        new AdmissionRequest(
            shapes.plain("select * from t"),
            false,
            Workload.current().withTenant(tenant),
            SESSION,
            false);
    AdmissionPlan plan = planner.plan(request, null);
    long start = clock.advance(Duration.ofMillis(1));
    planner.recordRun(
        request, plan, null, start, clock.advance(Duration.ofSeconds(1)) - start, outcome);
  }

  private void assertRejected() {
    assertThatThrownBy(() -> run("a", SUCCEEDED)).hasMessageContaining("in quarantine");
  }

  @Test
  void oneTrialRunsEveryThirtySecondsAndEndsItIfThatIsInTime() throws SQLException {
    run("a", TIMED_OUT);
    run("a", TIMED_OUT);
    clock.advance(Duration.ofSeconds(29));
    assertRejected();

    clock.advance(Duration.ofSeconds(1));
    run("a", TIMED_OUT);
    assertRejected();

    clock.advance(Duration.ofSeconds(30));
    run("a", SUCCEEDED);
    assertThat(queues.router().rules()).isEmpty();
  }

  @Test
  void onlyTheLastMinuteCounts() throws SQLException {
    for (int i = 0; i < 5; i++) {
      run("a", SUCCEEDED);
    }
    run("a", TIMED_OUT);
    clock.advance(Duration.ofMinutes(1));
    run("a", TIMED_OUT);
    assertThat(queues.router().rules()).isEmpty();

    run("a", TIMED_OUT);
    assertRejected();
  }

  @Test
  void thereAreAThousandRulesAtMost() throws SQLException {
    for (int i = 0; i < 2020; i++) {
      run("tenant " + i / 2, TIMED_OUT);
    }

    assertThat(queues.router().rules()).hasSize(1000);
  }
}
