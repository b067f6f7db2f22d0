package io.sluice.internal.jdbc;

import io.sluice.internal.connection.UrlSource;
import io.sluice.internal.engine.Database;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.execution.Session;
import java.sql.Connection;
import java.sql.SQLException;

/** Opens the connections that keep their real one for life. */
public final class UrlConnections {
  private UrlConnections() {}

  /** Connects, and wraps the connection. {@code family} is equal for those of one pool. */
  public static Connection open(UrlSource.Connector connector, String family, Options options)
      throws SQLException {
    return connect(connector, false, family, options);
  }

  /** The same for a pool's connection of another user. No cost is asked on a second such one. */
  public static Connection borrow(UrlSource.Connector pool, String family, Options options)
      throws SQLException {
    return connect(pool, true, family, options);
  }

  private static Connection connect(
      UrlSource.Connector connector, boolean pooled, String family, Options options)
      throws SQLException {
    Engines.check(options.source());
    Connection real = connector.connect();
    try {
      if (pooled && SluiceConnection.inside(real) != null) {
        return real; // The pool's own URL queues it.
      }
      String origin = pooled ? real.getClass().getName() : family.split(" ", 2)[0];
      Database database = Engines.database(options.source(), real, origin);
      Session session =
          database
              .urlSource(family)
              .connected(real, options.settings(database, real), pooled ? null : connector);
      SluiceConnection wrapper = SluiceConnection.create(database, session);
      session.ownedBy(wrapper);
      return wrapper;
    } catch (Throwable e) {
      try (real) {
        throw e;
      }
    }
  }
}
