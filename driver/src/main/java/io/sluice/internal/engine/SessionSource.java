package io.sluice.internal.engine;

import static java.util.Objects.requireNonNull;

import io.sluice.internal.connection.CheckoutAdmission;
import io.sluice.internal.connection.ConnectionHolder;
import io.sluice.internal.connection.ConnectionSource;
import io.sluice.internal.connection.PooledSource;
import io.sluice.internal.connection.UrlSource;
import io.sluice.internal.execution.Session;
import io.sluice.internal.execution.SessionContext;
import io.sluice.internal.execution.SessionRegistry;
import io.sluice.internal.execution.SessionWatch;
import io.sluice.internal.execution.ThreadResources;
import io.sluice.internal.monitor.HeldConnection;
import io.sluice.internal.monitor.Work;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.runtime.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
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

  /** Null unless the connections come from a pool. */
  private final @Nullable CheckoutAdmission checkouts;

  private final Probe probe;
  private final ReentrantLock maintaining = new ReentrantLock();

  /** Written under the engine's lock. */
  private volatile boolean active;

  /** Whether a session has been opened since the last maintenance. */
  private volatile boolean used;

  private volatile long lastUsed;

  /** {@code source} makes the connection source, which may later ask this for its sessions. */
  SessionSource(Database database, Function<SessionSource, ConnectionSource> source) {
    Engine engine = database.engine();
    SessionRegistry<Session> registry = engine.jvm().sessions();
    this.database = database;
    this.connections = source.apply(this);
    this.context = new SessionContext(engine.queues(), database.state(), connections);
    this.sessions = registry.new OfSource(context, this::use);
    this.probe = new Probe(context);
    this.checkouts =
        connections instanceof PooledSource pool
            ? new CheckoutAdmission(
                engine.queues(),
                context.planner(),
                pool,
                ThreadResources.ofCallers(registry, context))
            : null;
    this.lastUsed = engine.queues().clock().nanoTime();
  }

  public Database database() {
    return database;
  }

  /** Borrows a connection of the pool on the caller's thread, in the caller's turn. */
  public Session checkOut() throws SQLException {
    use();
    return open(requireNonNull(checkouts).checkOut(), pool().sessionSettings());
  }

  /** Takes over a connection of the pool that was borrowed before this source was known. */
  public Session adopt(Connection lent) throws SQLException {
    use();
    return open(requireNonNull(checkouts).adopt(lent), pool().sessionSettings());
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

  /**
   * Called before a checkout, which needs the settings and the cluster, and when a session has
   * joined.
   */
  private void use() {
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

  List<Work> waitingCheckouts() {
    return checkouts == null ? List.of() : checkouts.waiting();
  }

  /** Those of its open sessions. */
  List<HeldConnection> heldBySessions() {
    long now = context.queues().clock().nanoTime();
    return sessions.all().stream()
        .map(session -> new SessionWatch(session).held(now))
        .filter(Objects::nonNull)
        .toList();
  }

  List<HeldConnection> held() {
    return connections instanceof PooledSource pool ? pool.held() : heldBySessions();
  }

  int openSessions() {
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
      next = Math.min(next, new SessionWatch(session).tick(now));
    }
    if (checkouts != null) {
      checkouts.tick(now);
    }
    probe.tick();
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
    boolean sweeps = connections.isSweepDue(now) || !waitingCheckouts().isEmpty();
    for (Session session : sessions.all()) {
      if (sweeps) {
        session
            .holder()
            .releaseIfLost(); // c3p0's isClosed waits for a commit, and DBCP2's may connect.
      }
      session.forgetIfAbandoned();
    }
    boolean closed = connections.isClosed();
    if (closed) {
      waitingCheckouts().forEach(Work::wake);
      sessions.all().forEach(Session::wakeAll);
    }
    boolean needed =
        sessions.count() > 0 || !waitingCheckouts().isEmpty() || connections.staysActive();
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
