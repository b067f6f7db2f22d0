package io.sluice.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds and runs installed programs. */
public final class Programs {
  private Programs() {}

  /** Every program of that name: in the given folders, on the PATH, then where daemons live. */
  static List<Path> find(String name, List<Path> folders) {
    String path = System.getenv().getOrDefault("PATH", "") + ":/usr/sbin";
    return Stream.concat(folders.stream(), Arrays.stream(path.split(":")).map(Path::of))
        .map(folder -> folder.resolve(name).toAbsolutePath())
        .filter(Files::isExecutable)
        .toList();
  }

  /** The program of that name. Without one, it skips the test as a missing server does. */
  public static Path require(String name) {
    return find(name, List.of()).stream()
        .findFirst()
        .orElseThrow(() -> missing(name + " is not on the PATH"));
  }

  /** Skips the test, except in CI, where a skipped database would pass unnoticed. */
  static RuntimeException missing(String message) {
    return Boolean.parseBoolean(System.getenv("CI"))
        ? new IllegalStateException(message)
        : new TestAbortedException(message);
  }

  /** Runs a command to its end and returns what it printed. */
  public static String run(List<String> command) throws IOException {
    Process process =
        new ProcessBuilder(command).directory(new File("/")).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(command + " failed:\n" + output);
    }
    return output;
  }
}
