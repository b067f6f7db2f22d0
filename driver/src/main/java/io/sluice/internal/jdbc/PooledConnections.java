package io.sluice.internal.jdbc;

import io.sluice.internal.engine.Database;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.engine.SessionSource;
import io.sluice.internal.execution.Session;
import io.sluice.internal.pool.PoolAdapter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.locks.ReentrantLock;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Hands out the connections of one pool. The first of them tells the database and the user. */
public final class PooledConnections {
  private final DataSource pool;
  private final @Nullable Options options;
  private final ReentrantLock starting = new ReentrantLock();
  private volatile @Nullable SessionSource source;

  /** With no options, those of the pool's own {@code jdbc:sluice:} URL apply if it has one. */
  public PooledConnections(DataSource pool, @Nullable Options options) {
    this.pool = pool;
    this.options = options;
  }

  public Connection checkOut() throws SQLException {
    SessionSource known = source;
    return known == null
        ? checkOutFirst()
        : SluiceConnection.create(known.database(), known.checkOut());
  }

  /** Another user's connection may differ in every default, so it is never given back. */
  public Connection checkOut(String user, String password) throws SQLException {
    return UrlConnections.borrow(
        () -> pool.getConnection(user, password),
        System.identityHashCode(pool) + " " + user,
        options == null ? Options.of(Engines.findSettings(null)) : options);
  }

  /** Called once the pool has been closed. */
  public void closed() {
    SessionSource known = source;
    if (known != null) {
      known.poolClosed();
    }
  }

  private Connection checkOutFirst() throws SQLException {
    if (options != null) {
      Engines.check(options.source());
    }
    Connection lent = pool.getConnection();
    SessionSource known;
    starting.lock();
    try {
      known = source;
      if (known == null) {
        known = describe(lent);
        source = known;
      }
    } catch (Throwable e) {
      try (lent) {
        throw e;
      }
    } finally {
      starting.unlock();
    }
    return SluiceConnection.create(known.database(), known.adopt(lent));
  }

  private SessionSource describe(Connection lent) throws SQLException {
    SluiceConnection inner = SluiceConnection.inside(lent);
    if (inner != null) {
      Connection real = inner.session.connection();
      Database database = options == null ? inner.database() : database(options, real);
      return database.pooledSource(pool, inner.session.settings(), PooledConnections::inner);
    }
    Options own = options == null ? Options.of(Engines.findSettings(null)) : options;
    Connection real = PoolAdapter.driversOwn(lent);
    Database database = database(own, real);
    return database.pooledSource(pool, own.settings(database, real), null);
  }

  private static Database database(Options options, Connection real) throws SQLException {
    return Engines.database(options.source(), real, real.getClass().getName());
  }

  private static @Nullable Session inner(Connection lent) throws SQLException {
    SluiceConnection below = SluiceConnection.inside(lent);
    return below == null ? null : below.session;
  }
}
