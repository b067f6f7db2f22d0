package io.sluice.bench;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.bench.nulldriver.NullDriver;
import java.io.IOException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * What a checkout costs at the bottom of 150 frames, by how much Sluice needs to know of its
 * caller.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameter and calls the set-up method.
public class CallSites {
  /** The state of a pool of ten. */
  public enum Pool {
    HALF_IN_USE(5),
    OVER_HALF_IN_USE(6),
    /** Some origin has been pinned in a queue, so each call site is compared with it. */
    OVER_HALF_AND_LEARNING(6);

    final int held;

    Pool(int held) {
      this.held = held;
    }
  }

  private static final int FRAMES = 150;

  @Param Pool pool;

  private final List<Connection> held = new ArrayList<>();
  private Driver driver;
  private SluiceDataSource source;

  static void run(Request request) throws RunnerException {
    request.allowOnly(List.of());
    Effort effort = request.effort();
    TimeValue iteration = TimeValue.milliseconds(Effort.ITERATION_MILLIS);
    Options options =
        new OptionsBuilder()
            .include(CallSites.class.getName())
            .forks(effort.forks)
            .warmupIterations(effort.warmUps)
            .warmupTime(iteration)
            .measurementIterations(effort.measurements)
            .measurementTime(iteration)
            .jvmArgsPrepend(Jvm.STEADY_HEAP.toArray(String[]::new))
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    for (RunResult result : new Runner(options).run()) {
      System.out.printf(
          "%-24s %20s ns%n",
          result.getParams().getParam("pool"),
          Figure.of(result.getPrimaryResult().getStatistics()));
    }
  }

  @Setup
  public void open() throws IOException, SQLException {
    driver = NullDriver.register(() -> {});
    HikariDataSource hikari = new HikariDataSource();
    hikari.setJdbcUrl(NullDriver.URL);
    String settings =
        "queue.reports.max_connections = 2\nrule.r.kind = select\nrule.r.queue = reports";
    source = SluiceDataSource.wrap(hikari, SettingsFile.of(settings).path());
    while (held.size() < pool.held) {
      held.add(source.getConnection());
    }
    if (pool == Pool.OVER_HALF_AND_LEARNING) {
      try (Connection connection = source.getConnection();
          Statement report = connection.createStatement()) {
        connection.setSchema("pins");
        report.executeQuery(NullDriver.SCAN).close();
      }
    }
  }

  /** Keeps below the rate beyond which Sluice captures no more call sites. */
  @Setup(Level.Invocation)
  public void pause() {
    long end = System.nanoTime() + 150_000;
    while (System.nanoTime() - end < 0) {
      Thread.onSpinWait();
    }
  }

  @Benchmark
  public void checkOut() throws SQLException {
    checkOutBelow(FRAMES);
  }

  private void checkOutBelow(int frames) throws SQLException {
    if (frames > 0) {
      checkOutBelow(frames - 1);
    } else {
      source.getConnection().close();
    }
  }

  @TearDown
  public void close() throws SQLException {
    for (Connection connection : held) {
      connection.close();
    }
    source.close();
    DriverManager.deregisterDriver(driver);
  }
}
