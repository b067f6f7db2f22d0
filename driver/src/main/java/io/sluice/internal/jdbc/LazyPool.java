package io.sluice.internal.jdbc;

import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.engine.Database;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.engine.PooledLink;
import io.sluice.internal.engine.PooledSource;
import io.sluice.internal.engine.Session;
import io.sluice.internal.routing.Requester;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Makes the lazy connections of one pool. */
public final class LazyPool {
  private final PooledSource pool;
  private final PoolFacts facts;

  private LazyPool(PooledSource pool, PoolFacts facts) {
    this.pool = pool;
    this.facts = facts;
  }

  /**
   * Borrows one connection to learn about the pool. With no {@code named} source, the settings are
   * those of the pool's own {@code jdbc:sluice:} URL if it has one.
   */
  public static LazyPool of(DataSource dataSource, @Nullable ConfigSource named)
      throws SQLException {
    if (named != null) {
      Engines.check(named);
    }
    try (Connection real = dataSource.getConnection()) {
      Session inner = Delegating.wraps(real, DirectConnection.class) ? inner(real) : null;
      Database database =
          named == null && inner != null
              ? inner.database()
              : Engines.database(named == null ? ConfigSource.find(null) : named, real);
      Requester requester =
          inner != null
              ? inner.requester()
              : Options.of(ConfigSource.NONE).requester(database, real);
      PoolFacts facts = new PoolFacts(real);
      boolean autoCommit = real.getAutoCommit();
      if (!autoCommit) {
        real.rollback(); // Some getters run a query, of which the pool knows nothing.
      }
      return new LazyPool(
          PooledSource.of(
              database, dataSource, requester, autoCommit, inner == null ? null : LazyPool::inner),
          facts);
    }
  }

  private static Session inner(Connection pooled) throws SQLException {
    return pooled.unwrap(DirectConnection.class).session();
  }

  /** Called once the pool has been closed. */
  public void closed() {
    pool.closed();
  }

  public Connection connection() {
    DeferredState state = new DeferredState(facts);
    PooledLink link = new PooledLink(pool, state);
    return LazyConnection.create(link.session(), link, state, facts);
  }
}
