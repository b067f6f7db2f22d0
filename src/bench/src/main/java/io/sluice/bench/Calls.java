package io.sluice.bench;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.DriverDataSource;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.Workload;
import io.sluice.bench.nulldriver.NullDriver;
import io.sluice.micrometer.SluiceMetrics;
import java.io.IOException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** One scenario, by one route, through one layer. Each has a JVM, and so a JIT, to itself. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class Calls {
  @Param("point")
  String scenario;

  @Param Route route;
  @Param Layer layer;

  /** Called inside each execution. */
  Runnable onExecute = () -> {};

  private final SluiceMetrics metrics = new SluiceMetrics();
  private Driver driver;
  private Operation operation;
  private @Nullable LongFunction<Workload> scope;
  private DataSource source;
  private @Nullable HikariDataSource pool;

  /** One thread's count of operations and, on the URL route, its connection. */
  @State(Scope.Thread)
  public static class Client {
    long count;
    @Nullable Connection connection;

    @Setup
    public void connect(Calls calls) throws SQLException {
      if (calls.route == Route.URL) {
        connection = calls.source.getConnection();
      }
    }

    @TearDown
    public void close() throws SQLException {
      if (connection != null) {
        connection.close();
      }
    }
  }

  @Setup
  public void open() throws IOException, SQLException {
    driver = NullDriver.register(onExecute);
    Scenario chosen = Scenarios.named(scenario);
    if (chosen.equals(Scenarios.METERED)) {
      metrics.bindTo(new SimpleMeterRegistry());
    }
    scope = layer == Layer.SLUICE ? chosen.scope() : null;
    operation = chosen.operation();
    SettingsFile settings = SettingsFile.of(chosen.settings());
    if (route == Route.DATASOURCE) {
      pool = new HikariDataSource();
      pool.setJdbcUrl(NullDriver.URL);
      pool.getConnection().close(); // Starts the pool.
      source = layer.over(pool, settings.path());
    } else if (layer == Layer.SLUICE) {
      source = direct(SettingsFile.sluiceUrl(NullDriver.URL), settings.connectionProperties());
    } else {
      source = layer.over(direct(NullDriver.URL, new Properties()), settings.path());
    }
  }

  @Benchmark
  public void call(Client client, Blackhole sink) throws SQLException {
    if (scope == null) {
      connectAndRun(client, sink);
    } else {
      try (var unused = scope.apply(client.count).open()) {
        connectAndRun(client, sink);
      }
    }
  }

  private void connectAndRun(Client client, Blackhole sink) throws SQLException {
    if (client.connection != null) {
      operation.run(client.connection, client.count++, sink);
    } else {
      try (Connection connection = source.getConnection()) {
        operation.run(connection, client.count++, sink);
      }
    }
  }

  @TearDown
  public void close() throws SQLException {
    if (pool != null) {
      pool.close();
    }
    metrics.close();
    DriverManager.deregisterDriver(driver);
  }

  private static DataSource direct(String url, Properties properties) {
    return new DriverDataSource(url, null, properties, null, null);
  }
}
