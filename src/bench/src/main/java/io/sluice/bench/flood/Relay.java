package io.sluice.bench.flood;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Forwards TCP from a loopback port to a database, with a delay on each request. It can stall. */
final class Relay implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final String databaseUrl;
  private final URI database;
  private final Duration delay;
  private final ServerSocket listener;
  private volatile long stalledUntil = System.nanoTime();

  Relay(String databaseUrl, Duration delay) throws IOException {
    this.databaseUrl = databaseUrl;
    this.database = URI.create(databaseUrl.substring("jdbc:".length()));
    this.delay = delay;
    this.listener = new ServerSocket(0, 100, InetAddress.getByName(database.getHost()));
    threads.execute(this::accept);
  }

  String url() {
    return databaseUrl.replace(":" + database.getPort() + "/", ":" + listener.getLocalPort() + "/");
  }

  /** Holds back all bytes, in both directions, from now until this long has passed. */
  void stall(Duration length) {
    stalledUntil = System.nanoTime() + length.toNanos();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(database.getHost(), database.getPort());
        threads.execute(() -> forward(client, server, delay));
        threads.execute(() -> forward(server, client, Duration.ZERO));
      }
    } catch (IOException e) {
      if (!listener.isClosed()) {
        throw new IllegalStateException("The relay cannot reach the database", e);
      }
    }
  }

  private void forward(Socket from, Socket to, Duration latency) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      OutputStream out = to.getOutputStream();
      byte[] buffer = new byte[16_384];
      for (int length; (length = in.read(buffer)) >= 0; ) {
        long due = System.nanoTime() + latency.toNanos();
        for (long left; (left = Math.max(due, stalledUntil) - System.nanoTime()) > 0; ) {
          LockSupport.parkNanos(left);
        }
        out.write(buffer, 0, length);
      }
    } catch (IOException e) {
      // One side has closed, and now both are.
    }
  }

  /** Each connection's threads end when its client closes it. */
  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }
}
