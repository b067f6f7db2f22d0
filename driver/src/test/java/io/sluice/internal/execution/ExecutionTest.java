package io.sluice.internal.execution;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.api.Refusal;
import io.sluice.api.Refusal.Reason;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.admission.QueueState;
import io.sluice.internal.config.DialectName;
import io.sluice.internal.connection.ConnectionHolder;
import io.sluice.internal.connection.UrlSource;
import io.sluice.internal.dialect.Dialects;
import io.sluice.internal.execution.Execution.State;
import io.sluice.internal.latency.RecentLatencies;
import io.sluice.internal.queueing.QueueSet;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.sql.Values;
import io.sluice.testing.FakeClock;
import io.sluice.testing.Queues;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The states of an execution on H2. The test's thread plays the housekeeper, on a fake clock. */
class ExecutionTest {
  private static final String ROWS = "select x from system_range(1, 3)";

  private final FakeClock clock = new FakeClock();
  private QueueSet queues;
  private Connection real;
  private Session session;

  private final class Handle implements StatementHandle {
    final Statement statement = real.createStatement();
    final Execution execution = session.execution(session.shapes().plain(ROWS), this, false);

    Handle() throws SQLException {}

    Execution started() throws SQLException {
      execution.admit();
      execution.start(statement);
      return execution;
    }

    Execution streaming() throws SQLException {
      statement.execute("set lazy_query_execution true");
      assertThat(started().succeeded(statement.executeQuery(ROWS))).isTrue();
      return execution;
    }

    @Override
    public int timeoutSeconds() {
      return 0;
    }

    @Override
    public boolean wasClosed() {
      return false;
    }

    @Override
    public List<Part> parts(boolean batch) {
      return null;
    }

    @Override
    public List<Object> values(boolean batch) {
      return List.of();
    }

    @Override
    public void warn(String message) {}

    @Override
    public boolean isPinned() {
      return true;
    }

    @Override
    public void giveBackConnection() {}
  }

  private void open(String... more) throws SQLException {
    queues =
        Queues.on(
            clock,
            Stream.concat(Stream.of("queue.pg_default.active_statements=1"), Stream.of(more))
                .toArray(String[]::new));
    real = DriverManager.getConnection("jdbc:h2:mem:");
    DatabaseState database =
        new DatabaseState(Dialects.named(DialectName.H2), null, Queues.workers(queues));
    SessionContext context =
        new SessionContext(queues, database, new UrlSource(queues, database.dialect(), () -> 1));
    SessionSettings settings =
        new SessionSettings("app", null, null, Values.UNSET, Values.UNSET, Values.UNSET);
    session =
        new Session(
            context,
            new SessionRegistry<>(Session.class).new OfSource(context, () -> {}),
            new ConnectionHolder(real),
            settings);
  }

  private Limit slots() {
    return queues.router().queue("pg_default").limits().statements;
  }

  @AfterEach
  void closingTheSessionLeavesNothing() throws SQLException {
    session.close();
    assertThat(session.executions()).isEmpty();
    assertThat(slots().used()).isZero();
  }

  @Test
  void everyRunIsTimedAndHoldsItsSlotUntilItReturns() throws Exception {
    open();
    RecentLatencies latencies = session.shapes().plain(ROWS).stats().runs(false).latencies();
    for (int run = 0; run < 40; run++) {
      Execution execution = new Handle().started();
      assertThat(execution.state()).isEqualTo(State.RUNNING);
      assertThat(slots().used()).isEqualTo(1);
      clock.advance(ofMillis(run % 10 == 9 ? 5 : 0));
      assertThat(execution.succeeded(null)).isFalse();
      assertThat(execution.state()).isEqualTo(State.DONE);
      assertThat(latencies.isAlwaysUnderAMillisecond()).isEqualTo(run % 10 == 7 || run % 10 == 8);
    }
  }

