package io.sluice.demo;

import java.io.PrintStream;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.sql.DataSource;

/** One run: reports without a pause, and short queries at a fixed rate. */
public final class Load {
  private interface Query {
    void run(DataSource source) throws SQLException;
  }

  private final Orders orders;
  private final Pool pool;
  private final DataSource source;
  private final Clients clients;
  private final Queue<Span> shorts = new ConcurrentLinkedQueue<>();

  /** The clients use the source, which is the pool or Sluice over it. */
  public Load(Orders orders, Pool pool, DataSource source, Duration length) {
    this.orders = orders;
    this.pool = pool;
    this.source = source;
    this.clients = new Clients(length);
  }

  /** Prints a dot each second. No query is left running when this returns or throws. */
  Run run(String title, int reportClients, PrintStream out) throws InterruptedException {
    clients.atFixedRate(
        Plan.SHORT_CLIENTS,
        Plan.SHORT_PER_SECOND,
        (client, due) -> shorts.add(time(client, due, orders::shortQuery)));
    return withReports(title, reportClients, out);
  }

  /** The short queries are reports too, over a smaller table and from as many clients. */
  public Run runBeside(Orders smaller, String title, int reportClients, PrintStream out)
      throws InterruptedException {
    clients.withoutPause(
        reportClients, (client, due) -> shorts.add(time(client, due, smaller::report)));
    return withReports(title, reportClients, out);
  }

  private Run withReports(String title, int reportClients, PrintStream out)
      throws InterruptedException {
    out.printf("%-26s", title);
    Queue<Span> reports = new ConcurrentLinkedQueue<>();
    clients.withoutPause(
        reportClients, (client, due) -> reports.add(time(client, due, orders::report)));
    try {
      clients.await(() -> out.append('.').flush());
    } finally {
      out.println();
    }
    return new Run(title, List.copyOf(shorts), List.copyOf(reports));
  }

  private Span time(int client, long due, Query query) {
    String error = null;
    try {
      query.run(source);
    } catch (SQLException e) {
      error = e.toString();
    }
    long ended = clients.now();
    long borrowed = clients.since(pool.lastBorrowed());
    long started = borrowed < due ? ended : Math.min(borrowed, ended); // It may never have run.
    return new Span(client, due / 1e6, started / 1e6, ended / 1e6, error);
  }
}
