package io.sluice.demo;

import java.io.PrintStream;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import javax.sql.DataSource;

/**
 * The clients of one run. A report client asks again as soon as it has an answer. Short queries
 * fall due at a fixed rate, however the earlier ones fare, and are timed from then: a stall counts
 * against every query that it delays.
 */
public final class Load {
  private static final long SHORT_INTERVAL = TimeUnit.SECONDS.toNanos(1) / Plan.SHORT_PER_SECOND;

  private interface Query {
    void run(DataSource source) throws SQLException;
  }

  private final Orders orders;
  private final Pool pool;
  private final DataSource source;
  private final long length;
  private final long origin = System.nanoTime();
  private final AtomicLong nextShort = new AtomicLong();
  private volatile boolean abandoned;

  /** The clients use the source, which is the pool or Sluice over it. */
  public Load(Orders orders, Pool pool, DataSource source, Duration length) {
    this.orders = orders;
    this.pool = pool;
    this.source = source;
    this.length = length.toNanos();
  }

  /** Prints a dot each second. No query is left running when this returns or throws. */
  Run run(String title, int reportClients, PrintStream out) throws InterruptedException {
    return run(title, Plan.SHORT_CLIENTS, this::shortClient, reportClients, out);
  }

  /** Runs two equal groups of report clients. Those on the smaller table are the short ones. */
  public Run runBeside(Orders smaller, String title, int clients, PrintStream out)
      throws InterruptedException {
    return run(title, clients, client -> reportClient(client, smaller), clients, out);
  }

  private Run run(
      String title,
      int shortClients,
      IntFunction<List<Span>> shortClient,
      int reportClients,
      PrintStream out)
      throws InterruptedException {
    out.printf("%-26s", title);
    ExecutorService threads = Executors.newCachedThreadPool();
    List<CompletableFuture<List<Span>>> shorts = new ArrayList<>();
    List<CompletableFuture<List<Span>>> reports = new ArrayList<>();
    for (int i = 0; i < shortClients; i++) {
      int client = i;
      shorts.add(CompletableFuture.supplyAsync(() -> shortClient.apply(client), threads));
    }
    for (int i = 0; i < reportClients; i++) {
      int client = i;
      reports.add(CompletableFuture.supplyAsync(() -> reportClient(client, orders), threads));
    }
    threads.shutdown();
    try {
      while (!threads.awaitTermination(1, TimeUnit.SECONDS)) {
        out.print('.');
        out.flush();
      }
    } finally {
      abandoned = true;
      threads.awaitTermination(1, TimeUnit.MINUTES);
      out.println();
    }
    return new Run(title, collect(shorts), collect(reports));
  }

  private List<Span> shortClient(int client) {
    List<Span> spans = new ArrayList<>();
    for (long due; !abandoned && (due = nextShort.getAndAdd(SHORT_INTERVAL)) < length; ) {
      while (now() < due) {
        LockSupport.parkNanos(due - now());
      }
      spans.add(time(client, due, orders::shortQuery));
    }
    return spans;
  }

  private List<Span> reportClient(int client, Orders table) {
    List<Span> spans = new ArrayList<>();
    do {
      spans.add(time(client, now(), table::report));
    } while (!abandoned && now() < length);
    return spans;
  }

  private Span time(int client, long due, Query query) {
    String error = null;
    try {
      query.run(source);
    } catch (SQLException e) {
      error = e.toString();
    }
    long ended = now();
    long borrowed = pool.lastBorrowed() - origin;
    long started = borrowed < due ? ended : Math.min(borrowed, ended); // It may never have run.
    return new Span(client, due / 1e6, started / 1e6, ended / 1e6, error);
  }

  private long now() {
    return System.nanoTime() - origin;
  }

  private static List<Span> collect(List<CompletableFuture<List<Span>>> clients) {
    return clients.stream().flatMap(client -> client.join().stream()).toList();
  }
}
