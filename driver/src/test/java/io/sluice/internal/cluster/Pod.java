package io.sluice.internal.cluster;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.SluiceDataSource;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.execution.Execution;
import io.sluice.internal.jdbc.SluiceConnection;
import io.sluice.servers.TestDatabase;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** One set of queues in this JVM. To Redis it is a JVM like any other. */
final class Pod implements AutoCloseable {
  final Engine engine;
  final HikariDataSource pool;
  private final SluiceDataSource dataSource;
  private final String url;
  private final Connection console;
  private final List<Task<?>> tasks = new ArrayList<>();

  Pod(TestDatabase database, Path settings, int poolSize) throws SQLException {
    url = database.sluiceUrl(settings);
    pool = poolSize == 0 ? null : new HikariDataSource();
    if (pool != null) {
      pool.setJdbcUrl(database.url());
      pool.setMaximumPoolSize(poolSize);
    }
    dataSource = pool == null ? null : SluiceDataSource.wrap(pool, settings);
    console = DriverManager.getConnection(url);
    engine = console.unwrap(SluiceConnection.class).engine();
  }

  Connection connect() throws SQLException {
    return dataSource == null ? DriverManager.getConnection(url) : dataSource.getConnection();
  }

  String query(String sql) throws SQLException {
    try (Connection connection = connect()) {
      return Rig.query(connection, sql);
    }
  }

  /** Starts a statement in the current workload, and returns once it waits, runs or has ended. */
  Task<String> submit(String sql) {
    return submit(() -> query(sql));
  }

  Task<String> submit(Callable<String> work) {
    List<Execution> before = engine.executions();
    Task<String> task = Task.startInWorkload(work);
    tasks.add(task);
    Task.until(
        "the statement arrived",
        () ->
            task.isDone()
                || engine.executions().stream()
                    .filter(each -> !before.contains(each))
                    .anyMatch(
                        each ->
                            each.state() == Execution.State.RUNNING || each.blockedOn() != null));
    return task;
  }

  /** The names of the limits that statements wait for. */
  List<String> waitingFor() {
    return engine.executions().stream()
        .flatMap(each -> Stream.ofNullable(each.blockedOn()))
        .map(limit -> limit.name())
        .toList();
  }

  /** A column of the queue q in SHOW RESOURCE QUEUES. */
  String show(String column) throws SQLException {
    try (Statement statement = console.createStatement();
        ResultSet rows = statement.executeQuery("SHOW RESOURCE QUEUES")) {
      while (rows.next()) {
        if (rows.getString("queue").equals("q")) {
          return rows.getString(column);
        }
      }
      throw new AssertionError("There is no queue q");
    }
  }

  @Override
  public void close() throws SQLException {
    Task.until("all statements ended", () -> tasks.stream().allMatch(Task::isDone));
    console.close();
    if (dataSource != null) {
      dataSource.close();
    }
  }
}