  @Test
  void aWaiterThatIsCancelledNeverRuns() throws Exception {
    open();
    Permit other =
        queues
            .scheduler()
            .count(Demand.of(new QueueState(QueueState.Purpose.STATEMENTS), 0).plus(slots(), 1));
    Handle handle = new Handle();
    clock.after(
        ofSeconds(5),
        () -> {
          assertThat(handle.execution.state()).isEqualTo(State.QUEUED);
          assertThat(handle.execution.blockedOn()).isSameAs(slots());
          session.cancel(handle, handle.statement);
        });
    Throwable failure = catchThrowable(handle::started);
    assertThat((Throwable) handle.execution.failed(failure)).isNull();
    assertThat(failure)
        .isInstanceOfSatisfying(Refusal.class, refusal -> assertThat(refusal.started()).isFalse());
    assertThat(clock.elapsed()).isEqualTo(ofSeconds(5));
    other.release();
  }

  @Test
  void aCancelBetweenTheGrantAndTheStartKeepsItFromTheDriver() throws Exception {
    open();
    Handle handle = new Handle();
    handle.execution.admit();
    session.cancel(handle, handle.statement);
    Throwable failure = catchThrowable(() -> handle.execution.start(handle.statement));
    handle.execution.failed(failure);
    assertThat(failure)
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.reason()).isEqualTo(Reason.CANCELLED));
    assertThat(session.inTransaction()).isFalse();
  }

  @Test
  void statementTimeoutIsDueToTheNanosecondAndExplainsTheDriversError() throws Exception {
    open("queue.pg_default.statement_timeout=10s");
    Execution execution = new Handle().started();
    assertThat(new SessionWatch(session).tick(clock.advance(ofSeconds(10).minusNanos(1))))
        .isEqualTo(1);
    assertThat(execution.isCancelled()).isFalse();
    assertThat(new SessionWatch(session).tick(clock.advance(Duration.ofNanos(1))))
        .isEqualTo(ofMillis(100).toNanos());
    assertThat(new SessionWatch(session).tick(clock.advance(ofMillis(100))))
        .isEqualTo(ofMillis(200).toNanos());
    assertThat((Throwable) execution.failed(new SQLException("cancelled", "57014")))
        .isInstanceOf(SQLTimeoutException.class)
        .hasMessageContaining("ran 10000 ms");
  }

  @Test
  void anUnreadStreamGoesIdleAndIsCountedAgainWhenRead() throws Exception {
    open();
    Execution execution = new Handle().streaming();
    new SessionWatch(session).tick(clock.nanoTime());
    new SessionWatch(session).tick(clock.advance(ofSeconds(29)));
    assertThat(execution.state()).isEqualTo(State.STREAMING);
    new SessionWatch(session).tick(clock.advance(ofSeconds(1)));
    assertThat(execution.state()).isEqualTo(State.STREAM_IDLE);
    assertThat(slots().used()).isZero();
    assertThat(execution.next()).isTrue();
    assertThat(slots().used()).isEqualTo(1);
    assertThat(List.of(execution.next(), execution.next(), execution.next()))
        .containsExactly(true, true, false);
    assertThat(execution.state()).isEqualTo(State.DONE);
  }

  @Test
  void aStreamThatEndsTwiceIsObservedOnce() throws Exception {
    open("mode=observe");
    Execution execution = new Handle().streaming();
    execution.endStream();
    execution.failed(new SQLException());
    new Handle().streaming();
    new Handle().streaming();
    assertThat(
            queues
                .monitor()
                .statistics(queues.router(), List.of())
                .queues()
                .get(0)
                .observed()
                .peakRunning())
        .isEqualTo(2);
  }

  @Test
  void aStatementThatOutlastsTheThresholdChangesOverToALargeWorker() throws Exception {
    open("database.cpus=2", "large_query_threshold=5s");
    Execution execution = new Handle().started();
    assertThat(new SessionWatch(session).tick(clock.advance(ofSeconds(2))))
        .isEqualTo(ofSeconds(3).toNanos());
    assertThat(execution.limits()).extracting(Limit::name).contains("active workers");
    new SessionWatch(session).tick(clock.advance(ofSeconds(3)));
    assertThat(execution.limits())
        .extracting(Limit::name)
        .contains("large workers")
        .doesNotContain("active workers");
    execution.succeeded(null);
  }
}
