package io.sluice.bench;

import io.sluice.bench.nulldriver.NullDriver;
import io.sluice.servers.TestRedis;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.util.ListStatistics;
import org.redisson.Redisson;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import redis.clients.jedis.Jedis;

/** What a shared limit costs, how full it stays, and how much one Redis carries. */
final class Cluster {
  private static final String SQL = "select name from customers where id = 1";
  private static final long PAUSE_NANOS = 300_000;
  private static final long LOAD_NANOS = 2_000_000_000;
  private static final int THREADS = 48;

  private Cluster() {}

  static void run(Request request) throws Exception {
    List<String> cases = List.of("slot", "busy", "load");
    request.allowOnly(cases);
    NullDriver.register(() -> {});
    try (TestRedis redis = new TestRedis().start();
        Jedis plain = new Jedis("127.0.0.1", redis.port())) {
      for (String name : request.pick(cases)) {
        switch (name) {
          case "slot" -> slot(redis, plain, request.effort());
          case "busy" -> Saturation.run(settings(redis, name, Saturation.LIMIT));
          default -> load(redis, plain);
        }
      }
      Thread.sleep(3000); // Lets the members leave before Redis does.
    }
  }

  /** Each file makes a member of its own. */
  private static SettingsFile settings(TestRedis redis, String cluster, int limit)
      throws IOException {
    return SettingsFile.of(
        SettingsFile.limitedQueue(limit)
            + "pool_size = 1000\nqueue.app.scope = cluster\ncluster.name = %s\ncluster.redis = %s\n"
                .formatted(cluster, redis.uri()));
  }

  private static Connection connect(SettingsFile settings) throws SQLException {
    return DriverManager.getConnection(
        SettingsFile.sluiceUrl(NullDriver.URL), settings.connectionProperties());
  }

  private static void slot(TestRedis redis, Jedis plain, Effort effort) throws Exception {
    Config config = new Config();
    config.useSingleServer().setAddress(redis.uri());
    RedissonClient redisson = Redisson.create(config);
    try (Connection connection = connect(settings(redis, "slot", 4));
        PreparedStatement statement = connection.prepareStatement(SQL)) {
      RPermitExpirableSemaphore semaphore = redisson.getPermitExpirableSemaphore("slot");
      semaphore.trySetPermits(4);
      Map<String, Callable<?>> ways = new LinkedHashMap<>();
      ways.put("PING", plain::ping);
      ways.put("Sluice", () -> query(statement));
      ways.put("Redisson", () -> semaphore.tryRelease(semaphore.acquire(10, TimeUnit.SECONDS)));
      compare("back to back", ways, 0, effort);
      compare("with a pause between them", ways, PAUSE_NANOS, effort);
    } finally {
      redisson.shutdown();
    }
  }

  /** The ways take turns, so that a drift of the machine meets them all. */
  private static void compare(
      String title, Map<String, Callable<?>> ways, long pause, Effort effort) throws Exception {
    Map<String, ListStatistics> samples = new LinkedHashMap<>();
    for (int round = -3 * effort.warmUps; round < effort.measurements; round++) {
      for (Map.Entry<String, Callable<?>> way : ways.entrySet()) {
        double micros = micros(way.getValue(), pause);
        if (round >= 0) {
          samples.computeIfAbsent(way.getKey(), name -> new ListStatistics()).addValue(micros);
        }
      }
    }
    System.out.printf("%nMicroseconds to take and give back a free slot, %s%n", title);
    samples.forEach((name, times) -> System.out.printf("  %-9s %s%n", name, Figure.of(times)));
    List<Double> medians = samples.values().stream().map(each -> Figure.of(each).median()).toList();
    System.out.println("  " + Figure.verdict(medians.get(1) / medians.get(2), 0.5, " x Redisson"));
  }

  private static double micros(Callable<?> way, long pause) throws Exception {
    long end = System.nanoTime() + Effort.ITERATION_MILLIS * 1_000_000L;
    long spent = 0;
    int count = 0;
    for (long start = System.nanoTime(); start - end < 0; start = System.nanoTime()) {
      way.call();
      spent += System.nanoTime() - start;
      count++;
      // A way that waited for another thread may have left a permit, which ends a park at once.
      for (long until = System.nanoTime() + pause; until - System.nanoTime() > 0; ) {
        LockSupport.parkNanos(until - System.nanoTime());
      }
    }
    return spent / 1e3 / count;
  }

  private static void load(TestRedis redis, Jedis plain) throws Exception {
    String row = "%8s %6s %14s %24s%n";
    System.out.printf("%n%d threads of empty statements%n", THREADS);
    System.out.printf(row, "members", "limit", "admissions/s", "Redis CPU us/admission");
    for (int members : List.of(1, 12, THREADS)) {
      for (int limit : List.of(1000, 4)) {
        List<SettingsFile> files = new ArrayList<>();
        for (int i = 0; i < members; i++) {
          files.add(settings(redis, "load" + members + "-" + limit, limit));
        }
        List<Connection> connections = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
          connections.add(connect(files.get(i % members)));
        }
        admit(connections);
        double before = cpuSeconds(plain);
        long count = admit(connections);
        long micros = Math.round((cpuSeconds(plain) - before) * 1e6 / count);
        System.out.printf(row, members, limit, count * 1_000_000_000 / LOAD_NANOS, micros);
        for (Connection connection : connections) {
          connection.close();
        }
      }
    }
  }

  private static long admit(List<Connection> connections) throws Exception {
    long end = System.nanoTime() + LOAD_NANOS;
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<Long>> counts = new ArrayList<>();
    for (Connection connection : connections) {
      counts.add(threads.submit(() -> admitUntil(end, connection)));
    }
    threads.shutdown();
    long sum = 0;
    for (Future<Long> count : counts) {
      sum += count.get();
    }
    return sum;
  }

  private static long admitUntil(long end, Connection connection) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(SQL)) {
      long count = 0;
      for (; System.nanoTime() - end < 0; count++) {
        query(statement);
      }
      return count;
    }
  }

  private static boolean query(PreparedStatement statement) throws SQLException {
    try (ResultSet rows = statement.executeQuery()) {
      return rows.next();
    }
  }

  private static double cpuSeconds(Jedis plain) {
    return plain
        .info("cpu")
        .lines()
        .filter(line -> line.matches("used_cpu_(sys|user):.*"))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.indexOf(':') + 1)))
        .sum();
  }
}
