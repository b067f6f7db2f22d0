package io.sluice.internal.execution;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * The rows of a stream, and whether anyone reads them. The reader counts steps, and the housekeeper
 * notices when the count stands still.
 *
 * <p>The count is a plain field, since a volatile one makes a scan in memory several times slower.
 * The compiler can hold it back only in a loop that calls nothing and never blocks.
 */
final class OpenRows {
  private static final long UNREAD_NANOS = 30_000_000_000L;

  private final ResultSet rows;

  /** Odd while the reader is inside {@link #next}. Only the reader writes it. */
  private int steps;

  // Only the housekeeper uses these two.
  private int stepsSeen = -1;
  private long seenAt;

  OpenRows(ResultSet rows) {
    this.rows = rows;
  }

  boolean next() throws SQLException {
    int before = steps;
    steps = before + 1;
    try {
      return rows.next();
    } finally {
      steps = before + 2;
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

  /** Whether {@link #isUnread}, called at this time, found that rows were being read. */
  boolean wasReadAt(long now) {
    return seenAt == now;
  }
}
