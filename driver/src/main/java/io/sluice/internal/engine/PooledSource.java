package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Group;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Ticket;
import io.sluice.internal.config.Settings;
import io.sluice.internal.routing.Requester;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A pool below Sluice. Its connections are one more limit, so a waiter holds none of them. */
public final class PooledSource extends ConnectionSource {
  /** How often to look for connections that the pool has taken back, when that matters and not. */
  private static final long URGENT_SWEEP_NANOS = 250_000_000;

  private static final long ROUTINE_SWEEP_NANOS = 10_000_000_000L;

  final Requester requester;
  final boolean autoCommit;

  private final DataSource dataSource;
  private final PoolGauge gauge;
  private final Limit limit;
  private final Demand oneConnection;
  private final @Nullable SqlFunction<Connection, Session> inner;
  private final AtomicInteger uncounted = new AtomicInteger();
  private volatile long timeoutNanos = Limit.NONE;
  private volatile boolean closed;
  private volatile boolean sweeping;
  private long lastSweep = System.nanoTime();

  private PooledSource(
      Database database,
      DataSource dataSource,
      Requester requester,
      boolean autoCommit,
      @Nullable SqlFunction<Connection, Session> inner) {
    super(database, new Limit("pooled connections", Limit.Reach.PHYSICAL, Limit.NONE), new Seats());
    this.dataSource = dataSource;
    this.gauge = new PoolGauge(dataSource);
    this.limit = requireNonNull(poolLimit);
    this.oneConnection = Demand.of(new Group(), 0).plus(limit, 1);
    this.requester = requester;
    this.autoCommit = autoCommit;
    this.inner = inner;
  }

  /**
   * All who wrap one pool share its limit.
   *
   * @param inner finds the session of a pooled connection, if the pool's URL is Sluice's too
   */
  public static PooledSource of(
      Database database,
      DataSource dataSource,
      Requester requester,
      boolean autoCommit,
      @Nullable SqlFunction<Connection, Session> inner) {
    for (ConnectionSource source : database.engine.connectionSources) {
      if (source instanceof PooledSource known && known.dataSource == dataSource) {
        return known;
      }
    }
    PooledSource pool = new PooledSource(database, dataSource, requester, autoCommit, inner);
    database.engine.activate(pool);
    return pool;
  }

  /** Called once the pool has been closed, which not every pool can say of itself. */
  public void closed() {
    closed = true;
    Timer.wake();
  }

  long timeoutNanos() {
    return timeoutNanos;
  }

  boolean isSized() {
    return limit.capacity() != Limit.NONE;
  }

  /** A place, if one is sure to be free now. */
  @Nullable Ticket freePlace() {
    return limit.capacity() == Limit.NONE || uncounted.get() > 0
        ? null
        : engine.scheduler.tryAdmit(oneConnection);
  }

  /**
   * Borrows the connection that a ticket stands for. The loan releases it, also on a failure.
   *
   * <p>What is never queued, or only observed, has no ticket. If the pool is empty it waits there,
   * and is counted once it has its connection. Counted sooner, enough of them would keep the limit
   * full for good, and starve the queued statements.
   */
  BorrowedConnection lend(@Nullable Ticket ticket) throws SQLException {
    Ticket place = ticket != null ? ticket : engine.scheduler.tryAdmit(oneConnection);
    if (place != null) {
      return borrow(place);
    }
    uncounted.incrementAndGet();
    try {
      relieveCrowd();
      BorrowedConnection loan = borrow(null);
      loan.countAs(engine.scheduler.force(oneConnection));
      return loan;
    } finally {
      uncounted.decrementAndGet();
    }
  }

  private BorrowedConnection borrow(@Nullable Ticket ticket) throws SQLException {
    BorrowedConnection loan = new BorrowedConnection(engine.scheduler, ticket);
    try {
      loan.borrow(dataSource, inner);
      return loan;
    } catch (Throwable e) {
      loan.closeAfter(e);
      throw e;
    }
  }

  @Override
  void relieveCrowd() {
    if (crowd.size() > limit.capacity() / 2
        && (limit.used() + uncounted.get() > limit.capacity()
            || engine.scheduler.anyoneLacksOnly(limit))) {
      crowd.evictOneIfOverHalfOf(limit.capacity());
    }
  }

  @Override
  void resize() {
    long set = engine.router().settings().poolSize();
    long size = set == Settings.NONE ? gauge.size() : set;
    if (size != limit.capacity()) {
      engine.scheduler.resize(limit, size);
    }
    timeoutNanos = gauge.timeoutNanos();
  }

  @Override
  long tick(long now) {
    resize(); // A pool can be resized while it runs.
    relieveCrowd();
    boolean urgent = limit.used() >= limit.capacity() || isOver();
    if (limit.used() > 0
        && !sweeping
        && now - lastSweep >= (urgent ? URGENT_SWEEP_NANOS : ROUTINE_SWEEP_NANOS)) {
      lastSweep = now;
      Timer.errand("sluice-sweep", this::sweep);
    }
    return super.tick(now);
  }

  /** Not for the timer: c3p0's {@code isClosed} waits for a commit, and DBCP2's may connect. */
  private void sweep() {
    sweeping = true;
    try {
      for (Session session : sessions) {
        ((PooledLink) session.link).writeOffIfOver(gauge);
      }
    } finally {
      sweeping = false;
    }
  }

  @Override
  boolean isOver() {
    return closed || gauge.isClosed();
  }

  @Override
  boolean staysActive() {
    return gauge.isOpen();
  }
}
