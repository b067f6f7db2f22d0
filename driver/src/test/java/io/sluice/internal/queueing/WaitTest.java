package io.sluice.internal.queueing;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.api.Refusal;
import io.sluice.api.Refusal.Reason;
import io.sluice.api.Workload;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.admission.QueueState;
import io.sluice.internal.autopilot.Run;
import io.sluice.internal.dialect.Blocking;
import io.sluice.internal.routing.QueueLimits;
import io.sluice.internal.routing.Route;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.Lexicon;
import io.sluice.internal.sql.SqlCache;
import io.sluice.internal.sql.Values;
import io.sluice.testing.FakeClock;
import io.sluice.testing.Queues;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One thread and a fake clock. The queue has one slot, which another statement holds. */
class WaitTest {
  private static final String QUERY = "select a from t";

  private final FakeClock clock = new FakeClock();
  private final SqlCache<ShapeStats> shapes =
      new SqlCache<>(Lexicon.POSTGRESQL, shape -> new ShapeStats(shape, Lexicon.POSTGRESQL));
  private final Pool pool = new Pool();
  private final Statement statement = new Statement();
  private QueueSet queues;
  private Planner planner;
  private Permit holder;

  private static final class Pool implements WaitingConnections, PoolView {
    final Limit limit = new Limit("pool", Limit.Reach.PHYSICAL, 1);
    final ConnectionHoldingWaiters holding = new ConnectionHoldingWaiters();
    long timeout = Limit.NONE;
    boolean suspended;
    final Limit slowQueues = new Limit("pool_reserve", Limit.Reach.POOL, 1);
    boolean isBelow = true;
    boolean hasWaiters;
    int served;
    boolean slowQueuesIdle;
    boolean holderInLine;

    @Override
    public Limit slowQueues() {
      return slowQueues;
    }

    @Override
    public boolean knowsWhenConnectionsAreFree() {
      return true;
    }

    @Override
    public boolean hasWaiters() {
      return hasWaiters;
    }

    @Override
    public int waitersServed() {
      return served;
    }

    @Override
    public boolean areHoldersIdle(Limit full, AdmissionPlan waiter, long nanos) {
      return slowQueuesIdle;
    }

    @Override
    public boolean isHolderKeptInLine(Limit full, AdmissionPlan waiter, long nanos) {
      return holderInLine;
    }

    @Override
    public Limit limit() {
      return limit;
    }

    @Override
    public long timeoutNanos() {
      return timeout;
    }

    @Override
    public boolean isClosed() {
      return false;
    }

    @Override
    public boolean isSuspended() {
      return suspended;
    }

    @Override
    public SQLException timedOut(String queue, Limit waitedFor, long waited) {
      return new SQLException("the pool timed out");
    }

    @Override
    public PoolView pool() {
      return isBelow ? this : null;
    }

    @Override
    public ConnectionHoldingWaiters holdingWaiters() {
      return holding;
    }
  }

  private static final class Statement implements Wait.Caller, Planner.Subject {
    @Override
    public List<Object> values() {
      return List.of();
    }

    @Override
    public boolean isPinned() {
      return false;
    }

    @Override
    public boolean holdsLocks() {
      return false;
    }

    @Override
    public Run checkout() {
      return null;
    }

    boolean pinned = true;
    boolean hasConnection = true;
    String abandoned;
    int timeoutSeconds;
    boolean holdsLocks;
    boolean isTask;
    boolean submitterHolds;
    Blocking answer = Blocking.NO;
    boolean inSlowQueue;
    Set<QueueLimits> admittedIn = Set.of();

    @Override
    public boolean isInSlowQueue() {
      return inSlowQueue;
    }

    @Override
    public void giveBackConnection() {
      hasConnection = pinned;
    }

    @Override
    public boolean hasConnection() {
      return hasConnection;
    }

    @Override
    public boolean isDetached() {
      return !hasConnection;
    }

    @Override
    public void onQueued(Wait wait) {}

    @Override
    public String cancelReason() {
      return abandoned;
    }

    @Override
    public HeldResources heldResources() {
      return new HeldResources(
          List.of(),
          holdsLocks,
          holdsLocks,
          holdsLocks,
          false,
          isTask ? () -> submitterHolds : null,
          admittedIn,
          () -> answer);
    }

    @Override
    public double cost(Route route) {
      return Double.NaN;
    }

    @Override
    public void warn(String message) {}
  }

  private void open(String... more) throws SQLException {
    queues =
        Queues.on(
            clock,
            Stream.concat(Stream.of("queue.pg_default.active_statements=1"), Stream.of(more))
                .toArray(String[]::new));
    planner = new Planner(queues, Queues.workers(queues), pool.limit, query -> null, () -> false);
    holder = queues.admission().tryAcquire(planner.plan(request(QUERY), statement));
  }

