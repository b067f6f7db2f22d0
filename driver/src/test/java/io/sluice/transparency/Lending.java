package io.sluice.transparency;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.internal.pool.PoolBrand;
import io.sluice.pools.Brand;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** The connections of one pool, bare or wrapped, and a second borrower who looks at all of them. */
final class Lending implements Player.Source, AutoCloseable {
  static final int POOL_SIZE = 2;

  private final Shop shop;
  private final DataSource pool;
  private final DataSource source;

  /** With no settings the pool is bare. */
  Lending(Shop shop, Brand brand, String url, Path settings) throws Exception {
    this.shop = shop;
    this.pool = brand.create(url, POOL_SIZE);
    if (pool instanceof HikariDataSource hikari) {
      hikari.setExceptionOverride(new KeepConnections());
    }
    this.source = settings == null ? pool : SluiceDataSource.wrap(pool, settings);
    leftOver();
  }

  @Override
  public Connection connect() throws SQLException {
    return source.getConnection();
  }

  /** Takes connections from the pool itself, past the one that Sluice keeps for waiters. */
  List<Connection> borrow(int count) throws SQLException {
    List<Connection> all = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      all.add(pool.getConnection());
    }
    return all;
  }

  @Override
  public String leftOver() throws SQLException {
    List<String> states = new ArrayList<>();
    for (Connection connection : borrow(POOL_SIZE)) {
      states.add(shop.state(connection));
      if (!shop.isEmbedded() && connection.isValid(0)) {
        shop.tidy(connection);
        connection.close();
      } else {
        // pgjdbc hangs up after some misuses, and not every pool notices. The embedded drivers keep
        // state that nothing resets.
        PoolBrand.adapterFor(pool).evict(connection);
      }
    }
    return states.stream().sorted().toList().toString();
  }

  @Override
  public void close() throws SQLException {
    SluiceDataSource.wrap(source).close();
  }
}
