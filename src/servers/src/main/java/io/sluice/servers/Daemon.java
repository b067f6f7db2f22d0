package io.sluice.servers;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A server in a process and a folder of its own.
 *
 * <p>A shell watches over it and reads a pipe from this JVM. A line stops the server. The end of
 * the pipe, which also comes when the JVM is killed, stops it and removes the folder.
 */
abstract class Daemon implements Instance {
  static final String HOST = "127.0.0.1";
  static final boolean ROOT = System.getProperty("user.name").equals("root");

  private static final String WATCHER =
      """
      folder=$1 stop=$2 kill=$3; shift 3
      trap '' HUP INT TERM
      "$@" </dev/null &
      if read -r _; then kill -s "$stop" $!; wait; else kill -s "$kill" $!; wait; rm -rf "$folder"; fi
      """;
  private static final long START_SECONDS = 120;

  private final ReentrantLock lock = new ReentrantLock();
  private final String stopSignal;
  private final String killSignal;
  private volatile @Nullable Running running;
  private volatile int port;

  private record Running(Path folder, List<String> command, Process watcher) {}

  Daemon(String stopSignal, String killSignal) {
    this.stopSignal = stopSignal;
    this.killSignal = killSignal;
  }

  /** The server's program; throws {@link Programs#missing} if it is not installed. */
  abstract Path program() throws IOException;

  /** Fills the empty folder, and returns the command that serves it on {@link #port()}. */
  abstract List<String> install(Path program, Path folder) throws IOException;

  /** The URL on which databases are made and dropped. */
  abstract String adminUrl();

  final int port() {
    return port;
  }

  @Override
  public final void create(String database) throws SQLException {
    start();
    Instance.execute(adminUrl(), "create database " + database);
  }

  final void ensureRunning() {
    start();
  }

  final void restart() {
    lock.lock();
    try {
      Running old = start();
      try (OutputStream pipe = old.watcher().getOutputStream()) {
        pipe.write('\n');
      }
      old.watcher().waitFor();
      launch(old.folder(), old.command());
    } catch (IOException | InterruptedException e) {
      throw failure(e);
    } finally {
      lock.unlock();
    }
  }

  /** Ends the server for good, and removes its folder. */
  final void stop() {
    Running current = running;
    if (current != null) {
      remove(current.folder());
    }
  }

  private Running start() {
    lock.lock();
    try {
      Running current = running;
      if (current != null) {
        return current;
      }
      Path program = program();
      Path folder = Files.createTempDirectory("sluice-" + program.getFileName());
      Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(folder)));
      try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        port = free.getLocalPort();
      }
      return launch(folder, install(program, folder));
    } catch (IOException | InterruptedException e) {
      throw failure(e);
    } finally {
      lock.unlock();
    }
  }

  private Running launch(Path folder, List<String> command)
      throws IOException, InterruptedException {
    List<String> watched =
        new ArrayList<>(
            List.of("sh", "-c", WATCHER, "sh", folder.toString(), stopSignal, killSignal));
    watched.addAll(command);
    Path log = folder.resolve("server.log");
    Process watcher =
        new ProcessBuilder(watched)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log.toFile()))
            .start();
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(START_SECONDS);
    while (true) {
      try {
        Instance.execute(adminUrl());
        Running started = new Running(folder, command, watcher);
        running = started;
        return started;
      } catch (SQLException notYet) {
        Thread.sleep(100);
        if (System.nanoTime() - deadline > 0 || watcher.children().findAny().isEmpty()) {
          String output = Files.readString(log);
          watcher.getOutputStream().close();
          running = null;
          throw new IOException(command + " did not start:\n" + output, notYet);
        }
      }
    }
  }

  private void remove(Path folder) {
    try {
      Running current = running;
      if (current != null && current.folder().equals(folder)) {
        current.watcher().getOutputStream().close();
        current.watcher().waitFor(10, TimeUnit.SECONDS);
      } else {
        Programs.run(List.of("rm", "-rf", folder.toString()));
      }
    } catch (IOException | InterruptedException e) {
      throw failure(e);
    }
  }

  private static IllegalStateException failure(Exception cause) {
    if (cause instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    return new IllegalStateException(cause.getMessage(), cause);
  }
}
