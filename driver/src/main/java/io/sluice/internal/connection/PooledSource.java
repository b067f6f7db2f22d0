package io.sluice.internal.connection;

import io.sluice.api.Workload;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.admission.QueueState;
import io.sluice.internal.config.PoolRelease;
import io.sluice.internal.config.Settings;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.monitor.Activity;
import io.sluice.internal.monitor.HeldConnection;
import io.sluice.internal.pool.Jta;
import io.sluice.internal.pool.PoolAdapter;
import io.sluice.internal.queueing.AdmissionPlan;
import io.sluice.internal.queueing.ConnectionHoldingWaiters;
import io.sluice.internal.queueing.PoolView;
import io.sluice.internal.queueing.QueueSet;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.runtime.Log;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pool below Sluice. Its connections are one more limit, charged from checkout to return. */
public final class PooledSource implements ConnectionSource, PoolView {
  /** Finds the Sluice inside a pooled connection, where the pool has a {@code jdbc:sluice:} URL. */
  public interface InnerFinder {
    BorrowedConnection.@Nullable InnerSluice in(Connection lent) throws SQLException;
  }

  /** How often to look for connections that the pool has taken back, while it is not full. */
  private static final long ROUTINE_SWEEP_NANOS = 10_000_000_000L;

  private static final long SPARE_WAIT_NANOS = 1_000_000_000;

  private final QueueSet queues;
  private final PoolAdapter adapter;
  private final @Nullable InnerFinder inner;
  private final Limit limit = new Limit("pooled connections", Limit.Reach.PHYSICAL, Limit.NONE);
  private final Limit slowQueues = new Limit("pool_reserve", Limit.Reach.POOL, Limit.NONE);
  private final Demand oneConnection =
      Demand.of(new QueueState(QueueState.Purpose.CHECKOUTS), 0).plus(limit, 1);
  private final ConnectionHoldingWaiters holdingWaiters = new ConnectionHoldingWaiters();
  private final SessionChanges sessionChanges = new SessionChanges();
  private final EnlistedCheckouts enlisted;
  private final Supplier<List<HeldConnection>> open;
  private final Log.RateLimit timeoutLog = new Log.RateLimit();
  private final PoolLine line;
  private final SessionSettings session;

  /** The callers that found the limit full, and wait in the pool itself. */
  private final AtomicInteger waitingInPool = new AtomicInteger();

  private final AtomicInteger waitersServed = new AtomicInteger();

  // What the pool last said of itself. Its getters may block, so only refresh calls them.
  private volatile long reportedSize = Limit.NONE;
  private volatile long timeoutNanos = Limit.NONE;
  private volatile boolean lendsInterchangeably;

  /** Why the pool's latest borrower failed; null if it got a connection. */
  private volatile @Nullable SQLException lastFailure;

  private volatile boolean closed;
  private volatile long lastSweep;
  private volatile long nextSpare;

  /**
   * Makes one whose size is not yet known.
   *
   * @param session what each of the pool's connections says about its statements at first
   * @param open the connections that the application has not closed
   */
  public PooledSource(
      QueueSet queues,
      PoolAdapter adapter,
      SessionSettings session,
      @Nullable InnerFinder inner,
      Supplier<List<HeldConnection>> open) {
    this.queues = queues;
    this.open = open;
    this.enlisted = new EnlistedCheckouts(adapter);
    this.adapter = adapter;
    this.inner = inner;
    this.line = new PoolLine(this, queues, session);
    this.session = session;
    this.lastSweep = queues.clock().nanoTime();
    this.nextSpare = lastSweep;
  }

  public SessionSettings sessionSettings() {
    return session;
  }

  BorrowedConnection checkOut(Checkout checkout, Workload workload, BooleanSupplier dependsOnPool)
      throws SQLException {
    return line.checkOut(checkout, workload, dependsOnPool);
  }

  /** Counts a connection that the pool has lent with no permit. */
  BorrowedConnection adopt(Connection lent) throws SQLException {
    return counted(lent, queues.scheduler().count(oneConnection));
  }

  /** See {@link ConnectionHolder#attach(Permit, long)}. */
  BorrowedConnection borrowAgain(@Nullable Permit permit, long waited) throws SQLException {
    waiterServed();
    return permit == null ? line.borrowAgain() : borrow(permit, waited);
  }

