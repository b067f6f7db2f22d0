package io.sluice.internal.connection;

import io.sluice.internal.monitor.Activity;
import io.sluice.internal.queueing.WaitingConnections;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a family of connections comes from: a pool below Sluice, or a URL. */
public interface ConnectionSource extends WaitingConnections {
  /** How long to do without a spare connection after a failure to get one. */
  long SPARE_RETRY_NANOS = 10_000_000_000L;

  /** A further connection to the database, or null if one would have to be waited for. */
  @Nullable SpareConnection tryAcquireSpare() throws SQLException;

  /** The same, but it waits for the next connection of a full pool. The caller must hold none. */
  default @Nullable SpareConnection awaitSpare() throws SQLException {
    return tryAcquireSpare();
  }

  /** Takes up a change of the settings. It never blocks. */
  default void resize() {}

  /** Asks the pool for its size and timeout, or closes idle spare connections. It may block. */
  void refresh(long now);

  /** Whether it must be looked after even with no connection open. It may block. */
  boolean staysActive();

  /** Whether no further connection is expected. It may block. */
  default boolean isClosed() {
    return false;
  }

  /** Whether it is time to look for connections that the pool has taken back. It may block. */
  default boolean isSweepDue(long now) {
    return false;
  }

  /** The callers that wait in Sluice for one of its connections. */
  default int pendingCheckouts() {
    return 0;
  }

  /** The new checkouts that wait for a connection, in Sluice or in the pool itself. */
  default Stream<Activity> poolWaiters() {
    return Stream.empty();
  }
}
