package io.sluice.internal.dialect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sluice.servers.TestDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** Stands between clients and a test's PostgreSQL, and counts their round trips. */
final class Relay implements AutoCloseable {
  final AtomicInteger roundTrips = new AtomicInteger();
  final Connection connection;
  final String url;

  /** Rewrites what clients send. It must keep the length. */
  volatile UnaryOperator<String> rewrite = UnaryOperator.identity();

  private final ServerSocket listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());

  /** With {@code asPooler}, it gives the client a made-up process id, as PgBouncer does. */
  Relay(TestDatabase database, boolean asPooler) throws IOException, SQLException {
    int port = URI.create(database.url().substring("jdbc:".length())).getPort();
    start(
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            start(() -> serve(client, port, asPooler));
          }
          return null;
        });
    url =
        database.url().replace(":" + port, ":" + listener.getLocalPort())
            + "&sslmode=disable&gssEncMode=disable";
    connection = DriverManager.getConnection(url);
  }

  private Void serve(Socket client, int port, boolean asPooler) throws IOException {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
      client.setTcpNoDelay(true);
      start(() -> forward(client.getInputStream(), server.getOutputStream()));
      answer(server.getInputStream(), client.getOutputStream(), asPooler);
    }
    return null;
  }

  private Void forward(InputStream client, OutputStream server) throws IOException {
    try (server) {
      byte[] buffer = new byte[65536];
      for (int size = client.read(buffer); size > 0; size = client.read(buffer)) {
        server.write(rewrite.apply(new String(buffer, 0, size, ISO_8859_1)).getBytes(ISO_8859_1));
      }
    }
    return null;
  }

  private void answer(InputStream server, OutputStream client, boolean asPooler)
      throws IOException {
    for (byte[] head = server.readNBytes(5); head.length == 5; head = server.readNBytes(5)) {
      byte[] body = server.readNBytes(ByteBuffer.wrap(head).getInt(1) - 4);
      if (head[0] == 'Z') {
        roundTrips.incrementAndGet();
      } else if (head[0] == 'K' && asPooler) {
        body[0] ^= 0x40;
      }
      client.write(head);
      client.write(body);
    }
  }

  private static void start(Callable<?> task) {
    new Thread(new FutureTask<>(task)).start();
  }

  @Override
  public void close() throws IOException, SQLException {
    connection.close();
    listener.close();
  }
}