  /**
   * Borrows the connection that a permit stands for, and releases the permit on a failure.
   *
   * @param waited the nanoseconds of the pool's timeout that are used up
   */
  BorrowedConnection borrow(Permit permit, long waited) throws SQLException {
    Connection lent;
    try {
      lent = askPool(waited);
    } catch (Throwable e) {
      permit.release();
      throw e;
    }
    return counted(lent, permit);
  }

  /** Leaves any wait to the pool, and counts the connection once it has come. */
  BorrowedConnection borrowOutOfTurn(long waited) throws SQLException {
    if (!isFull()) {
      return adopt(askPool(waited));
    }
    waitingInPool.incrementAndGet();
    try {
      BorrowedConnection borrowed = adopt(askPool(waited));
      waiterServed();
      return borrowed;
    } catch (SQLException e) {
      // The exception is the pool's own, and stays as it is.
      if (isFull() && timeoutLog.allows()) {
        Log.get()
            .warn(
                "A caller got no connection from a full pool{}", HeldConnection.topHolders(held()));
      }
      throw e;
    } finally {
      waitingInPool.decrementAndGet();
    }
  }

  /**
   * What must count as used up of the pool's timeout, for the pool to take no less than this, and
   * little more.
   */
  long usedWithOnly(long timeLeft) {
    return timeLeft >= timeoutNanos
        ? 0
        : Math.max(0, timeoutNanos - Math.max(0, timeLeft) - 1_000_000);
  }

  private Connection askPool(long waited) throws SQLException {
    try {
      Connection lent =
          waited == 0 || timeoutNanos == Limit.NONE
              ? adapter.borrow()
              : adapter.borrowWithin(
                  Math.max(1, TimeUnit.NANOSECONDS.toMillis(timeoutNanos - waited)));
      if (lastFailure != null) {
        lastFailure = null;
      }
      return lent;
    } catch (SQLException e) {
      lastFailure = e;
      throw e;
    }
  }

  private BorrowedConnection counted(Connection lent, Permit permit) throws SQLException {
    BorrowedConnection borrowed = new BorrowedConnection(lent, permit);
    try {
      if (inner != null) {
        borrowed.takeOverFrom(inner.in(lent));
      }
      return borrowed;
    } catch (Throwable e) {
      try (borrowed) {
        throw e;
      }
    }
  }

  /** Whether this caller might need no free connection, which only the pool can tell. */
  boolean mayLendToCallerWhenFull() {
    Settings settings = queues.router().settings();
    boolean vouchedFor =
        settings.poolRelease() == PoolRelease.TRUSTED || settings.poolSize() != Settings.NONE;
    return (adapter.isWrapped() && !vouchedFor) || adapter.mayLendAgain();
  }

  boolean mayTakeBack() {
    return queues.router().limitsStatements() && allowsRelease(lendsInterchangeably);
  }

  /** Whether this connection can go back now, for any other to take its place later. */
  boolean takesBack(Connection lent) {
    return allowsRelease(adapter.lendsInterchangeably())
        && adapter.enlistment(lent) == null
        && !isClosed();
  }

  private boolean allowsRelease(boolean interchangeable) {
    PoolRelease release = queues.router().settings().poolRelease();
    return release == PoolRelease.TRUSTED
        || (release == PoolRelease.TRANSACTION && interchangeable);
  }

  /** The connection that is kept comes out of the slow queues' part, and not out of the reserve. */
  void countDetached(int change) {
    queues.scheduler().countDetached(slowQueues, change);
    queues.scheduler().countDetached(limit, change);
  }

  PoolAdapter adapter() {
    return adapter;
  }

  SessionChanges sessionChanges() {
    return sessionChanges;
  }

  EnlistedCheckouts enlisted() {
    return enlisted;
  }

  int waitingInPool() {
    return waitingInPool.get();
  }

  void waiterServed() {
    waitersServed.incrementAndGet();
  }

  boolean isFull() {
    return limit.used() >= limit.configuredCapacity();
  }

  /** Called once the pool has been closed, which not every pool can say of itself. */
  public void closed() {
    closed = true;
  }

  @Override
  public Limit limit() {
    return limit;
  }

  @Override
  public Limit slowQueues() {
    return slowQueues;
  }

  @Override
  public boolean knowsWhenConnectionsAreFree() {
    return enlisted.jta() != Jta.UNOBSERVABLE;
  }

  @Override
  public boolean hasWaiters() {
    return waitingInPool.get() > 0 || queues.scheduler().isAnyoneBlockedOnlyOn(limit);
  }

