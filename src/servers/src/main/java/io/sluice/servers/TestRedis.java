package io.sluice.servers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A Redis of one's own, which keeps nothing on disk and can be killed, hung and started again. */
public final class TestRedis implements AutoCloseable {
  /** Ends the server when the pipe from this JVM closes, as it does if the JVM is killed. */
  private static final String WATCHER = "\"$@\" </dev/null & read -r _; kill -s KILL $!; wait";

  private final int port = freePort();
  private final Path folder = Files.createTempDirectory("sluice-redis");
  private @Nullable Process watcher;

  /** Picks a port, and starts nothing yet. */
  public TestRedis() throws IOException {}

  public static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }

  public int port() {
    return port;
  }

  public String uri() {
    return "redis://" + Daemon.HOST + ":" + port;
  }

  /** Starts it empty, and returns once it listens. */
  public TestRedis start(String... options) throws IOException {
    List<String> command = new ArrayList<>(List.of("sh", "-c", WATCHER, "sh"));
    command.add(program("redis-server"));
    command.addAll(List.of("--bind", Daemon.HOST, "--port", "" + port, "--save", ""));
    command.addAll(List.of(options));
    Path log = folder.resolve("server.log");
    watcher =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
    while (!Files.readString(log).contains("Ready to accept connections")) {
      if (System.nanoTime() - deadline > 0) {
        kill();
        throw new IOException("redis-server did not start:\n" + Files.readString(log));
      }
      LockSupport.parkNanos(5_000_000);
    }
    return this;
  }

  /** Runs redis-cli against it, and returns what that printed. */
  public String cli(String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(List.of(program("redis-cli"), "-h", Daemon.HOST, "-p", "" + port));
    command.addAll(List.of(arguments));
    return Programs.run(command).strip();
  }

  /** STOP hangs it with its connections open, and CONT lets it go on. */
  public void signal(String name) throws IOException {
    if (watcher != null) {
      signal(watcher.children().findFirst().orElseThrow(), name);
    }
  }

  public static void signal(ProcessHandle process, String name) throws IOException {
    Programs.run(List.of("sh", "-c", "kill -s " + name + " " + process.pid()));
  }

  public void kill() throws IOException {
    if (watcher != null) {
      watcher.getOutputStream().close();
      watcher.onExit().join();
      watcher = null;
    }
  }

  @Override
  public void close() throws IOException {
    kill();
    Programs.run(List.of("rm", "-rf", folder.toString()));
  }

  private static String program(String name) {
    return Programs.find(name, List.of()).stream()
        .findFirst()
        .orElseThrow(() -> Programs.missing(name + " is not installed"))
        .toString();
  }
}
