package io.sluice.internal.pool;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Describes a test's pool as {@link HikariAdapter} describes HikariCP. */
public final class FixedPoolAdapter extends PoolAdapter {
  /** A pool that knows its size and its timeout, and lends any connection to any caller. */
  public interface Pool {
    int size();

    long timeoutMillis();

    Connection borrowWithin(long millis) throws SQLException;

    boolean isClosed();
  }

  private final Pool fixed;

  public FixedPoolAdapter(Pool pool) {
    this(dataSource(pool), pool);
  }

  private FixedPoolAdapter(DataSource source, Pool pool) {
    super(source, source, true);
    this.fixed = pool;
  }

  /** {@link PoolAdapter} borrows from it, and finds its {@code isClosed} by reflection. */
  private static DataSource dataSource(Pool pool) {
    return (DataSource)
        Proxy.newProxyInstance(
            Pool.class.getClassLoader(),
            new Class<?>[] {DataSource.class, Pool.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "getConnection" -> pool.borrowWithin(pool.timeoutMillis());
                  case "isClosed" -> pool.isClosed();
                  default -> throw new UnsupportedOperationException(method.getName());
                });
  }

  @Override
  public long size() {
    return fixed.size();
  }

  @Override
  public long timeoutMillis() {
    return fixed.timeoutMillis();
  }

  @Override
  public Connection borrowWithin(long millis) throws SQLException {
    return fixed.borrowWithin(millis);
  }
}
