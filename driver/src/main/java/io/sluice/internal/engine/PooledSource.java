package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.LocalPermit;
import io.sluice.internal.admission.QueueState;
import io.sluice.internal.config.PoolRelease;
import io.sluice.internal.config.Settings;
import io.sluice.internal.pool.PoolAdapter;
import io.sluice.internal.pool.PoolBrand;
import io.sluice.internal.routing.Router;
import io.sluice.internal.routing.SessionSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A pool below Sluice. Its connections are one more limit, charged from checkout to return. */
public final class PooledSource extends ConnectionSource {
  /** Finds the session of a pooled connection, where Sluice is below the pool too. */
  public interface SessionFinder {
    @Nullable Session in(Connection lent) throws SQLException;
  }

  /** How often to look for connections that the pool has taken back, while it is not full. */
  private static final long ROUTINE_SWEEP_NANOS = 10_000_000_000L;

  private static final long SPARE_WAIT_NANOS = 1_000_000_000;

  final PoolAdapter adapter;
  final SessionSettings sessionSettings;
  private final Limit limit;
  private final PoolLine line;
  private final Demand oneConnection;
  private final @Nullable SessionFinder inner;

  /** The callers that found the limit full, and wait in the pool itself. */
  private final AtomicInteger waitingInPool = new AtomicInteger();

  private volatile long reportedSize = Limit.NONE;
  private volatile long timeoutNanos = Limit.NONE;
  private volatile boolean lendsInterchangeably;

  /** Why the pool's latest borrower failed; null if it got a connection. */
  private volatile @Nullable SQLException lastFailure;

  private volatile long nextSpare = System.nanoTime();
  private volatile boolean closed;

  private long lastSweep = System.nanoTime();

  private PooledSource(
      Database database,
      PoolAdapter adapter,
      SessionSettings sessionSettings,
      @Nullable SessionFinder inner) {
    super(
        database,
        new Limit("pooled connections", Limit.Reach.PHYSICAL, Limit.NONE),
        new SessionRegistry());
    this.adapter = adapter;
    this.sessionSettings = sessionSettings;
    this.inner = inner;
    this.limit = requireNonNull(poolLimit);
    this.oneConnection = Demand.of(QueueState.ofCheckouts(), 0).plus(limit, 1);
    this.line = new PoolLine(this, limit);
  }

  /** All who wrap one pool share its limit. */
  public static PooledSource of(
      Database database,
      DataSource dataSource,
      SessionSettings sessionSettings,
      @Nullable SessionFinder inner) {
    PoolAdapter adapter = PoolBrand.adapterFor(dataSource);
    PooledSource pool =
        database.pooledSources.computeIfAbsent(
            dataSource, same -> new PooledSource(database, adapter, sessionSettings, inner));
    database.engine.activate(pool);
    return pool;
  }

  /** Borrows a connection on the caller's thread, in the caller's turn. */
  public Session checkOut() throws SQLException {
    return open(line.checkOut());
  }

  /** Takes over a connection that was borrowed before this source was known. */
  public Session adopt(Connection lent) throws SQLException {
    return open(counted(lent, engine.scheduler.count(oneConnection)));
  }

  private Session open(BorrowedConnection borrowed) {
    Session session = new Session(this, borrowed, sessionSettings, null);
    session.registerNew();
    session.takeThread();
    return session;
  }

  /** See {@link ConnectionHolder#attach(LocalPermit, long)}. */
  BorrowedConnection borrowAgain(@Nullable LocalPermit place, long waited) throws SQLException {
    return place == null ? line.borrowAgain() : borrow(place, waited);
  }

  /**
   * Borrows the connection that a place stands for, and releases the place on a failure.
   *
   * @param waited the nanoseconds of the pool's timeout that are used up
   */
  BorrowedConnection borrow(LocalPermit place, long waited) throws SQLException {
    Connection lent;
    try {
      lent = askPool(waited);
    } catch (Throwable e) {
      engine.scheduler.release(place);
      throw e;
    }
    return counted(lent, place);
  }

