package io.sluice.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.OptionalDouble;

/** Asking on a connection that is not the caller's, whose failures are not the caller's either. */
final class SideConnection {
  /** Asks for a cost. It throws only if it could not put the connection back as it was. */
  interface Asker {
    OptionalDouble ask(Connection side) throws SQLException;
  }

  /**
   * Ends a question that the server's own limit of a second cannot: behind PgBouncer it may wait
   * for the very server connection that the caller's transaction keeps.
   */
  private static final int NETWORK_TIMEOUT_MILLIS = 5000;

  private SideConnection() {}

  static OptionalDouble ask(ExplainRequest question, Asker asker) {
    try {
      Connection side = question.side();
      if (side == null) {
        return OptionalDouble.empty();
      }
      Connection unpooled = DriverCall.unpooled(side);
      try {
        int timeout = unpooled.getNetworkTimeout();
        unpooled.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
        OptionalDouble cost = asker.ask(unpooled);
        unpooled.setNetworkTimeout(Runnable::run, timeout);
        return cost;
      } catch (SQLException notRestored) {
        // Nobody may inherit it in that state. A pool notices at its next use.
        unpooled.abort(Runnable::run);
        return OptionalDouble.empty();
      }
    } catch (SQLException unavailable) {
      return OptionalDouble.empty();
    }
  }
}
