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
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Threads that take turns at one slot, each joining the queue again as it leaves. The clock is read
 * inside the driver, and only the gap between the statements of two different threads counts: a
 * thread that finds the queue empty has been handed nothing.
 */
final class Convoy {
  private record Total(long nanos, long handOvers) {}

  /** A thread's first turns run in frames that were made before anything was compiled. */
  private static final int WARM_TURNS = 5;

  private final CompletableFuture<Void> allQueued = new CompletableFuture<>();

  // Only the holder of the slot writes these.
  private volatile Total total = new Total(0, 0);
  private @Nullable Thread previous;
  private long previousTime;

  /**
   * Takes sluice, semaphore or timed, the number of waiters, platform or virtual, and an effort.
   */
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
    int clients = Integer.parseInt(args[1]) + 1;
    convoy.start(args[0], clients, threads);
    convoy.awaitHandOvers((long) WARM_TURNS * clients);
    convoy.measure(Effort.valueOf(args[3]));
    System.exit(0);
  }

  private void start(String limiter, int clients, Executor threads) throws Exception {
    boolean sluice = limiter.equals("sluice");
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
            takeTurns(statement, semaphore, limiter.equals("timed"));
          });
    }
    started.await();
    allQueued.complete(null);
  }

  private static void takeTurns(
      PreparedStatement statement, @Nullable Semaphore semaphore, boolean timed) {
    try {
      while (true) {
        if (semaphore != null && !timed) {
          semaphore.acquire();
        } else if (semaphore != null && !semaphore.tryAcquire(5, TimeUnit.MINUTES)) {
          throw new IllegalStateException("A thread's turn never came");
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

  private void awaitHandOvers(long count) throws InterruptedException {
    while (total.handOvers() < count) {
      Thread.sleep(Effort.ITERATION_MILLIS);
    }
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
