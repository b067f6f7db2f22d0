package io.sluice.internal.dialect;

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

/** Stands between one client and a test's PostgreSQL, and counts their round trips. */
final class Relay implements AutoCloseable {
  final AtomicInteger roundTrips = new AtomicInteger();
  final Connection connection;
  private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());

  /** With {@code asPooler}, it gives the client a made-up process id, as PgBouncer does. */
  Relay(TestDatabase database, boolean asPooler) throws IOException, SQLException {
    int port = URI.create(database.url().substring("jdbc:".length())).getPort();
    start(
        () -> {
          try (Socket client = listener.accept();
              Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
            client.setTcpNoDelay(true);
            start(() -> client.getInputStream().transferTo(server.getOutputStream()));
            answer(server.getInputStream(), client.getOutputStream(), asPooler);
          }
          return null;
        });
    connection =
        DriverManager.getConnection(
            database.url().replace(":" + port, ":" + listener.getLocalPort())
                + "&sslmode=disable&gssEncMode=disable");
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
