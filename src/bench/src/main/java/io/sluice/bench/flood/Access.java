package io.sluice.bench.flood;

import com.zaxxer.hikari.HikariDataSource;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.sluice.SluiceDataSource;
import io.sluice.bench.SettingsFile;
import io.sluice.servers.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;

/** The pools of one run. Each has a settings file of its own, so Sluice starts cold. */
final class Access implements AutoCloseable {
  /** Long enough that no contestant fails a query for having waited. */
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  interface Runner {
    void run(Query query) throws SQLException;

    /** Sends queries of at least this size another way. */
    default Runner from(Query.Size size, Runner other) {
      return query -> (query.size().compareTo(size) >= 0 ? other : this).run(query);
    }

    /** Queries of at least this size take a permit before they borrow a connection. */
    default Runner behindBulkhead(Query.Size size, int permits) {
      Bulkhead bulkhead =
          Bulkhead.of(
              "reports",
              BulkheadConfig.custom()
                  .maxConcurrentCalls(permits)
                  .maxWaitDuration(PATIENCE)
                  .build());
      return from(
          size,
          query -> {
            bulkhead.acquirePermission();
            try {
              run(query);
            } finally {
              bulkhead.onComplete();
            }
          });
    }
  }

  private final TestDatabase database;
  private final List<HikariDataSource> pools = new ArrayList<>();

  Access(TestDatabase database) {
    this.database = database;
  }

  Runner pool(int size) throws SQLException {
    return through(open(database.url(), size));
  }

  Runner sluiceByUrl(int size, String settings) throws SQLException, IOException {
    return through(open(database.sluiceUrl(SettingsFile.of(settings).path()), size));
  }

  Runner sluiceOverPool(int size, String settings) throws SQLException, IOException {
    return through(
        SluiceDataSource.wrap(open(database.url(), size), SettingsFile.of(settings).path()));
  }

  private static Runner through(DataSource source) {
    return query -> query.run(source);
  }

  /** Opens every connection now, so that no query pays for one. */
  private DataSource open(String url, int size) throws SQLException {
    HikariDataSource pool = new HikariDataSource();
    pools.add(pool);
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(size);
    pool.setConnectionTimeout(PATIENCE.toMillis());
    List<Connection> all = new ArrayList<>();
    while (all.size() < size) {
      all.add(pool.getConnection());
    }
    for (Connection connection : all) {
      connection.close();
    }
    return pool;
  }

  @Override
  public void close() {
    pools.forEach(HikariDataSource::close);
  }
}