  /** Leaves any wait to the pool, and counts the connection once it has come. */
  BorrowedConnection borrowOutOfTurn() throws SQLException {
    boolean waits = limit.used() >= limit.configuredCapacity();
    try {
      if (waits) {
        waitingInPool.incrementAndGet();
        limitHeldConnections();
      }
      return counted(askPool(0), engine.scheduler.count(oneConnection));
    } finally {
      if (waits) {
        waitingInPool.decrementAndGet();
      }
    }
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

  private BorrowedConnection counted(Connection lent, LocalPermit place) throws SQLException {
    BorrowedConnection borrowed = new BorrowedConnection(lent, engine.scheduler, place);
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
    Settings settings = engine.router().settings();
    boolean vouchedFor =
        settings.poolRelease() == PoolRelease.TRUSTED || settings.poolSize() != Settings.NONE;
    return (adapter.isWrapped() && !vouchedFor) || adapter.mayLendAgain();
  }

  /** For a caller that has waited in Sluice for all of the pool's timeout. */
  SQLException timedOut(String queue, long waited) {
    SQLException failure = lastFailure;
    return Errors.poolTimeout(
        queue, limit, line.pending(), waited, failure == null ? null : failure.getCause());
  }

  long timeoutNanos() {
    return timeoutNanos;
  }

  @Override
  int pending() {
    return line.pending();
  }

  void countDetached(int change) {
    engine.scheduler.countDetached(limit, change);
  }

  boolean owesKeptConnection() {
    return limit.owesKept();
  }

  @Override
  boolean mayTakeBack() {
    Router router = engine.router();
    return router.limitsStatements()
        && allows(router.settings().poolRelease(), lendsInterchangeably);
  }

  @Override
  boolean takesBack(Connection lent) {
    return allows(engine.router().settings().poolRelease(), adapter.lendsInterchangeably())
        && !adapter.isEnlisted(lent)
        && !isOver();
  }

  private static boolean allows(PoolRelease release, boolean lendsInterchangeably) {
    return release == PoolRelease.TRUSTED
        || (release == PoolRelease.TRANSACTION && lendsInterchangeably);
  }

  @Override
  @Nullable SpareConnection tryAcquireSpare() throws SQLException {
    LocalPermit place =
        limit.configuredCapacity() == Limit.NONE
                || waitingInPool.get() > 0
                || System.nanoTime() - nextSpare < 0
            ? null
            : engine.scheduler.tryAdmit(oneConnection);
    try {
      // The pool may have to connect, and would try for all of its timeout with an old password.
      return place == null ? null : borrow(place, Math.max(0, timeoutNanos - SPARE_WAIT_NANOS));
    } catch (SQLException e) {
      nextSpare = System.nanoTime() + SPARE_RETRY_NANOS;
      throw e;
    }
  }

  /** Called once the pool has been closed, which not every pool can say of itself. */
  public void closed() {
    closed = true;
  }

  @Override
  void limitHeldConnections() {
    if (crowd.size() > limit.configuredCapacity() / 2
        && (limit.used() + waitingInPool.get() > limit.configuredCapacity()
            || engine.scheduler.isAnyoneBlockedOnlyOn(limit))) {
      crowd.evictOneIfOverHalfOf(limit.configuredCapacity());
    }
  }

  @Override
  void resize() {
    long set = engine.router().settings().poolSize();
    long size = set == Settings.NONE ? reportedSize : set;
    if (size != limit.configuredCapacity()) {
      engine.scheduler.resize(limit, size);
    }
  }

  @Override
  void refresh() {
    reportedSize = adapter.size(); // A pool can be resized while it runs.
    timeoutNanos = TimeUnit.MILLISECONDS.toNanos(adapter.timeoutMillis()); // NONE stays NONE.
    lendsInterchangeably = adapter.lendsInterchangeably();
    resize();
  }

  /** It may block: c3p0's {@code isClosed} waits for a commit, and DBCP2's may connect. */
  @Override
  void findLostConnections(long now) {
    boolean urgent = limit.used() >= limit.configuredCapacity() || line.pending() > 0 || isOver();
    if (urgent || now - lastSweep >= ROUTINE_SWEEP_NANOS) {
      lastSweep = now;
      for (Session session : sessions) {
        session.holder.writeOffIfLost(adapter);
      }
    }
  }

  @Override
  long tick(long now) {
    limitHeldConnections();
    return super.tick(now);
  }

  @Override
  boolean isOver() {
    return closed || adapter.isClosed();
  }

  @Override
  boolean staysActive() {
    return adapter.isOpen();
  }
}
