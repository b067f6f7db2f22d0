package io.sluice.bench.flood;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.sluice.Sluice;
import io.sluice.SluiceDataSource;
import io.sluice.bench.SettingsFile;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One application's pools for one run. It has its own settings file, so Sluice starts cold. */
final class Application implements AutoCloseable {
  interface Runner {
    void run(Job job) throws SQLException;

    /** Sends jobs of at least this size another way. */
    default Runner from(Job.Size size, Runner other) {
      return job -> (job.size().compareTo(size) >= 0 ? other : this).run(job);
    }

    /** Jobs of at least this size take a permit before they borrow a connection. */
    default Runner behindBulkhead(Job.Size size, int permits) {
      Bulkhead bulkhead =
          Bulkhead.of(
              "reports",
              BulkheadConfig.custom()
                  .maxConcurrentCalls(permits)
                  .maxWaitDuration(Duration.ofMinutes(5))
                  .build());
      return from(
          size,
          job -> {
            bulkhead.acquirePermission();
            try {
              run(job);
            } finally {
              bulkhead.onComplete();
            }
          });
    }
  }

  private final String url;
  private final Duration connectionTimeout;
  private final List<HikariDataSource> pools = new ArrayList<>();
  private final List<SluiceDataSource> wrappers = new ArrayList<>();
  private @Nullable Path settingsFile;

  Application(String url, Duration connectionTimeout) {
    this.url = url;
    this.connectionTimeout = connectionTimeout;
  }

  Runner pool(int size) {
    return through(open(url, size));
  }

  Runner sluiceByUrl(int size, String settings) throws IOException {
    settingsFile = SettingsFile.of(settings).path();
    String separator = url.contains("?") ? "&" : ";";
    return through(
        open(SettingsFile.sluiceUrl(url) + separator + "sluice.config=" + settingsFile, size));
  }

  Runner sluiceOverPool(int size, String settings) throws SQLException, IOException {
    settingsFile = SettingsFile.of(settings).path();
    SluiceDataSource sluice = SluiceDataSource.wrap(open(url, size), settingsFile);
    wrappers.add(sluice);
    sluice.getConnection().close(); // Bad settings fail here, and not in every job.
    return through(sluice);
  }

  /** NaN if Sluice gives none. It takes no connection from the pool, which may be empty. */
  double autopilotLimit() {
    try {
      String name = requireNonNull(settingsFile).toString();
      var rows = Sluice.execute(name, "SHOW QUEUE AUTOPILOT"); // None before the first connection.
      return !rows.isEmpty() && rows.get(0).get("limit") instanceof Number limit
          ? limit.doubleValue()
          : Double.NaN;
    } catch (SQLException e) {
      System.err.println("Cannot read autopilot's limit: " + e.getMessage());
      return Double.NaN;
    }
  }

  /** The rows of {@code SHOW QUEUE ADVICE} as a settings file, or nothing without Sluice. */
  String advice() throws SQLException {
    return settingsFile == null
        ? ""
        : Sluice.execute(settingsFile.toString(), "SHOW QUEUE ADVICE").stream()
            .map(row -> row.get("setting") + " = " + row.get("value") + "\n")
            .collect(Collectors.joining());
  }

  private static Runner through(DataSource source) {
    return job -> {
      try (Connection connection = source.getConnection()) {
        job.steps().run(connection);
      }
    };
  }

  private DataSource open(String jdbcUrl, int size) {
    HikariDataSource pool = new HikariDataSource();
    pools.add(pool);
    pool.setJdbcUrl(jdbcUrl);
    pool.setMaximumPoolSize(size);
    pool.setConnectionTimeout(connectionTimeout.toMillis());
    return pool;
  }

  /** Opens every connection now, so that no job pays for one. */
  void fillPools() throws SQLException {
    for (HikariDataSource pool : pools) {
      List<Connection> all = new ArrayList<>();
      while (all.size() < pool.getMaximumPoolSize()) {
        all.add(pool.getConnection());
      }
      for (Connection connection : all) {
        connection.close();
      }
    }
  }

  @Override
  public void close() throws SQLException {
    for (SluiceDataSource wrapper : wrappers) {
      wrapper.close();
    }
    pools.forEach(HikariDataSource::close);
  }
}
