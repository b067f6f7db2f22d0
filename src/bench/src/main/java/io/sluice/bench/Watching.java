package io.sluice.bench;

import com.zaxxer.hikari.HikariDataSource;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.SluiceDataSource;
import io.sluice.api.Workload;
import io.sluice.bench.nulldriver.NullDriver;
import io.sluice.micrometer.SluiceMetrics;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.openjdk.jmh.util.ListStatistics;

/**
 * What an open console or a scrape takes from statements. Threads keep every core busy with 200
 * shapes, 50 tags and 100 tenants, and seconds with and without a look take turns.
 */
final class Watching {
  private interface Look {
    void take() throws Exception;
  }

  private static final int SHAPES = 200;
  private static final long SECOND = 1_000_000_000;

  private final LongAdder statements = new LongAdder();

  private Watching() {}

  static void run(Request request) throws Exception {
    request.allowOnly(List.of());
    NullDriver.register(() -> {});
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(NullDriver.URL);
    SimpleMeterRegistry registry = new SimpleMeterRegistry();
    ExecutorService threads = Executors.newCachedThreadPool();
    try (SluiceMetrics metrics = new SluiceMetrics();
        SluiceDataSource source =
            SluiceDataSource.wrap(pool, SettingsFile.of(SettingsFile.limitedQueue(10)).path())) {
      metrics.bindTo(registry);
      Watching watching = new Watching();
      for (int i = 0; i < Runtime.getRuntime().availableProcessors(); i++) {
        threads.execute(() -> watching.load(source));
      }
      Thread.sleep(5000);
      MBeanServer server = ManagementFactory.getPlatformMBeanServer();
      ObjectName bean = server.queryNames(new ObjectName("io.sluice:*"), null).iterator().next();
      int pairs = request.effort() == Effort.QUICK ? 10 : 40;
      watching.measure(
          "console",
          pairs,
          () -> {
            Object data =
                server.invoke(
                    bean, "console", new Object[] {"1m"}, new String[] {String.class.getName()});
            new ObjectOutputStream(OutputStream.nullOutputStream()).writeObject(data);
          });
      watching.measure(
          "scrape",
          pairs,
          () -> registry.forEachMeter(meter -> meter.measure().forEach(one -> one.getValue())));
      threads.shutdownNow();
      threads.awaitTermination(1, TimeUnit.MINUTES);
    }
  }

  private void load(SluiceDataSource source) {
    List<String> shapes =
        IntStream.range(0, SHAPES).mapToObj(i -> "select c" + i + " from t where id = ?").toList();
    List<Workload> workloads =
        IntStream.range(0, 100)
            .mapToObj(i -> Workload.current().withTag("tag" + i / 2).withTenant("tenant" + i))
            .toList();
    ThreadLocalRandom random = ThreadLocalRandom.current();
    while (!Thread.currentThread().isInterrupted()) {
      try (var unused = workloads.get(random.nextInt(workloads.size())).open();
          Connection connection = source.getConnection();
          PreparedStatement statement =
              connection.prepareStatement(shapes.get(random.nextInt(SHAPES)))) {
        statement.executeQuery().close();
        statements.increment();
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private void measure(String name, int pairs, Look look) throws Exception {
    for (int i = 0; i < 100; i++) {
      look.take(); // For the compiler.
    }
    ListStatistics lost = new ListStatistics();
    long cpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    for (int i = 0; i < pairs; i++) {
      lost.addValue(100 * (1 - rate(look) / rate(() -> {})));
    }
    cpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - cpu;
    System.out.printf(
        "%s, once a second: %.2f ms of CPU each; statements slower by %.1f%% +- %.1f (at most 1%%)%n",
        name,
        cpu / 1e6 / pairs,
        lost.getPercentile(50),
        (lost.getPercentile(75) - lost.getPercentile(25)) / 2);
  }

  private double rate(Look look) throws Exception {
    long start = System.nanoTime();
    long before = statements.sum();
    look.take();
    TimeUnit.NANOSECONDS.sleep(start + SECOND - System.nanoTime());
    return (double) (statements.sum() - before) / (System.nanoTime() - start);
  }
}
