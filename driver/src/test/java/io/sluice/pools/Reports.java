package io.sluice.pools;

import io.sluice.SluiceDataSource;
import io.sluice.api.Workload;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import io.sluice.testing.Way;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * A wrapped pool, and a queue {@code reports} that is full while a report runs. The statement that
 * fills it is on a database of its own, so only the reports under test use the pool.
 */
final class Reports implements AutoCloseable {
  /** What an application does with its connection. */
  interface Use<T> {
    T on(Connection connection) throws Exception;
  }

  static final String LOOKUP = "select count(*) from t";
  private static final Workload REPORTS = Workload.current().withQueue("reports");

  final Rig queues;
  final TestDatabase database;
  final DataSource pool;
  final SluiceDataSource source;
  private Rig.Gate gate;

  Reports(Server server, String... settings) throws Exception {
    this(server, url -> Brand.HIKARI.create(url, 3), settings);
  }

  Reports(Server server, Pooled.Maker maker, String... settings) throws Exception {
    Stream<String> usual = Stream.of("queue.reports.active_statements=1", "deadlock_timeout=60m");
    queues =
        new Rig(
            Server.H2, Way.URL, Stream.concat(usual, Stream.of(settings)).toArray(String[]::new));
    database = server.newDatabase();
    database.execute("create table t(n int)", "insert into t values (1)");
    pool = maker.make(database.url());
    source = SluiceDataSource.wrap(pool, queues.settings);
    fillQueue();
  }

  void fillQueue() throws SQLException {
    gate = queues.gate();
    try (var scope = REPORTS.open()) {
      queues.submit(gate.sql);
    }
  }

  void freeQueue() throws SQLException {
    gate.open();
  }

  /** Makes a call in the queue. */
  static <T> T report(Callable<T> call) throws Exception {
    return REPORTS.wrap(call).call();
  }

  static String report(Connection connection, String sql) throws Exception {
    return report(() -> Rig.query(connection, sql));
  }

  /**
   * Uses a connection on a thread of its own, and returns once that has come to wait in the queue.
   */
  <T> Task<T> startWaiting(Use<T> use) {
    long before = queues.waiting();
    Task<T> task = start(use);
    Task.until("it waited", () -> task.isDone() || queues.waiting() > before);
    if (task.isDone()) {
      throw new AssertionError("It did not wait, and gave " + task.result());
    }
    return task;
  }

  <T> Task<T> start(Use<T> use) {
    return Task.start(
        () -> {
          try (Connection connection = source.getConnection()) {
            return use.on(connection);
          }
        });
  }

  /** The connections that the pool itself counts as lent. */
  int lent() throws SQLException {
    return Brand.lent(pool instanceof Tracing tracing ? tracing.pool() : pool);
  }

  /** A data source around a pool, such as tracing libraries make. */
  interface Tracing extends DataSource {
    DataSource pool();

    static Tracing around(DataSource pool) {
      InvocationHandler handler =
          (proxy, method, arguments) ->
              switch (method.getName()) {
                case "isWrapperFor" -> ((Class<?>) arguments[0]).isInstance(pool);
                case "unwrap", "pool" -> pool;
                default -> method.invoke(pool, arguments);
              };
      return (Tracing)
          Proxy.newProxyInstance(
              Tracing.class.getClassLoader(), new Class<?>[] {Tracing.class}, handler);
    }
  }

  @Override
  public void close() throws Exception {
    try (database;
        queues) {
      freeQueue();
      SluiceDataSource.wrap(pool instanceof Tracing tracing ? tracing.pool() : pool).close();
      source.close();
    }
  }
}