  @Override
  public int waitersServed() {
    return waitersServed.get();
  }

  @Override
  public boolean areHoldersIdle(Limit full, AdmissionPlan waiter, long nanos) {
    List<HeldConnection> holders = held().stream().filter(countsIn(full, waiter)).toList();
    // A queue's other places may be in use through another pool, or in another JVM.
    return (full == slowQueues || holders.size() >= full.configuredCapacity())
        && holders.stream().allMatch(one -> one.idle() >= nanos);
  }

  @Override
  public boolean isHolderKeptInLine(Limit full, AdmissionPlan waiter, long nanos) {
    Predicate<HeldConnection> counts = countsIn(full, waiter);
    return !isFull()
        && line.withPlaces().anyMatch(one -> one.idle() >= nanos && counts.test(one))
        && held().stream().filter(counts).count() < full.configuredCapacity();
  }

  private Predicate<HeldConnection> countsIn(Limit full, AdmissionPlan waiter) {
    if (full == slowQueues) {
      Settings settings = queues.router().settings();
      return one -> settings.isSlow(one.queue().settings(), limit.configuredCapacity());
    }
    boolean ofTenant = full.name().startsWith("tenant"); // A cluster's is a copy.
    return one ->
        one.queue().countsIn(full.queue())
            && (!ofTenant || Objects.equals(one.workload().tenant(), waiter.demand().tenant()));
  }

  /** The connections that the application holds, or that its JTA transactions do. */
  public List<HeldConnection> held() {
    return Stream.concat(open.get().stream(), enlisted.held(queues.clock().nanoTime()).stream())
        .toList();
  }

  @Override
  public long timeoutNanos() {
    return timeoutNanos;
  }

  @Override
  public boolean isSuspended() {
    return adapter.isSuspended();
  }

  @Override
  public SQLException timedOut(String queue, Limit waitedFor, long waited) {
    SQLException failure = lastFailure;
    return Errors.poolTimeout(
        queue,
        waitedFor,
        line.pending(),
        waited,
        HeldConnection.topHolders(held()),
        failure == null ? null : failure.getCause());
  }

  @Override
  public PoolView pool() {
    return this;
  }

  @Override
  public ConnectionHoldingWaiters holdingWaiters() {
    return holdingWaiters;
  }

  @Override
  public @Nullable SpareConnection tryAcquireSpare() throws SQLException {
    boolean mayWait =
        limit.configuredCapacity() == Limit.NONE
            || waitingInPool.get() > 0
            || queues.clock().nanoTime() - nextSpare < 0;
    Permit permit = mayWait ? null : queues.scheduler().tryAdmit(oneConnection);
    try {
      // The pool may have to connect, and would try for all of its timeout with an old password.
      return permit == null ? null : borrow(permit, usedWithOnly(SPARE_WAIT_NANOS));
    } catch (SQLException e) {
      nextSpare = queues.clock().nanoTime() + SPARE_RETRY_NANOS;
      throw e;
    }
  }

  @Override
  public SpareConnection awaitSpare() throws SQLException {
    return line.borrowAgain();
  }

  @Override
  public void resize() {
    Settings settings = queues.router().settings();
    long size = settings.poolSize() == Settings.NONE ? reportedSize : settings.poolSize();
    queues.scheduler().resize(slowQueues, settings.connectionsForSlowQueues(size));
    queues.scheduler().resize(limit, size);
  }

  @Override
  public void refresh(long now) {
    reportedSize = adapter.size();
    timeoutNanos = TimeUnit.MILLISECONDS.toNanos(adapter.timeoutMillis()); // NONE stays NONE.
    lendsInterchangeably = adapter.lendsInterchangeably();
    resize();
  }

  @Override
  public boolean isSweepDue(long now) {
    boolean due =
        isFull() || line.pending() > 0 || isClosed() || now - lastSweep >= ROUTINE_SWEEP_NANOS;
    lastSweep = due ? now : lastSweep;
    return due;
  }

  @Override
  public int pendingCheckouts() {
    return line.pending();
  }

  @Override
  public Stream<Activity> poolWaiters() {
    return line.waiters();
  }

  @Override
  public boolean isClosed() {
    return closed || adapter.isClosed();
  }

  @Override
  public boolean staysActive() {
    return adapter.isOpen() || !enlisted.isEmpty();
  }
}
