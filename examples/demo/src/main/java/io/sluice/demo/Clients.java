package io.sluice.demo;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** Threads that make requests for a set time. Times are nanoseconds since this was created. */
public final class Clients {
  /** One request, which should be timed from when it was due. */
  public interface Request {
    void make(int client, long due);
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<CompletableFuture<?>> started = new ArrayList<>();
  private final long length;
  private final long origin = System.nanoTime();
  private volatile boolean abandoned;

  public Clients(Duration length) {
    this.length = length.toNanos();
  }

  /**
   * Requests fall due at a fixed rate, however the earlier ones fare, so a stall counts against
   * every request that it delays.
   */
  public void atFixedRate(int clients, int perSecond, Request request) {
    long interval = TimeUnit.SECONDS.toNanos(1) / perSecond;
    AtomicLong next = new AtomicLong();
    start(
        clients,
        client -> {
          for (long due; !abandoned && (due = next.getAndAdd(interval)) < length; ) {
            while (now() < due) {
              LockSupport.parkNanos(due - now());
            }
            request.make(client, due);
          }
        });
  }

  /** Each client asks again as soon as it has an answer. */
  public void withoutPause(int clients, Request request) {
    start(
        clients,
        client -> {
          do {
            request.make(client, now());
          } while (!abandoned && now() < length);
        });
  }

  private void start(int clients, IntConsumer loop) {
    for (int i = 0; i < clients; i++) {
      int client = i;
      started.add(CompletableFuture.runAsync(() -> loop.accept(client), threads));
    }
  }

  /** No request is left running when this returns or throws. */
  public void await(Runnable eachSecond) throws InterruptedException {
    threads.shutdown();
    try {
      while (!threads.awaitTermination(1, TimeUnit.SECONDS)) {
        eachSecond.run();
      }
    } finally {
      abandoned = true;
      threads.awaitTermination(1, TimeUnit.MINUTES);
    }
    started.forEach(CompletableFuture::join);
  }

  public long now() {
    return since(System.nanoTime());
  }

  long since(long nanoTime) {
    return nanoTime - origin;
  }
}
