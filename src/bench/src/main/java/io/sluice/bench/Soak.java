package io.sluice.bench;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.Sluice;
import io.sluice.SluiceDataSource;
import io.sluice.api.Statistics;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Ten minutes and ten million statements on H2, by URL and above two pools, while statements are
 * cancelled, transactions time out and the settings change. With {@code quick}, a tenth of each. It
 * exits with 1 unless every answer was right, nothing hung, the heap stayed flat and every count is
 * back at zero.
 */
final class Soak {
  private static final String URL =
      "jdbc:h2:mem:soak;DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=60000;TRACE_LEVEL_SYSTEM_OUT=0";
  private static final int POOL_SIZE = 4;
  private static final int SHORT_LIVED = 3;
  private static final int LONG_LIVED = 2000;
  private static final int SAMPLES = 10;
  private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(60);

  /** Two bytes for each statement of a full run's second half would show. */
  private static final double MOST_GROWTH_MB = 8;

  private final Random random = new Random(1);
  private final List<SoakClient> clients = new ArrayList<>();
  private final List<Double> heap = new ArrayList<>();
  private final List<String> faults = new ArrayList<>();
  private final SettingsFile settings;
  private int reloads;

  private Soak() throws IOException {
    settings = SettingsFile.of(randomSettings());
  }

  static void run(Request request) throws Exception {
    request.allowOnly(List.of());
    int minutes = request.effort() == Effort.QUICK ? 1 : 10;
    List<String> faults = new Soak().soak(TimeUnit.MINUTES.toNanos(minutes), minutes * 1_000_000L);
    faults.forEach(fault -> System.out.println("FAILED: " + fault));
    if (!faults.isEmpty()) {
      System.exit(1);
    }
    System.out.println("Passed: right answers, no hang, a flat heap and all counts at zero.");
  }

  private List<String> soak(long nanos, long least) throws Exception {
    try (Connection plain = DriverManager.getConnection(URL);
        Statement admin = plain.createStatement();
        HikariDataSource pool = new HikariDataSource();
        HikariDataSource poolOfOne = new HikariDataSource()) {
      SoakClient.createTables(admin);
      // The bare pool could not hang either: one connection is left to those who need a second.
      var wrapped = new SoakClient.Source(wrap(pool, POOL_SIZE), new Semaphore(POOL_SIZE - 1));
      addClients(5, wrapped, SHORT_LIVED);
      addClients(1, wrapped, LONG_LIVED);
      addClients(2, new SoakClient.Source(wrap(poolOfOne, 1), new Semaphore(0)), SHORT_LIVED);
      addClients(5, new SoakClient.Source(this::byUrl, new Semaphore(1)), LONG_LIVED);
      clients.forEach(SoakClient::start);
      disturb(nanos, least);
      for (SoakClient client : clients) {
        client.stop(STALL_NANOS);
      }
      judge(
          SoakClient.balance(admin),
          pool.getHikariPoolMXBean().getActiveConnections()
              + poolOfOne.getHikariPoolMXBean().getActiveConnections());
    }
    return faults;
  }

  private Callable<Connection> wrap(HikariDataSource pool, int size) {
    pool.setJdbcUrl(URL);
    pool.setMaximumPoolSize(size);
    return SluiceDataSource.wrap(pool, settings.path())::getConnection;
  }

  private void addClients(int count, SoakClient.Source source, int jobsPerConnection) {
    for (int i = 0; i < count; i++) {
      clients.add(new SoakClient(clients.size(), source, jobsPerConnection));
    }
  }

  private Connection byUrl() throws SQLException {
    return DriverManager.getConnection(
        SettingsFile.sluiceUrl(URL), settings.connectionProperties());
  }

  /** Cancels, reloads and samples the heap, until both the time and the statements are done. */
  private void disturb(long nanos, long least) throws Exception {
    long start = System.nanoTime();
    long lastReload = start;
    while (heap.size() < SAMPLES) {
      Thread.sleep(2);
      long now = System.nanoTime();
      clients.get(random.nextInt(clients.size())).cancel();
      if (clients.stream().anyMatch(client -> !client.isWell(now - STALL_NANOS))) {
        return;
      }
      if (now - lastReload > TimeUnit.SECONDS.toNanos(2)) {
        lastReload = now;
        reload();
      }
      double done = Math.min((now - start) / (double) nanos, statements() / (double) least);
      if (done * SAMPLES >= heap.size() + 1) {
        System.gc();
        heap.add(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1e6);
        System.out.printf(
            "%4d s %,12d statements %6.1f MB%n",
            TimeUnit.NANOSECONDS.toSeconds(now - start), statements(), heap.get(heap.size() - 1));
      }
    }
  }

