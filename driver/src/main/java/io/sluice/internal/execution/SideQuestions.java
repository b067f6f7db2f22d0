package io.sluice.internal.execution;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.connection.ConnectionSource;
import io.sluice.internal.connection.SpareConnection;
import io.sluice.internal.dialect.Dialect;
import io.sluice.internal.dialect.YesOrNo;
import io.sluice.internal.queueing.Pause;
import io.sluice.internal.queueing.PoolView;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What Sluice asks the database in the background, on a connection that is no session's. */
record SideQuestions(Dialect dialect, ConnectionSource source) implements Pause.Poller {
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

  /**
   * False where the database cannot be asked, or forbids it. It throws if no answer comes in time.
   */
  boolean isATableLocked() throws SQLException {
    String query = dialect.lockedTableQuery();
    try (SpareConnection spare = query == null ? null : source.awaitSpare()) {
      return query != null && spare != null && YesOrNo.ask(spare.connection(), query);
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).startsWith("42")) {
        return false;
      }
      throw e;
    }
  }
}
