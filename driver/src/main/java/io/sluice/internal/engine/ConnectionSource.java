package io.sluice.internal.engine;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.routing.DemandCalculator;
import io.sluice.internal.routing.Router;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Where a family of connections comes from: a pool below Sluice, or a URL. */
abstract sealed class ConnectionSource permits UrlSource, PooledSource {
  /** How long a source stays active without a connection, so that churn starts no threads. */
  private static final long LINGER_NANOS = 2_000_000_000;

  /** How long to do without a spare connection after a failure to get one. */
  static final long SPARE_RETRY_NANOS = 10_000_000_000L;

  final Database database;
  final Engine engine;
  final @Nullable Limit poolLimit;
  final Collection<Session> sessions;
  final ConnectionHoldingWaiters crowd;
  final SessionChanges changes = new SessionChanges();

  /** Whether the engine ticks this source. Written under the engine's lock. */
  volatile boolean active;

  private final ReentrantLock maintaining = new ReentrantLock();
  private DemandCalculator calculator;
  private volatile boolean used;
  private long lastUsed = System.nanoTime();

  ConnectionSource(Database database, @Nullable Limit poolLimit, Collection<Session> sessions) {
    this.database = database;
    this.engine = database.engine;
    this.poolLimit = poolLimit;
    this.sessions = sessions;
    this.crowd = new ConnectionHoldingWaiters(sessions);
    this.calculator = new DemandCalculator(engine.router(), database.workers, poolLimit);
  }

  /** A further connection to the database, or null if one would have to be waited for. */
  abstract @Nullable SpareConnection tryAcquireSpare() throws SQLException;

  /** Whether a new session may come to give its connection back, and so must record calls. */
  boolean mayTakeBack() {
    return false;
  }

  /** Whether this connection can go back now, for any other to take its place later. */
  boolean takesBack(Connection lent) {
    return false;
  }

  /** The callers that wait in Sluice for one of its connections. */
  int pending() {
    return 0;
  }

  /** Called when waiters may have come to hold too many of the pool's connections. */
  abstract void limitHeldConnections();

  /** Whether to stay active with no connection open. */
  abstract boolean staysActive();

  /** Whether no further connection is expected. */
  boolean isOver() {
    return false;
  }

  /** Takes up a change of the settings. It never blocks. */
  void resize() {}

  /** Asks the pool, if any, for its size and timeout. */
  void refresh() {}

  /** Stops counting the connections that have broken, or that the pool has taken back. */
  void findLostConnections(long now) {}

  /** Called once the engine no longer ticks this source. */
  void retired() {}

  final DemandCalculator calculator() {
    Router router = engine.router();
    DemandCalculator known = calculator;
    if (known.router() != router) {
      known = new DemandCalculator(router, database.workers, poolLimit);
      calculator = known;
    }
    return known;
  }

  final void register(Session session) {
    sessions.add(session);
    if (!used) {
      used = true;
    }
    if (!active) {
      engine.activate(this);
    }
    if (engine.cluster != null) {
      engine.cluster.awaitFirstContact();
    }
  }

  long tick(long now) {
    long next = Long.MAX_VALUE;
    for (Session session : sessions) {
      next = Math.min(next, session.visitAll(now));
    }
    return next;
  }

  /**
   * Forgets abandoned sessions, and retires this source if it has been idle. It may block.
   *
   * @return whether it is in use, or has been since the last call
   */
  final boolean maintain(long now) {
    if (!Housekeeper.tryLock(maintaining)) {
      return true;
    }
    try {
      refresh();
      findLostConnections(now);
      sessions.forEach(Session::forgetIfAbandoned);
      boolean over = isOver();
      boolean needed = !sessions.isEmpty() || staysActive();
      boolean inUse = used || needed;
      used = false;
      lastUsed = inUse ? now : lastUsed;
      if (!needed && (over || now - lastUsed >= LINGER_NANOS)) {
        engine.retire(this);
      }
      return inUse && !over;
    } finally {
      maintaining.unlock();
    }
  }

  /** Goes inactive unless it has a session, and tells whether it did. */
  final boolean deactivate() {
    active = false;
    // A session that registered before the line above is seen here; a later one reactivates.
    active = !sessions.isEmpty();
    if (!active) {
      retired();
    }
    return !active;
  }
}
