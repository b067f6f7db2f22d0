package io.sluice.internal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Protocol.Command;

/**
 * An operator's requests to all JVMs of a cluster. A request is published, and each JVM writes its
 * reply into a hash that soon expires. Both use a connection of their own, so that a long reply
 * holds up no grant and no heartbeat. Whatever fails throws an unchecked exception.
 */
final class RedisRequests {
  static final String CHANNEL = "requests";
  private static final long POLL_NANOS = 5_000_000;

  private final String prefix;
  private final HostAndPort node;
  private final JedisClientConfig config;
  private final Timing timing;

  RedisRequests(String prefix, HostAndPort node, JedisClientConfig config, Timing timing) {
    this.prefix = prefix;
    this.node = node;
    this.config = config;
    this.timing = timing;
  }

  /** The replies that come in time, this JVM's included, by the name of their JVM. */
  Map<String, byte[]> ask(String request) {
    String id = UUID.randomUUID().toString();
    try (Connection redis = new Connection(node, config)) {
      long listeners = (Long) run(redis, Command.PUBLISH, prefix + CHANNEL, id + " " + request);
      long deadline = System.nanoTime() + 2 * timing.timeout().toNanos();
      while (((List<?>) run(redis, Command.HKEYS, key(id))).size() < listeners
          && deadline - System.nanoTime() > 0
          && !Thread.currentThread().isInterrupted()) {
        LockSupport.parkNanos(this, POLL_NANOS);
      }
      List<?> fields = (List<?>) run(redis, Command.HGETALL, key(id));
      run(redis, Command.DEL, key(id));
      Map<String, byte[]> replies = new TreeMap<>();
      for (int i = 0; i < fields.size(); i += 2) {
        replies.put(new String((byte[]) fields.get(i), UTF_8), (byte[]) fields.get(i + 1));
      }
      return replies;
    }
  }

  /** Replies to a message of the {@link #CHANNEL}. */
  void reply(String message, String jvm, Function<String, byte[]> responder) {
    String[] idAndRequest = message.split(" ", 2);
    String key = key(idAndRequest[0]);
    byte[] reply = responder.apply(idAndRequest[1]);
    try (Connection redis = new Connection(node, config)) {
      // Sent together, so that a JVM that dies between the two leaves no key for good.
      redis.sendCommand(new CommandArguments(Command.HSET).add(key).add(jvm).add(reply));
      run(redis, Command.PEXPIRE, key, Long.toString(timing.lease().toMillis()));
      redis.getOne();
    }
  }

  private String key(String id) {
    return prefix + "replies:" + id;
  }

  private static Object run(Connection redis, Command command, String... arguments) {
    return redis.executeCommand(new CommandArguments(command).addObjects(List.of(arguments)));
  }
}
