package io.sluice.bench;

import io.sluice.bench.nulldriver.NullDriver;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Threads that take turns at one slot, each joining the queue again as it leaves. The clock is read
 * inside the driver, and only the gap between the statements of two different threads counts: a
 * thread that finds the queue empty has been handed nothing.
 */
final class Convoy {
  private record Total(long nanos, long handOvers) {}

  private final CompletableFuture<Void> allQueued = new CompletableFuture<>();

  // Only the holder of the slot writes these.
  private volatile Total total = new Total(0, 0);
  private @Nullable Thread previous;
  private long previousTime;

  /** Takes sluice or semaphore, the number of waiters, platform or virtual, and an effort. */
  public static void main(String[] args) throws Exception {
    // Sluice would warn that the waiters may be holding a pool, and there is none.
    System.setProperty("org.slf4j.simpleLogger.log.io.sluice", "error");
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, e) -> {
          e.printStackTrace();
          System.exit(1);
        });
    Executor threads =
        args[2].equals("virtual")
            ? (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null)
            : task -> new Thread(task).start();
    Convoy convoy = new Convoy();
    convoy.start(args[0].equals("sluice"), Integer.parseInt(args[1]) + 1, threads);
    convoy.measure(Effort.valueOf(args[3]));
    System.exit(0);
  }

  private void start(boolean sluice, int clients, Executor threads) throws Exception {
    NullDriver.register(this::executing);
    String url = sluice ? SettingsFile.sluiceUrl(NullDriver.URL) : NullDriver.URL;
    Properties properties = SettingsFile.of(SettingsFile.limitedQueue(1)).connectionProperties();
    Semaphore semaphore = sluice ? null : new Semaphore(1, true);
    CountDownLatch started = new CountDownLatch(clients);
    for (int i = 0; i < clients; i++) {
      Connection connection = DriverManager.getConnection(url, properties);
      PreparedStatement statement = connection.prepareStatement(Scenarios.POINT_SQL);
      statement.setLong(1, i);
      threads.execute(
          () -> {
            started.countDown();
            takeTurns(statement, semaphore);
          });
    }
    started.await();
    allQueued.complete(null);
  }

  private static void takeTurns(PreparedStatement statement, @Nullable Semaphore semaphore) {
    try {
      while (true) {
        if (semaphore != null) {
          semaphore.acquire();
        }
        statement.executeQuery().close();
        if (semaphore != null) {
          semaphore.release();
        }
      }
    } catch (SQLException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private void executing() {
    allQueued.join();
    long now = System.nanoTime();
    Thread current = Thread.currentThread();
    if (previous != null && !previous.equals(current)) {
      Total before = total;
      total = new Total(before.nanos() + now - previousTime, before.handOvers() + 1);
    }
    previous = current;
    previousTime = now;
  }

  private void measure(Effort effort) throws InterruptedException {
    Thread.sleep((long) effort.warmUps * Effort.ITERATION_MILLIS);
    for (int i = 0; i < effort.measurements; i++) {
      Total from = total;
      Thread.sleep(Effort.ITERATION_MILLIS);
      Total to = total;
      if (to.handOvers() > from.handOvers()) { // If not, a later gap holds the pause.
        System.out.println(
            (double) (to.nanos() - from.nanos()) / (to.handOvers() - from.handOvers()));
      }
    }
  }
}
