package io.sluice.internal.execution;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * The rows of a stream, and whether anyone reads them. Reading a row takes no lock and no clock:
 * the reader counts steps, and the housekeeper notices when the count stands still.
 */
final class OpenRows {
  private static final long UNREAD_NANOS = 30_000_000_000L;
  private static final AtomicIntegerFieldUpdater<OpenRows> STEPS =
      AtomicIntegerFieldUpdater.newUpdater(OpenRows.class, "steps");

  private final ResultSet rows;

  /** Odd while the reader is inside {@link #next}. Only the reader writes it. */
  private volatile int steps;

  // Only the housekeeper uses these two.
  private int stepsSeen = -1;
  private long seenAt;

  OpenRows(ResultSet rows) {
    this.rows = rows;
  }

  boolean next() throws SQLException {
    int before = steps;
    STEPS.lazySet(this, before + 1);
    try {
      return rows.next();
    } finally {
      STEPS.lazySet(this, before + 2);
    }
  }

  boolean isClosed() throws SQLException {
    return rows.isClosed();
  }

  /** Has the server drop the rest, and closes the rows. */
  void discard(Statement owner) throws SQLException {
    try (rows) {
      owner.cancel();
    }
  }

  boolean isFetching() {
    return (steps & 1) == 1;
  }

  /** Whether the housekeeper, calling this at each tick, has seen no row read for 30 s. */
  boolean isUnread(long now) {
    int current = steps;
    if (current != stepsSeen || (current & 1) == 1) {
      stepsSeen = current;
      seenAt = now;
    }
    return now - seenAt >= UNREAD_NANOS;
  }
}
