package io.sluice.jars;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.testing.Task;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A JVM of its own, whose output is kept in files. */
final class Java implements AutoCloseable {
  static final String MAIN = System.getProperty("sluice.jar") + ".jar";
  static final String ALL = System.getProperty("sluice.jar") + "-all.jar";

  record Outcome(int code, String out, String err) {}

  private final Path out;
  private final Path err;
  final Process process;

  Java(Path folder, String... arguments) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    builder.command().addAll(List.of(arguments));
    // The JVM announces these on stderr.
    builder.environment().keySet().removeIf(name -> name.matches(".*JAVA.*_OPTIONS"));
    out = Files.createTempFile(folder, "out", "");
    err = Files.createTempFile(folder, "err", "");
    process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  static Outcome run(Path folder, String... arguments) throws Exception {
    try (Java java = new Java(folder, arguments)) {
      boolean ended = java.process.waitFor(120, TimeUnit.SECONDS);
      assertThat(ended).as("It ended. It printed: %s", Files.readString(java.err)).isTrue();
      return new Outcome(
          java.process.exitValue(), Files.readString(java.out), Files.readString(java.err));
    }
  }

  /** Returns the first group, once it has printed such a line. */
  String await(String line) throws IOException {
    Matcher found = Pattern.compile(line + "\\R").matcher("");
    Task.until(line, () -> found.reset(Files.readString(out)).find() || !process.isAlive());
    assertThat(process.isAlive()).as(Files.readString(err)).isTrue();
    return found.group(1);
  }

  /** A jar, and wherever these classes are. */
  static String classPath(String jar, Class<?>... types) throws Exception {
    StringJoiner path = new StringJoiner(File.pathSeparator).add(jar);
    for (Class<?> type : types) {
      path.add(home(type));
    }
    return path.toString();
  }

  static String home(Class<?> type) throws Exception {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
