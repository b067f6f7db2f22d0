package io.sluice.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.Sluice;
import io.sluice.SluiceDataSource;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.execution.Execution;
import io.sluice.internal.jdbc.SluiceConnection;
import io.sluice.internal.routing.Router;
import io.sluice.servers.Product;
import io.sluice.servers.Server;
import io.sluice.servers.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/**
 * Sluice with settings of its own, on a fresh database. A {@link Gate} keeps statements running for
 * as long as a test wants, so that no test sleeps.
 */
public final class Rig implements AutoCloseable {
  public static final int POOL_SIZE = 10;
  private static final AtomicInteger GATES = new AtomicInteger(1000);

  public final TestDatabase database;
  public final Path settings;

  /** The pool under the data source; null for {@link Way#URL}. */
  public final HikariDataSource pool;

  private final SluiceDataSource dataSource;
  private final List<Gate> gates = new CopyOnWriteArrayList<>();
  private final List<Task<?>> tasks = new CopyOnWriteArrayList<>();
  private volatile Engine engine;

  public Rig(Product product, Way way, String... lines) throws IOException, SQLException {
    database = product.newDatabase();
    settings = Files.createTempDirectory("sluice").resolve("sluice.properties");
    Files.write(settings, List.of(lines));
    if (way == Way.DATA_SOURCE) {
      pool = new HikariDataSource();
      pool.setJdbcUrl(database.url());
      pool.setMaximumPoolSize(POOL_SIZE);
      pool.setMinimumIdle(0);
      dataSource = SluiceDataSource.wrap(pool, settings);
    } else {
      pool = null;
      dataSource = null;
    }
  }

  /** Each of these products by each way in, for {@code @MethodSource}. */
  public static Stream<Arguments> cases(Product... products) {
    return Stream.of(products)
        .flatMap(product -> Stream.of(Way.values()).map(way -> Arguments.of(product, way)));
  }

  public Connection connect() throws SQLException {
    Connection connection =
        dataSource == null
            ? DriverManager.getConnection(database.sluiceUrl(settings))
            : dataSource.getConnection();
    engine = connection.unwrap(SluiceConnection.class).engine();
    return connection;
  }

  /** The first cell of a query on a connection of its own. */
  public String query(String sql) throws SQLException {
    try (Connection connection = connect()) {
      return query(connection, sql);
    }
  }

  /** The rows of one of Sluice's own statements, which needs no connection and no superuser. */
  public List<Map<String, Object>> show(String sql) throws SQLException {
    return Sluice.execute(engine().monitor().name(), sql);
  }

  /** The first cell, or the update count. */
  public static String query(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return String.valueOf(statement.getUpdateCount());
      }
      try (ResultSet rows = statement.getResultSet()) {
        return rows.next() ? rows.getString(1) : null;
      }
    }
  }

  /**
   * Starts a statement in the current workload, and returns once it waits, if only for a
   * connection, runs or has ended.
   */
  public Task<String> submit(String sql) {

    List<Execution> before = engine().executions();
    int pending = engine().pendingCheckouts();
    Task<String> task = Task.startInWorkload(() -> query(sql));
    tasks.add(task);
    Task.until(
        "the statement arrived",
        () ->
            task.isDone()
                || engine().pendingCheckouts() > pending
                || engine().executions().stream()
                    .anyMatch(each -> !before.contains(each) && hasArrived(each)));
    return task;
  }

  private static boolean hasArrived(Execution execution) {
    return execution.state().compareTo(Execution.State.QUEUED) > 0 || execution.blockedOn() != null;
  }

  /** HikariCP learns of an abort only as it takes the connection back, and then throws. */
  public static void closeAborted(Connection connection) {
    try {
      connection.close();
    } catch (SQLException e) {
      assertThat(e.getSQLState()).startsWith("08");
    }
  }

  public Engine engine() {
    if (engine == null) {
      try {
        connect().close();
      } catch (SQLException e) {
        throw new AssertionError(e);
      }
    }
    return engine;
  }

  /** The statements counted against a queue's {@code active_statements}. */
  public long running(String queue) {
    return engine().router().queue(queue).limits().statements.used();
  }

  public long waiting() {
    return engine().executions().stream().filter(each -> each.blockedOn() != null).count();
  }

  /** Whether just this many statements are inside the driver. */
  public boolean isRunning(int count) {
    return engine().executions().stream()
            .filter(each -> each.state() == Execution.State.RUNNING)
            .count()
        == count;
  }

  public void awaitRunning(String queue, int count) {
    Task.until(count + " statements ran", () -> running(queue) == count);
  }

  public void awaitWaiting(int count) {
    Task.until(count + " statements waited", () -> waiting() == count);
  }

  /** Replaces the settings file, and returns once the edit applies. */
  public void edit(String... lines) throws IOException {
    Router before = engine().router();
    Path draft = Files.write(settings.resolveSibling("draft"), List.of(lines));
    Files.move(draft, settings, StandardCopyOption.ATOMIC_MOVE);
    // An engine reads its file only while it has a connection or an open pool.
    try (Connection ignored = pool == null ? connect() : null) {
      Task.until("the edit applied", () -> engine().router() != before);
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  /** A closed gate. */
  public Gate gate() throws SQLException {
    if (gates.isEmpty()) {
      database.execute(
          switch (database.server()) {
            case H2 -> "create alias gate for '" + H2Gate.class.getName() + ".gate'";
            case POSTGRESQL ->
                "create function gate(n int) returns int language sql as"
                    + " 'select pg_advisory_xact_lock_shared(n); select n'";
            case MARIADB, MYSQL ->
                "create function gate(n int) returns int no sql return"
                    + " n + 0 * get_lock(concat(database(), n), 600)"
                    + " + 0 * coalesce(release_lock(concat(database(), n)), 0)";
          });
    }
    Gate gate = new Gate();
    gates.add(gate);
    return gate;
  }

  public void openGates() throws SQLException {
    for (Gate gate : gates) {
      gate.open();
    }
  }

  @Override
  public void close() throws IOException, SQLException {
    openGates();
    Task.until("all statements ended", () -> tasks.stream().allMatch(Task::isDone));
    if (dataSource != null) {
      dataSource.close();
    }
    database.close();
    try (Stream<Path> files = Files.list(settings.getParent())) {
      for (Path file : new ArrayList<>(files.toList())) {
        Files.delete(file);
      }
    }
    Files.delete(settings.getParent());
  }

  /** A SQL function that does not return until the gate is opened. */
  public final class Gate {
    public final int number = GATES.incrementAndGet();

    /** The call, to put in a statement. */
    public final String call = "gate(" + number + ")";

    /** A query that runs until the gate is opened, and returns its number. */
    public final String sql = "select " + call;

    private Connection holder;

    private Gate() throws SQLException {
      if (database.server() == Server.H2) {
        H2Gate.CLOSED.put(number, new CountDownLatch(1));
      } else {
        holder = database.connect();
        query(
            holder,
            database.server() == Server.POSTGRESQL
                ? "select pg_advisory_lock(" + number + ")"
                : "select get_lock(concat(database(), " + number + "), 0)");
      }
    }

    public void open() throws SQLException {
      CountDownLatch latch = H2Gate.CLOSED.remove(number);
      if (latch != null) {
        latch.countDown();
      }
      if (holder != null) {
        holder.close();
      }
    }
  }
}
