package io.sluice.internal.connection;

import io.sluice.internal.config.Settings;
import io.sluice.internal.dialect.Dialect;
import io.sluice.internal.queueing.ConnectionHoldingWaiters;
import io.sluice.internal.queueing.PoolView;
import io.sluice.internal.queueing.QueueSet;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.runtime.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The connections that were opened with one {@code jdbc:sluice:} URL and user, and the side
 * connections on which their costs are asked. If a pool holds them, Sluice cannot see it.
 */
public final class UrlSource implements ConnectionSource {
  /** Opens one more connection. */
  public interface Connector {
    Connection connect() throws SQLException;
  }

  private static final long SPARE_IDLE_NANOS = 5_000_000_000L;

  /** Fewer connections than this are no pool worth a warning. */
  private static final int SMALLEST_POOL = 4;

  private final class Spare implements SpareConnection {
    private final Connection connection;
    private volatile long idleSince;

    Spare(Connection connection) {
      this.connection = connection;
    }

    @Override
    public Connection connection() {
      return connection;
    }

    @Override
    public void close() throws SQLException {
      if (!connection.isClosed()) {
        idleSince = queues.clock().nanoTime();
        spares.addFirst(this);
      }
    }

    void disconnect() {
      try {
        connection.close();
      } catch (SQLException e) {
        Log.get().debug("Could not close a side connection", e);
      }
    }
  }

  private final QueueSet queues;
  private final Dialect dialect;
  private final IntSupplier openConnections;
  private final ConnectionHoldingWaiters holdingWaiters = new ConnectionHoldingWaiters();
  private final Deque<Spare> spares = new ConcurrentLinkedDeque<>();
  private volatile boolean warned;

  /** That of the latest connection, whose password is the likeliest to be valid. */
  private final AtomicReference<@Nullable Connector> connector = new AtomicReference<>();

  /** Side connections log in one at a time, so that a bad password is tried only once. */
  private final ReentrantLock loggingIn = new ReentrantLock();

  private volatile long nextLogin;

  /** {@code openConnections} counts the application's, and not the side connections. */
  public UrlSource(QueueSet queues, Dialect dialect, IntSupplier openConnections) {
    this.queues = queues;
    this.dialect = dialect;
    this.openConnections = openConnections;
    this.nextLogin = queues.clock().nanoTime();
  }

  /** Says how the latest connection was made, or with null that there are to be no side ones. */
  public void connectedBy(@Nullable Connector latest) {
    connector.set(latest);
  }

  @Override
  public @Nullable SpareConnection tryAcquireSpare() {
    Spare idle = spares.pollFirst();
    return idle != null ? idle : Threads.<Spare>callUnlessBlocked(loggingIn, this::logIn);
  }

  /** A new side connection, or null if there is no login that is worth trying now. */
  private @Nullable Spare logIn() {
    Connector latest = connector.get();
    try {
      return latest == null || queues.clock().nanoTime() - nextLogin < 0
          ? null
          : new Spare(connectSide(latest));
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).startsWith("28")) {
        // Further tries could lock the account. The application's next login brings a new one.
        connector.compareAndSet(latest, null);
      } else {
        nextLogin = queues.clock().nanoTime() + SPARE_RETRY_NANOS;
      }
      Log.get().warn("Could not open a side connection, so some statements get no estimate", e);
      return null;
    }
  }

  private Connection connectSide(Connector latest) throws SQLException {
    Connection side = latest.connect();
    try {
      dialect.dedicate(side);
      return side;
    } catch (Throwable e) {
      try (side) {
        throw e;
      }
    }
  }

  @Override
  public @Nullable PoolView pool() {
    return null;
  }

  @Override
  public ConnectionHoldingWaiters holdingWaiters() {
    return holdingWaiters;
  }

  @Override
  public void limitHeldConnections() {
    long poolSize = queues.router().settings().poolSize();
    int open = warned || poolSize != Settings.NONE ? 0 : openConnections.getAsInt();
    if (poolSize != Settings.NONE) {
      holdingWaiters.refuseOneIfOverHalfOf(poolSize);
    } else if (open >= SMALLEST_POOL && holdingWaiters.connections() * 2 > open) {
      warned = true;
      Log.get()
          .warn(
              "Waiting statements hold {} of {} open connections. If those are a pool's, other"
                  + " statements will find none free: put SluiceDataSource.wrap around the pool,"
                  + " or set pool_size",
              holdingWaiters.connections(),
              open);
    }
  }

  @Override
  public void refresh(long now) {
    for (Spare oldest = spares.peekLast();
        oldest != null
            && (now - oldest.idleSince >= SPARE_IDLE_NANOS || openConnections.getAsInt() == 0);
        oldest = spares.peekLast()) {
      if (spares.removeLastOccurrence(oldest)) {
        Threads.runAsync(oldest::disconnect);
      }
    }
  }

  @Override
  public boolean staysActive() {
    return !spares.isEmpty();
  }
}
