package io.sluice.internal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.sluice.internal.config.ClusterSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.SslOptions;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisMovedDataException;
import redis.clients.jedis.exceptions.JedisNoScriptException;
import redis.clients.jedis.util.JedisURIHelper;

/**
 * The connections of one session: one for scripts and one for messages. Only it and {@link
 * RedisRequests} name the client library, and only what Jedis 6 has of it, since frameworks pick
 * the version. Whatever fails throws an unchecked exception, and ends the session.
 */
final class Redis implements AutoCloseable {
  /** Changes with the layout of the keys, so that versions which differ in it never meet. */
  private static final int FORMAT = 1;

  private final String prefix;
  private final List<String> keys = new ArrayList<>();
  private final Connection commands;
  private final Connection messages;
  private final Script admit = new Script(read("admit.lua"));
  private final Script store = new Script(read("store.lua"));

  final RedisRequests requests;

  /** In a Redis Cluster, the node that has the keys and then the others. Otherwise empty. */
  final List<InetSocketAddress> nodes = new ArrayList<>();

  /**
   * Connects through the first node that leads to the keys, and subscribes to the messages for this
   * JVM and for all.
   *
   * @param known the {@link #nodes} of the last session, which are tried before those that are set
   */
  static Redis connect(
      ClusterSettings settings, Timing timing, String jvm, List<InetSocketAddress> known) {
    Set<InetSocketAddress> seeds = new LinkedHashSet<>(known);
    seeds.addAll(settings.redis().nodes());
    JedisException failure = null;
    for (InetSocketAddress seed : seeds) {
      try {
        return new Redis(
            settings, timing, jvm, new HostAndPort(seed.getHostString(), seed.getPort()));
      } catch (JedisException e) {
        failure = failure == null ? e : failure;
      }
    }
    throw requireNonNull(failure);
  }

  private Redis(ClusterSettings settings, Timing timing, String jvm, HostAndPort seed) {
    // The braces put all keys in one slot of a Redis Cluster.
    prefix = "{" + settings.name() + "}:sluice" + FORMAT + ":";
    for (String key : List.of("jvms", "claims", "counts", "lanes", "waiting", "settings")) {
      keys.add(prefix + key);
    }
    JedisClientConfig config = config(settings.redis().uri(), (int) timing.timeout().toMillis());
    HostAndPort owner = seed;
    Connection first = new Connection(seed, config);
    Connection second = null;
    try {
      try {
        first.executeCommand(new CommandArguments(Command.EXISTS).add(keys.get(0)));
      } catch (JedisMovedDataException moved) {
        owner = moved.getTargetNode();
        close(first);
        first = new Connection(owner, config);
      }
      addNodes(first, owner);
      second = new Connection(owner, config);
      second.sendCommand(
          Command.SUBSCRIBE, prefix + jvm, prefix + "all", prefix + RedisRequests.CHANNEL);
      second.getMany(3).forEach(Redis::throwIfError);
      // Each heartbeat sends this JVM a message, so one that is overdue means a broken connection.
      second.setSoTimeout((int) timing.beat().plus(timing.timeout()).toMillis());
    } catch (RuntimeException e) {
      close(first);
      close(second);
      throw e;
    }
    commands = first;
    messages = second;
    requests = new RedisRequests(prefix, owner, config, timing);
  }

  private void addNodes(Connection to, HostAndPort owner) {
    try {
      Object ranges = to.executeCommand(new CommandArguments(Command.CLUSTER).add("SLOTS"));
      nodes.add(InetSocketAddress.createUnresolved(owner.getHost(), owner.getPort()));
      // A range is its first and last slot, and then a host and a port for each node that has it.
      for (Object range : (List<?>) ranges) {
        for (Object part : (List<?>) range) {
          if (part instanceof List<?> node
              && node.get(0) instanceof byte[] host
              && host.length > 1) {
            nodes.add(
                InetSocketAddress.createUnresolved(text(host), ((Long) node.get(1)).intValue()));
          }
        }
      }
    } catch (JedisDataException noClusterOrNoRight) {
      // The nodes of the settings are then the only ones to try.
    }
  }

  private static JedisClientConfig config(URI uri, int timeoutMillis) {
    DefaultJedisClientConfig.Builder config =
        DefaultJedisClientConfig.builder()
            .protocol(RedisProtocol.RESP2)
            .timeoutMillis(timeoutMillis)
            .user(JedisURIHelper.getUser(uri))
            .password(JedisURIHelper.getPassword(uri))
            .database(JedisURIHelper.getDBIndex(uri));
    // These options check the server's name as well as its certificate.
    return JedisURIHelper.isRedisSSLScheme(uri)
        ? config.sslOptions(SslOptions.builder().build()).build()
        : config.build();
  }

  private static void throwIfError(Object reply) {
    if (reply instanceof RuntimeException error) {
      throw error;
    }
  }

  /** Returns null if Redis does not know the session. */
  @Nullable List<?> admit(List<String> arguments) {
    return (List<?>) admit.run(keys, arguments);
  }

  /** Returns the version stored, or 0 if Redis had another than the expected one. */
  long store(long expected, long version, String text) {
    List<String> arguments = List.of(Long.toString(expected), Long.toString(version), text);
    return (Long) requireNonNull(store.run(List.of(prefix + "settings"), arguments));
  }

  /** Hands on each message until the session ends, which is by an exception. */
  void listen(Consumer<String> toThisJvm, Runnable toAll, Consumer<String> request) {
    while (true) {
      List<?> message = (List<?>) messages.getUnflushedObject();
      if (text(message.get(1)).equals(prefix + "all")) {
        toAll.run();
      } else if (text(message.get(1)).equals(prefix + RedisRequests.CHANNEL)) {
        request.accept(text(message.get(2)));
      } else {
        toThisJvm.accept(text(message.get(2)));
      }
    }
  }

  static String text(Object reply) {
    return new String((byte[]) reply, UTF_8);
  }

  @Override
  public void close() {
    close(commands);
    close(messages);
  }

  private static void close(@Nullable Connection connection) {
    try {
      if (connection != null) {
        connection.disconnect();
      }
    } catch (JedisConnectionException ignored) {
      // It is of no more use either way.
    }
  }

  private static String read(String resource) {
    try (InputStream in = requireNonNull(Redis.class.getResourceAsStream(resource))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Script {
    private final String source;
    private @Nullable String digest;

    Script(String source) {
      this.source = source;
    }

    @Nullable Object run(List<String> used, List<String> arguments) {
      try {
        return call(digest == null ? load() : digest, used, arguments);
      } catch (JedisNoScriptException flushed) {
        return call(load(), used, arguments);
      }
    }

    private String load() {
      CommandArguments load = new CommandArguments(Command.SCRIPT).add("LOAD").add(source);
      digest = text(commands.executeCommand(load));
      return digest;
    }

    private @Nullable Object call(String loaded, List<String> used, List<String> arguments) {
      return commands.executeCommand(
          new CommandArguments(Command.EVALSHA)
              .add(loaded)
              .add(used.size())
              .addObjects(used)
              .add(prefix)
              .addObjects(arguments));
    }
  }
}