  private void reload() throws IOException {
    Path draft = Files.writeString(Path.of(settings.path() + ".draft"), randomSettings());
    Files.move(draft, settings.path(), StandardCopyOption.ATOMIC_MOVE);
    reloads++;
  }

  private String randomSettings() {
    return """
        queue.pg_default.active_statements = %d
        queue.pg_default.tenant_active_statements = %d
        queue.pg_default.mode = %s
        queue.reports.%s
        queue.reports.max_queued = 1
        queue.reports.queue_timeout = 5ms
        queue.reports.statement_timeout = 10ms
        rule.r.sql_like = %%system_range%%
        rule.r.queue = reports
        queue.pg_default.max_connections = %s
        queue.pg_default.transaction_timeout = %s
        queue.pg_default.idle_in_transaction_timeout = %s
        queue.reports.max_connections = %s
        queue.audit.active_statements = 1
        queue.audit.max_connections = %s
        queue.audit.tenant_max_connections = %s
        queue.audit.tenant_max_queued = %s
        queue.audit.transaction_timeout = 20ms
        pool_reserve = %d
        pool_max_queued = %s
        deadlock_timeout = 20ms
        pool_release = %s
        %s
        """
        .formatted(
            1 + random.nextInt(8),
            1 + random.nextInt(4),
            oneOf("enforce", "enforce", "enforce", "enforce", "observe", "off"),
            oneOf("active_statements = 1", "max_cost = 1e12"),
            oneOf("-1", "-1", "3"),
            oneOf("-1", "30ms"),
            oneOf("-1", "10ms"),
            oneOf("-1", "1"),
            oneOf("-1", "1", "2"),
            oneOf("-1", "1"),
            oneOf("-1", "1"),
            random.nextInt(POOL_SIZE),
            oneOf("-1", "-1", "2"),
            oneOf("close", "transaction", "transaction"),
            oneOf("", "database.cpus = 1", "bands = on"));
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private long statements() {
    return clients.stream().mapToLong(SoakClient::statements).sum();
  }

  private void judge(long balance, int borrowed) {
    clients.forEach(client -> faults.addAll(client.faults()));
    expectZero(balance, "the sum of all transfers");
    expectZero(borrowed, "the pool's active connections");
    for (Engine engine : Engines.all()) {
      expectZero(engine.executions().size(), "the statements that run or wait");
      expectZero(engine.heldConnections().size(), "the held connections");
      expectZero(engine.pendingCheckouts(), "the checkouts that wait");
      for (Limit limit : engine.limits()) {
        expectZero(limit.used(), limit.name());
      }
    }
    Map<String, Long> refused = new TreeMap<>();
    long waits = 0;
    for (Statistics statistics : Sluice.statistics()) {
      expectZero(statistics.failedReloads(), "the failed reloads");
      for (Statistics.Queue queue : statistics.queues()) {
        expectZero(queue.waiting(), "the waiters of " + queue.name());
        queue.refused().forEach((cause, count) -> refused.merge(cause, count, Long::sum));
        waits += queue.waits();
      }
    }
    System.out.printf(
        "%,d statements, %,d waits, %d reloads, refused: %s%n",
        statements(), waits, reloads, refused);
    if (heap.size() == SAMPLES) {
      // The first samples see the caches fill.
      double growth = Collections.min(heap.subList(8, 10)) - Collections.min(heap.subList(3, 5));
      System.out.println("Heap growth: " + Figure.verdict(growth, MOST_GROWTH_MB, " MB"));
      if (growth > MOST_GROWTH_MB) {
        faults.add("the heap grew");
      }
    } else {
      faults.add("the run ended early");
    }
  }

  private void expectZero(long count, String what) {
    if (count != 0) {
      faults.add(what + ": " + count);
    }
  }
}
