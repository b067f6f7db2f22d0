package io.sluice.internal.engine;

import io.sluice.internal.connection.ConnectionHolder;
import io.sluice.internal.connection.ConnectionSource;
import io.sluice.internal.connection.PooledSource;
import io.sluice.internal.connection.UrlSource;
import io.sluice.internal.execution.Session;
import io.sluice.internal.execution.SessionContext;
import io.sluice.internal.execution.SessionRegistry;
import io.sluice.internal.execution.ThreadResources;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.runtime.ThreadContext;
import io.sluice.internal.runtime.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Opens the sessions of one pool or URL, and looks after them.
 *
 * <p>It is <em>active</em>, and so ticked and maintained by its engine, from its first session
 * until it has had none for 2 s. A new session joins {@link #sessions} and then reads {@link
 * #active}; retiring lowers that flag and then reads the sessions. So no open session is left
 * unattended.
 */
public final class SessionSource {
  /** So that connections which come and go start no threads. */
  private static final long LINGER_NANOS = 2_000_000_000;

  private final Database database;
  private final ConnectionSource connections;
  private final SessionContext context;
  private final SessionRegistry<Session>.OfSource sessions;

  private final BooleanSupplier threadHoldsOne;
  private final ReentrantLock maintaining = new ReentrantLock();

  /** Written under the engine's lock. */
  private volatile boolean active;

  /** Whether a session has been opened since the last maintenance. */
  private volatile boolean used;

  private volatile long lastUsed;

  /** {@code source} makes the connection source, given the count of its open sessions. */
  SessionSource(Database database, Function<IntSupplier, ConnectionSource> source) {
    Engine engine = database.engine();
    SessionRegistry<Session> registry = engine.jvm().sessions();
    this.database = database;
    this.connections = source.apply(this::openSessions);
    this.context = new SessionContext(engine.queues(), database.state(), connections);
    this.sessions = registry.new OfSource(context, this::sessionAdded);

    this.threadHoldsOne =
        () -> ThreadResources.connectionsFrom(context, registry.of(ThreadContext.current())) > 0;
    this.lastUsed = engine.queues().clock().nanoTime();
  }

  public Database database() {
    return database;
  }

  /** Borrows a connection of the pool on the caller's thread, in the caller's turn. */
  public Session checkOut() throws SQLException {
    return open(
        new ConnectionHolder(pool(), pool().checkOut(threadHoldsOne)), pool().sessionSettings());
  }

  /** Takes over a connection of the pool that was borrowed before this source was known. */
  public Session adopt(Connection lent) throws SQLException {
    return open(new ConnectionHolder(pool(), pool().adopt(lent)), pool().sessionSettings());
  }

  /**
   * Starts the session of a connection that this thread has just opened by the URL.
   *
   * @param again null if there are to be no side connections
   */
  public Session connected(
      Connection real, SessionSettings settings, UrlSource.@Nullable Connector again) {
    ((UrlSource) connections).connectedBy(again);
    return open(new ConnectionHolder(real), settings);
  }

  /** Called once the pool has been closed, which not every pool can say of itself. */
  public void poolClosed() {
    pool().closed();
  }

  private PooledSource pool() {
    return (PooledSource) connections;
  }

  private Session open(ConnectionHolder holder, SessionSettings settings) {
    return new Session(context, sessions, holder, settings);
  }

  private void sessionAdded() {
    if (!used) {
      used = true;
    }
    if (!active) {
      database.engine().activate(this);
    }
    database.engine().awaitCluster();
  }

  ConnectionSource connections() {
    return connections;
  }

  List<Session> sessions() {
    return sessions.all();
  }

  private int openSessions() {
    return sessions.count();
  }

  void activated() {
    connections.resize();
    active = true;
  }

  /** Goes inactive unless it has a session, and tells whether it did. */
  boolean deactivate() {
    active = false;
    active = sessions.count() > 0;
    return !active;
  }

  long tick(long now) {
    long next = Long.MAX_VALUE;
    for (Session session : sessions.all()) {
      next = Math.min(next, session.tick(now));
    }
    if (connections.pool() != null) {
      connections.limitHeldConnections();
    }
    return next;
  }

  /**
   * Forgets abandoned sessions, and retires this source if it has been idle. It may block.
   *
   * @return whether it is in use, or has been since the last call
   */
  boolean maintain(long now) {
    return !Boolean.FALSE.equals(Threads.callUnlessBlocked(maintaining, () -> maintainNow(now)));
  }

  private boolean maintainNow(long now) {
    connections.refresh(now);
    boolean sweeps = connections.isSweepDue(now);
    for (Session session : sessions.all()) {
      if (sweeps) {
        session
            .holder()
            .releaseIfLost(); // c3p0's isClosed waits for a commit, and DBCP2's may connect.
      }
      session.forgetIfAbandoned();
    }
    boolean closed = connections.isClosed();
    boolean needed = sessions.count() > 0 || connections.staysActive();
    boolean inUse = used || needed;
    used = false;
    if (inUse) {
      lastUsed = now;
    }
    if (!needed && (closed || now - lastUsed >= LINGER_NANOS)) {
      database.engine().retire(this);
    }
    return inUse && !closed;
  }
}
