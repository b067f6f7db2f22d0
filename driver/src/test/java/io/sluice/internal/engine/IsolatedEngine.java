package io.sluice.internal.engine;

import static io.sluice.internal.sql.Values.UNSET;

import io.sluice.internal.cluster.Timing;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.connection.PooledSource;
import io.sluice.internal.jdbc.SessionConnections;
import io.sluice.internal.pool.PoolAdapter;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.runtime.Clock;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/** An engine above one pool, with a clock and a housekeeper of its own, as in another JVM. */
public final class IsolatedEngine {
  private static final SessionSettings SESSION =
      new SessionSettings("app", null, null, UNSET, UNSET, UNSET);

  private final Engine engine;
  private final Database database;
  private final SessionSource pooled;

  public IsolatedEngine(Clock clock, Map<String, String> settings, PoolAdapter pool)
      throws ConfigException, SQLException {
    ConfigSource source = ConfigSource.ofApplication(null, settings);
    engine = new Engine(source, new JvmServices(clock), Timing.USUAL);
    try (Connection first = pool.borrow()) {
      database = engine.database("database", first);
    }
    pooled =
        new SessionSource(
            database,
            sessions ->
                new PooledSource(engine.queues(), pool, SESSION, null, sessions::heldBySessions));
    engine.activate(pooled);
  }

  public Engine engine() {
    return engine;
  }

  public Connection checkOut() throws SQLException {
    return SessionConnections.wrap(database, pooled.checkOut());
  }

  /** Wraps a connection that is not the pool's, as a {@code jdbc:sluice:} URL does. */
  public Connection wrap(Connection real) {
    return SessionConnections.wrap(
        database, database.urlSource("direct").connected(real, SESSION, null));
  }
}
