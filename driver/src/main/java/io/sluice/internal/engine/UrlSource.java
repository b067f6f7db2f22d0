package io.sluice.internal.engine;

import io.sluice.internal.config.Settings;
import io.sluice.internal.routing.SessionSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Deque;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The connections that were opened with one {@code jdbc:sluice:} URL and user, and the side
 * connections on which their costs are asked. If a pool holds them, Sluice cannot see it.
 */
public final class UrlSource extends ConnectionSource {
  /** Opens one more connection. */
  public interface Connector {
    Connection connect() throws SQLException;
  }

  private static final long SPARE_NANOS = 5_000_000_000L;

  /** How long a question waits for another's login before it does without a side connection. */
  private static final long LOGIN_WAIT_MILLIS = 1000;

  /** Fewer connections than this are no pool worth a warning. */
  private static final int SMALLEST_POOL = 4;

  private record Spare(Connection connection, long since) {}

  private final String key;
  private final Deque<Spare> spares = new ConcurrentLinkedDeque<>();
  private volatile boolean warned;

  /** That of the latest connection, whose password is the likeliest to be valid. */
  private final AtomicReference<@Nullable Connector> connector = new AtomicReference<>();

  /** Side connections log in one at a time, so that a bad password is tried only once. */
  private final ReentrantLock loggingIn = new ReentrantLock();

  /** Guarded by {@link #loggingIn}. */
  private long nextLogin = System.nanoTime();

  private UrlSource(Database database, String key) {
    super(database, null, ConcurrentHashMap.newKeySet());
    this.key = key;
  }

  /** The key is equal for the connections that one pool would make. */
  public static UrlSource of(Database database, String key) {
    UrlSource known = database.urlSources.get(key);
    if (known != null) {
      return known;
    }
    UrlSource created = new UrlSource(database, key);
    known = database.urlSources.putIfAbsent(key, created);
    return known == null ? created : known;
  }

  /**
   * Starts the session of a connection that this thread has just opened.
   *
   * @param again null if there are to be no side connections
   */
  public Session open(Connection real, SessionSettings sessionSettings, @Nullable Connector again) {
    connector.set(again);
    return new Session(
        this,
        new BorrowedConnection(real, engine.scheduler, null),
        sessionSettings,
        new OuterPool());
  }

  @Override
  @Nullable SpareConnection tryAcquireSpare() throws SQLException {
    Spare idle = spares.pollFirst();
    Connection connection = idle == null ? logIn() : idle.connection;
    if (connection == null) {
      return null;
    }
    return new SpareConnection() {
      @Override
      public Connection connection() {
        return connection;
      }

      @Override
      public void close() throws SQLException {
        if (!connection.isClosed()) {
          spares.addFirst(new Spare(connection, System.nanoTime()));
        }
      }
    };
  }

  /** A new side connection, or null if there is no login that is worth trying now. */
  private @Nullable Connection logIn() {
    try {
      if (!loggingIn.tryLock(LOGIN_WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
        return null;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return null;
    }
    Connector latest = connector.get();
    try {
      return latest == null || System.nanoTime() - nextLogin < 0 ? null : connectSide(latest);
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).startsWith("28")) {
        // Further tries could lock the account. The application's next login brings a new one.
        connector.compareAndSet(latest, null);
      } else {
        nextLogin = System.nanoTime() + SPARE_RETRY_NANOS;
      }
      Log.get().warn("Could not open a side connection, so some statements get no estimate", e);
      return null;
    } finally {
      loggingIn.unlock();
    }
  }

  private Connection connectSide(Connector latest) throws SQLException {
    Connection side = latest.connect();
    try {
      database.dialect.dedicate(side);
      return side;
    } catch (Throwable e) {
      try (side) {
        throw e;
      }
    }
  }

  @Override
  void limitHeldConnections() {
    long poolSize = engine.router().settings().poolSize();
    if (poolSize != Settings.NONE) {
      crowd.evictOneIfOverHalfOf(poolSize);
    } else if (!warned && sessions.size() >= SMALLEST_POOL && crowd.size() * 2 > sessions.size()) {
      warned = true;
      Log.get()
          .warn(
              "Waiting statements hold {} of {} open connections. If those are a pool's, other"
                  + " statements will find none free: put SluiceDataSource.wrap around the pool,"
                  + " or set pool_size",
              crowd.size(),
              sessions.size());
    }
  }

  @Override
  long tick(long now) {
    for (Spare oldest = spares.peekLast();
        oldest != null && (now - oldest.since >= SPARE_NANOS || sessions.isEmpty());
        oldest = spares.peekLast()) {
      if (spares.removeLastOccurrence(oldest)) {
        Connection connection = oldest.connection;
        Housekeeper.runAsync(() -> close(connection));
      }
    }
    return super.tick(now);
  }

  private static void close(Connection connection) {
    try {
      connection.close();
    } catch (SQLException e) {
      Log.get().debug("Could not close a side connection", e);
    }
  }

  @Override
  boolean staysActive() {
    return !spares.isEmpty();
  }

  @Override
  void retired() {
    database.urlSources.remove(key, this);
  }
}
