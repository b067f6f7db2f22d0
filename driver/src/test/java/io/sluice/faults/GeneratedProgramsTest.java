package io.sluice.faults;

import static io.sluice.testing.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.api.Refusal;
import io.sluice.api.Workload;
import io.sluice.servers.Server;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Threads run generated programs through the data source, under generated limits that change
 * meanwhile. A seed fixes the programs and the settings, but not how the threads interleave.
 *
 * <p>The bare pool is sure to finish these programs: it has a connection for each thread that may
 * hold one while it needs another, one for each connection that stays open, and one more.
 */
@SuppressWarnings("ThreadPriorityCheck") // A yield only varies the interleaving.
class GeneratedProgramsTest {
  private static final String LOOKUP = "select n from t";
  private static final String REPORT = "select n as report from t";
  private static final String AUDIT = "select n as audit from t";
  private static final String WRITE = "insert into log values (1)";
  private static final int STEPS = 12;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("programs", 40));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theyFinishWithinTheLimitsAndAreRefusedOnlyAsASettingAsks(int seed) throws Exception {
    try (World world = new World(new SplittableRandom(seed))) {
      world.run();
    }
  }

  private interface Step {
    void run() throws Exception;
  }

  private interface Use {
    void on(Connection connection) throws Exception;
  }

  private static final class World implements AutoCloseable {
    private final SplittableRandom random;
    private final int poolSize;
    private final int maxConnections;
    private final int tenantMaxConnections;

    /** The settings that may refuse work. */
    private final List<String> lengths = new ArrayList<>();

    private final Rig rig;
    private final ReentrantLock cache = new ReentrantLock();
    private final AtomicInteger committed = new AtomicInteger();

    /** The connections of the queue "reports", and of its tenants, that had no right to pass. */
    private final Map<String, AtomicInteger> ordinary = new ConcurrentHashMap<>();

    World(SplittableRandom random) throws Exception {
      this.random = random;
      poolSize = oneOf(1, 1, 2, 3, 4, 5, 6);
      maxConnections = oneOf(1, 2, 3);
      tenantMaxConnections = oneOf(1, 2);
      List<String> settings =
          new ArrayList<>(
              List.of(
                  "deadlock_timeout=5ms",
                  "rule.r.sql_like=%report%",
                  "rule.r.queue=reports",
                  "rule.a.sql_like=%audit%",
                  "rule.a.queue=audit",
                  "queue.reports.max_connections=" + maxConnections,
                  "queue.reports.tenant_max_connections=" + tenantMaxConnections,
                  "queue.reports.active_statements=" + oneOf(1, 1, 2, 9),
                  "queue.audit.active_statements=1",
                  "queue.audit.max_connections=" + oneOf(1, 2, -1),
                  "queue.pg_default.max_connections=" + oneOf(2, -1, -1),
                  "pool_reserve=" + random.nextInt(poolSize + 1),
                  "pool_release=" + oneOf("transaction", "transaction", "transaction", "close")));
      for (String key :
          List.of(
              "queue.reports.max_queued", "queue.reports.tenant_max_queued", "pool_max_queued")) {
        if (random.nextInt(5) == 0) {
          settings.add(key + "=" + random.nextInt(2));
          lengths.add(key.replace("queue.reports.", ""));
        }
      }
      rig = new Rig(Server.H2, Way.DATA_SOURCE, settings.toArray(String[]::new));
      rig.pool.setMaximumPoolSize(poolSize);
      rig.pool.setConnectionTimeout(600_000);
      rig.database.execute(
          "create table t(n int)", "insert into t values (7)", "create table log(n int)");
      rig.engine();
    }

    void run() throws Exception {
      boolean keepsOne = poolSize > 1 && random.nextInt(3) == 0;
      int spare = poolSize - (keepsOne ? 2 : 1);
      // One connection is kept for all that wait without theirs. If its taker then needs a second,
      // a loader can still be shut out, so the two kinds of program are not mixed.
      boolean loads = random.nextInt(3) == 0;
      List<List<Step>> programs = new ArrayList<>();
      for (int thread = oneOf(2, 3, 4); thread >= 0; thread--) {
        boolean nests = !loads && thread < spare;
        programs.add(Stream.generate(() -> step(nests, loads)).limit(STEPS).toList());
      }
      try (Connection idle = keepsOne ? rig.connect() : null) {
        CyclicBarrier start = new CyclicBarrier(programs.size());
        List<Task<Object>> threads =
            programs.stream()
                .map(
                    program ->
                        Task.start(
                            () -> {
                              start.await();
                              for (Step step : program) {
                                unlessRefused(step);
                              }
                              return null;
                            }))
                .toList();
        try {
          threads.forEach(Task::result);
        } catch (AssertionError e) {
          throw new AssertionError(state(), e);
        }
      }
      assertThat(rig.database.queryLong("select count(*) from log")).isEqualTo(committed.get());
      assertThat(rig.pool.getHikariPoolMXBean().getActiveConnections()).isZero();
      assertThat(rig.engine().pendingCheckouts()).isZero();
      assertThat(rig.engine().heldConnections()).isEmpty();
      // The housekeeper may be in the middle of counting a connection anew.
      Task.until(
          "every count was zero",
          () -> rig.engine().limits().stream().allMatch(limit -> limit.used() == 0));
    }

    private String state() throws Exception {
      return "A pool of %d, under %s, with %s and %s"
          .formatted(
              poolSize,
              Files.readAllLines(rig.settings),
              execute("SHOW QUEUE ACTIVITY"),
              execute("SHOW QUEUE CONNECTIONS"));
    }

    private Object execute(String sql) throws SQLException {
      return Sluice.execute(rig.engine().statistics().name(), sql);
    }

    private Step step(boolean nests, boolean loads) {
      return switch (random.nextInt(nests ? 10 : 7)) {
        case 0 -> ordinaryReport();
        case 1 -> checkout(statement());
        case 2 -> checkout(transaction(() -> {}));
        case 3 -> checkout(longLived());
        case 4 -> reload();
        case 5, 6 -> checkout(loads ? loader() : statement());
        case 7 -> checkout(nested());
        case 8 -> checkout(transaction(checkout(transaction(() -> {})))); // REQUIRES_NEW
        default -> checkout(cursorWithWorkers());
      };
    }

    private Workload workload() {
      Workload workload =
          oneOf(
              Workload.current(),
              Workload.current(),
              Workload.current().withTag("job"),
              Workload.current().withQueue("reports"),
              Workload.current().withQueue("audit"));
      return oneOf(workload, workload.withTenant("a"), workload.withTenant("b").withPriority(30));
    }

    private Step checkout(Use use) {
      return checkout(workload(), use);
    }

    private Step checkout(Workload workload, Use use) {
      return () -> {
        try (var scope = workload.open();
            Connection connection = rig.connect()) {
          Thread.yield();
          use.on(connection);
        }
      };
    }

    private Step ordinaryReport() {
      String tenant = oneOf("a", "b");
      AtomicInteger ofQueue = ordinary.computeIfAbsent("", any -> new AtomicInteger());
      AtomicInteger ofTenant = ordinary.computeIfAbsent(tenant, any -> new AtomicInteger());
      return checkout(
          Workload.current().withQueue("reports").withTenant(tenant),
          connection -> {
            int inQueue = ofQueue.incrementAndGet();
            int inTenant = ofTenant.incrementAndGet();
            try {
              assertThat(inQueue).isLessThanOrEqualTo(maxConnections);
              assertThat(inTenant).isLessThanOrEqualTo(tenantMaxConnections);
              assertThat(query(connection, REPORT)).isEqualTo("7");
            } finally {
              ofTenant.decrementAndGet();
              ofQueue.decrementAndGet();
            }
          });
    }

    private Use statement() {
      String sql = oneOf(LOOKUP, REPORT, REPORT, AUDIT);
      return connection -> assertThat(query(connection, sql)).isEqualTo("7");
    }

    /** It goes from queue to queue, and carries on after a refusal. */
    private Use longLived() {
      List<Use> uses = Stream.generate(this::statement).limit(5).toList();
      return connection -> {
        for (Use use : uses) {
          unlessRefused(() -> use.on(connection));
          Thread.yield();
        }
      };
    }

    private Use nested() {
      Use around = statement();
      Step inner = checkout(longLived());
      return connection -> {
        unlessRefused(() -> around.on(connection));
        inner.run();
        around.on(connection);
      };
    }

    private Use transaction(Step inside) {
      Use first = statement();
      Use last = statement();
      return connection -> {
        connection.setAutoCommit(false);
        first.on(connection);
        query(connection, WRITE);
        inside.run();
        last.on(connection);
        connection.commit();
        committed.incrementAndGet();
      };
    }

    private Use loader() {
      Use load = statement();
      return connection -> {
        cache.lock();
        try {
          load.on(connection);
        } finally {
          cache.unlock();
        }
      };
    }

    private Use cursorWithWorkers() {
      String sql = "select x as " + oneOf("n", "report", "audit") + " from system_range(1, 2)";
      List<Step> jobs = List.of(checkout(statement()), checkout(transaction(() -> {})));
      return connection -> {
        try (Statement cursor = connection.createStatement()) {
          cursor.execute("set lazy_query_execution true");
          ResultSet rows = cursor.executeQuery(sql);
          while (rows.next()) {
            jobs.stream().map(this::startWorker).toList().forEach(Task::result);
          }
        }
      };
    }

    private Task<Object> startWorker(Step job) {
      Callable<Object> work =
          () -> {
            unlessRefused(job);
            return null;
          };
      return Task.start(Workload.current().wrap(work));
    }

    /** The limits of "reports" never rise above their first values. */
    private Step reload() {
      String change =
          oneOf(
              "queue.reports.max_connections = " + (1 + random.nextInt(maxConnections)),
              "queue.reports.tenant_max_connections = "
                  + (1 + random.nextInt(tenantMaxConnections)),
              "queue.audit.max_connections = " + oneOf(1, 2, -1),
              "queue.audit.active_statements = " + oneOf(1, 9),
              "queue.audit.mode = " + oneOf("enforce", "observe", "off"),
              "pool_reserve = " + random.nextInt(poolSize + 1));
      return () -> execute("SET GLOBAL sluice." + change);
    }

    private void unlessRefused(Step step) throws Exception {
      try {
        step.run();
      } catch (SQLException e) {
        boolean askedFor =
            e instanceof Refusal refusal
                && refusal.reason() == Refusal.Reason.FULL
                && lengths.stream().anyMatch(key -> e.getMessage().contains("no room in " + key));
        if (!askedFor) {
          throw e;
        }
      }
    }

    @SafeVarargs
    private <T> T oneOf(T... choices) {
      return choices[random.nextInt(choices.length)];
    }

    @Override
    public void close() throws IOException, SQLException {
      rig.close();
    }
  }
}
