package io.sluice.simulation;

import io.sluice.internal.pool.FixedPoolAdapter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** A pool of a fixed size, whose waiters are served in order of arrival. */
final class SimulatedPool implements FixedPoolAdapter.Pool {
  private final SimulatedClock clock;
  private final SimulatedDatabase database;
  private final int size;
  private final long timeoutMillis;

  /** A waiter has a connection once another thread has removed it. */
  private final Set<Thread> waiters = new LinkedHashSet<>();

  private int lent;
  private boolean closed;

  SimulatedPool(SimulatedClock clock, SimulatedDatabase database, int size, long timeoutMillis) {
    this.clock = clock;
    this.database = database;
    this.size = size;
    this.timeoutMillis = timeoutMillis;
  }

  Connection borrow() throws SQLException {
    return borrowWithin(timeoutMillis);
  }

  @Override
  public Connection borrowWithin(long millis) throws SQLException {
    if (lent < size) {
      lent++;
    } else {
      Thread caller = Thread.currentThread();
      waiters.add(caller);
      clock.parkUntil(() -> !waiters.contains(caller), TimeUnit.MILLISECONDS.toNanos(millis));
      if (waiters.remove(caller)) {
        throw new SQLTransientConnectionException("No connection came in " + millis + " ms");
      }
    }
    return StubConnection.open(database, this::takeBack);
  }

  private void takeBack() {
    if (waiters.isEmpty()) {
      lent--;
    } else {
      Thread first = waiters.iterator().next();
      waiters.remove(first);
      clock.unpark(first);
    }
  }

  int lent() {
    return lent;
  }

  void close() {
    closed = true;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public long timeoutMillis() {
    return timeoutMillis;
  }

  @Override
  public boolean isClosed() {
    return closed;
  }
}
