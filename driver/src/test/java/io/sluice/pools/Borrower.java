package io.sluice.pools;

import io.sluice.api.Workload;
import io.sluice.testing.Rig;
import io.sluice.testing.Task;
import java.sql.Connection;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A thread that calls {@code getConnection}, and then does what the test gives it. */
final class Borrower implements AutoCloseable {
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Workload workload;
  private final Future<Connection> connection;

  /** Returns once it has a connection, waits for one in Sluice, or has been refused. */
  Borrower(Pooled pooled, Workload workload) {
    int before = pooled.rig.engine().pendingCheckouts();
    long waiting = waitingInQueues(pooled);
    int inQueues = pooled.rig.engine().work().size();
    this.workload = workload;
    this.connection = start(pooled::connect);
    Task.until(
        "the checkout arrived",
        () ->
            connection.isDone()
                || waitingInQueues(pooled) > waiting
                || (pooled.rig.engine().pendingCheckouts() > before
                    && pooled.rig.engine().work().size() == inQueues
                    && pooled.poolLimits().get(0).hasWaiters()));
  }

  private static long waitingInQueues(Pooled pooled) {
    return pooled.rig.engine().activity().stream().filter(one -> one.blockedOn() != null).count();
  }

  private <T> Future<T> start(Callable<T> work) {
    return thread.submit(
        () -> {
          try (var scope = workload.open()) {
            return work.call();
          }
        });
  }

  boolean isWaiting() {
    return !connection.isDone();
  }

  /** Waits for the checkout to succeed. */
  Borrower admitted() {
    result(connection);
    return this;
  }

  Throwable refusal() {
    return failure(connection);
  }

  <T> Future<T> start(Reports.Use<T> use) {
    return start(() -> use.on(connection.get()));
  }

  <T> T call(Reports.Use<T> use) {
    return result(start(use));
  }

  String query(String sql) {
    return call(own -> Rig.query(own, sql));
  }

  Future<String> submit(String sql) {
    return start(own -> Rig.query(own, sql));
  }

  /** Begins a transaction with a statement. */
  Borrower begin(String sql) {
    call(
        own -> {
          own.setAutoCommit(false);
          return Rig.query(own, sql);
        });
    return this;
  }

  static <T> T result(Future<T> work) {
    return Task.start(work::get).result();
  }

  static Throwable failure(Future<?> work) {
    return Task.start(work::get).failure().getCause();
  }

  /** Closes the connection, after what it has been given to do. */
  @Override
  public void close() {
    if (!thread.isShutdown()) {
      var unused =
          start(
              own -> {
                own.close();
                return null;
              });
      thread.shutdown();
    }
  }

  void closeAndWait() {
    close();
    Task.until("it closed its connection", thread::isTerminated);
  }
}