  private AdmissionRequest request(String sql) {
    SessionSettings session =
        new SessionSettings("app", null, null, Values.UNSET, Values.UNSET, Values.UNSET);
    return new AdmissionRequest(shapes.plain(sql), false, Workload.current(), session, false);
  }

  private Permit await(String sql) throws SQLException {
    AdmissionRequest request = request(sql);
    return new Wait(
            queues,
            planner.replanner(request),
            pool,
            request,
            planner.plan(request, statement),
            statement.timeoutSeconds)
        .await(statement);
  }

  private void assertRefusedAfter(Duration time, Reason reason) {
    assertThat(catchThrowable(() -> await(QUERY)))
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.reason()).isEqualTo(reason));
    assertThat(clock.elapsed()).isEqualTo(time);
    assertLeftNothing();
  }

  private void assertLeftNothing() {
    holder.release();
    assertThat(queues.router().queue("pg_default").limits().all())
        .allMatch(limit -> limit.used() == 0);
    assertThat(pool.holding.connections()).isZero();
  }

  private void fillPool() {
    queues
        .scheduler()
        .count(Demand.of(new QueueState(QueueState.Purpose.CHECKOUTS), 0).plus(pool.limit, 1));
  }

  @Test
  void itStartsAtTheMomentOfTheRelease() throws Exception {
    open();
    pool.isBelow = false;
    clock.after(ofSeconds(7), holder::release);
    assertThat(await(QUERY).limits()).extracting(Limit::name).containsExactly("active_statements");
    assertThat(clock.elapsed()).isEqualTo(ofSeconds(7));
    assertThat(clock.parks()).isEqualTo(1);
  }

  @Test
  void queueTimeoutEndsIt() throws Exception {
    open("queue.pg_default.queue_timeout=30s");
    assertRefusedAfter(ofSeconds(30), Reason.QUEUE_TIMEOUT);
  }

  @Test
  void soDoesAShorterQueryTimeout() throws Exception {
    open();
    statement.timeoutSeconds = 3;
    assertRefusedAfter(ofSeconds(3), Reason.STATEMENT_TIMEOUT);
  }

  @Test
  void aFullQueueRefusesBeforeTheConnectionIsGivenBack() throws Exception {
    open("queue.pg_default.max_queued=0");
    statement.pinned = false;
    assertRefusedAfter(Duration.ZERO, Reason.FULL);
    assertThat(statement.hasConnection).isTrue();
  }

  @Test
  void aCancelThatComesWithTheGrantWinsAndFreesTheSlot() throws Exception {
    open();
    clock.after(
        ofSeconds(1),
        () -> {
          holder.release();
          statement.abandoned = "cancelled";
        });
    assertRefusedAfter(ofSeconds(1), Reason.CANCELLED);
  }

  @Test
  void aWaiterThatHoldsTooMuchOfThePoolIsRefused() throws Exception {
    open();
    clock.after(ofSeconds(1), () -> pool.holding.refuseOneIfOverHalfOf(1));
    assertRefusedAfter(ofSeconds(1), Reason.FULL);
  }

  @Test
  void aTransactionThatItsQueueHasAdmittedIsNotRefusedByMaxQueued() throws Exception {
    open("queue.pg_default.max_queued=0");
    statement.admittedIn = Set.of(queues.router().queue("pg_default").limits());
    clock.after(ofSeconds(7), holder::release);
    await(QUERY);
    assertThat(clock.elapsed()).isEqualTo(ofSeconds(7));
  }

  @Test
  void aPinnedWaiterStartsOnceOthersHaveWaitedForThePoolForDeadlockTimeoutWithNoneServed()
      throws Exception {
    open();
    clock.after(ofSeconds(10), () -> pool.hasWaiters = true);
    for (int tenths = 105; tenths <= 200; tenths += 5) {
      clock.after(Duration.ofMillis(100L * tenths), () -> pool.served++);
    }
    await(QUERY);
    assertThat(clock.elapsed()).isEqualTo(ofSeconds(21));
    assertThat(queues.router().queue("pg_default").limits().statements.used()).isEqualTo(2);
  }

  @Test
  void aDetachedWaiterPassesTheReserveOnlyOnceItsHoldersAreIdle() throws Exception {
    open();
    statement.pinned = false;
    statement.inSlowQueue = true;
    queues
        .scheduler()
        .count(
            Demand.of(new QueueState(QueueState.Purpose.CONNECTIONS), 0).plus(pool.slowQueues, 1));
    clock.after(ofSeconds(1), holder::release);
    clock.after(ofSeconds(60), () -> pool.slowQueuesIdle = true);
    await(QUERY);
    assertThat(clock.elapsed()).isEqualTo(ofSeconds(60));
    assertThat(pool.slowQueues.used()).isEqualTo(2);
  }

  @Test
  void aDetachedWaiterPassesAPlaceWhoseHolderWaitsForTheKeptConnection() throws Exception {
    open();
    statement.pinned = false;
    statement.inSlowQueue = true;
    queues
        .scheduler()
        .count(
            Demand.of(new QueueState(QueueState.Purpose.CONNECTIONS), 0).plus(pool.slowQueues, 1));
    holder.release();
    pool.holderInLine = true;
    statement.hasConnection = false;
    await(QUERY);
    assertThat(clock.elapsed()).isEqualTo(ofSeconds(1));
    assertThat(pool.slowQueues.used()).isEqualTo(2);
  }

  @Test
  void aReloadThatRejectsItEndsIt() throws Exception {
    open();
    clock.after(
        ofSeconds(1),
        () ->
            queues.apply(
                Queues.settings(
                    "queue.pg_default.active_statements=1",
                    "rule.r.kind=select",
                    "rule.r.reject=no")));
    assertRefusedAfter(ofSeconds(1), Reason.RULE);
  }

  @Test
  void aSwitchToObserveModeStartsItAndCountsIt() throws Exception {
    open();
    clock.after(
        ofSeconds(1),
        () ->
            queues.apply(Queues.settings("queue.pg_default.active_statements=1", "mode=observe")));
    assertThat(await(QUERY)).isInstanceOf(DryRun.class);
    assertThat(queues.router().queue("pg_default").limits().statements.used()).isEqualTo(2);
  }

  @Test
  void withoutItsConnectionItIsGrantedASlotAndAConnectionTogether() throws Exception {
    open();
    statement.pinned = false;
    clock.after(ofSeconds(1), holder::release);
    Permit permit = await(QUERY);
    assertThat(permit.splitOff(pool.limit).limits()).containsExactly(pool.limit);
    assertThat(permit.limits()).extracting(Limit::name).containsExactly("active_statements");
  }

  @Test
  void thePoolsTimeoutRunsOnlyWhileAConnectionIsAllThatItNeedsAndThePoolIsNotSuspended()
      throws Exception {
    open();
    fillPool();
    pool.timeout = ofSeconds(16).toNanos();
    statement.pinned = false;
    clock.after(ofSeconds(60), holder::release);
    clock.after(ofSeconds(65), () -> pool.suspended = true);
    clock.after(ofSeconds(95), () -> pool.suspended = false);
    assertThatThrownBy(() -> await(QUERY)).hasMessage("the pool timed out");
    assertThat(clock.elapsed()).isBetween(ofSeconds(105), ofSeconds(107));
    assertLeftNothing();
  }

  @Test
  void aWaitForThePoolDoesNotCountAgainstTheQueryTimeout() throws Exception {
    open("queue.pg_default.queue_timeout=60s");
    fillPool();
    statement.pinned = false;
    statement.timeoutSeconds = 5;
    clock.after(ofSeconds(1), holder::release);
    assertRefusedAfter(ofSeconds(60), Reason.QUEUE_TIMEOUT);
  }

  /** DBCP2's {@code maxWait} may be 0. */
  @Test
  void itSleepsAboveAPoolThatNeverLetsABorrowerWait() throws Exception {
    open("queue.pg_default.queue_timeout=2s");
    pool.timeout = 0;
    statement.pinned = false;
    assertRefusedAfter(ofSeconds(2), Reason.QUEUE_TIMEOUT);
    assertThat(clock.parks()).isLessThan(150);
  }

  @ParameterizedTest
  @CsvSource({
    "YES, select a from t, 10",
    "UNKNOWN, update t set a = 1, 31",
    "UNKNOWN, select a from t, 1000",
    "NO, select a from t, 4000"
  })
  void aLockHolderPassesAStalledLimitWhenTheTableSays(Blocking answer, String sql, long millis)
      throws Exception {
    open();
    statement.holdsLocks = true;
    statement.answer = answer;
    await(sql);
    assertThat(clock.elapsed().toMillis()).isEqualTo(millis);
  }

  @Test
  void eachThatPassedAndStillRunsDoublesTheStallThatTheNextNeeds() throws Exception {
    open();
    statement.holdsLocks = true;
    statement.answer = Blocking.UNKNOWN;
    List<Long> starts = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      await(QUERY);
      starts.add(clock.elapsed().toSeconds());
    }
    assertThat(starts).containsExactly(1L, 3L, 7L, 15L);
  }

  @ParameterizedTest
  @CsvSource({"1, 31", "200, 1000"})
  void aTaskOfASlotsHolderPassesSoonerIfItsShapeIsBrief(long runMillis, long millis)
      throws Exception {
    open();
    request(QUERY).runs().latencies().record(ofMillis(runMillis).toNanos());
    statement.isTask = true;
    statement.submitterHolds = true;
    await(QUERY);
    assertThat(clock.elapsed().toMillis()).isEqualTo(millis);
  }

  @Test
  void aTaskPassesOnceItsSubmitterHasComeToHoldALock() throws Exception {
    open();
    statement.isTask = true;
    clock.after(ofSeconds(10), () -> statement.submitterHolds = true);
    await(QUERY);
    assertThat(clock.elapsed()).isEqualTo(ofSeconds(10));
  }
}
