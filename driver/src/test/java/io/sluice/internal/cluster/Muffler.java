package io.sluice.internal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.testing.Task;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A relay to a test's Redis that can drop what subscribers are sent, as a firewall may. */
final class Muffler implements AutoCloseable {
  private static final InetAddress HOST = InetAddress.getLoopbackAddress();

  private final ServerSocket listener = new ServerSocket(0, 10, HOST);
  private final Set<Socket> subscribers = ConcurrentHashMap.newKeySet();
  private final Set<Socket> silenced = ConcurrentHashMap.newKeySet();

  Muffler(int redisPort) throws IOException {
    Task.start(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket redis = new Socket(HOST, redisPort);
            Task.start(() -> copy(client, redis));
            Task.start(() -> copy(redis, client));
          }
        });
  }

  String uri() {
    return "redis://127.0.0.1:" + listener.getLocalPort();
  }

  /** Those that are made later work. */
  void silenceSubscriptions() {
    silenced.addAll(subscribers);
  }

  boolean hasSubscription() {
    return !silenced.containsAll(subscribers);
  }

  private Object copy(Socket from, Socket to) throws IOException {
    try (to) {
      byte[] bytes = new byte[1 << 16];
      for (int count; (count = from.getInputStream().read(bytes)) > 0; ) {
        if (new String(bytes, 0, count, UTF_8).contains("\r\nSUBSCRIBE\r\n")) {
          subscribers.add(from);
        }
        if (!silenced.contains(to)) {
          to.getOutputStream().write(bytes, 0, count);
        }
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
