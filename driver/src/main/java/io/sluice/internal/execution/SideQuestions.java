package io.sluice.internal.execution;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.connection.ConnectionSource;
import io.sluice.internal.connection.SpareConnection;
import io.sluice.internal.dialect.Dialect;
import io.sluice.internal.dialect.YesOrNo;
import io.sluice.internal.queueing.Pause;
import io.sluice.internal.queueing.PoolView;
import io.sluice.internal.queueing.TableLocks;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What Sluice asks the database in the background, on a connection that is no session's. */
record SideQuestions(Dialect dialect, ConnectionSource source)
    implements Pause.Poller, TableLocks.Asker {
  /**
   * It waits only for a pool whose connections change hands, and then goes before all checkouts.
   */
  @Override
  public @Nullable Boolean isPaused(String query) throws SQLException {
    PoolView pool = source.pool();
    boolean waits =
        pool != null && (pool.hasWaiters() || pool.limit().configuredCapacity() == Limit.NONE);
    try (SpareConnection spare = waits ? source.awaitSpare() : source.tryAcquireSpare()) {
      return spare == null ? null : YesOrNo.ask(spare.connection(), query);
    }
  }

  /** False where the database has no such query, or forbids it. */
  @Override
  public boolean isATableLocked() throws SQLException {
    String query = dialect.lockedTableQuery();
    if (query == null) {
      return false;
    }
    try (SpareConnection spare = source.awaitSpare()) {
      if (spare == null) {
        throw new SQLException("There is no connection to ask on");
      }
      return YesOrNo.ask(spare.connection(), query);
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).startsWith("42")) {
        return false;
      }
      throw e;
    }
  }
}
