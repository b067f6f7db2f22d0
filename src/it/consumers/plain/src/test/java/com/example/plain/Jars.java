package com.example.plain;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The files that Maven resolved for this project, and a way to run them. */
final class Jars {
  static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  private Jars() {}

  static List<Path> all() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .map(Path::of)
        .toList();
  }

  static Path of(String artifact) {
    return all().stream()
        .filter(jar -> jar.getParent().getParent().endsWith(artifact))
        .findAny()
        .orElseThrow();
  }

  /** An installed file of Sluice's, such as {@code -all.jar} or {@code .pom}. */
  static Path sluice(String ending) {
    return Path.of(of("sluice").toString().replaceFirst("\\.jar$", ending));
  }

  /** What a command that must succeed prints. */
  static String run(Path folder, String... command) throws Exception {
    Path output = folder.resolve("output");
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder
        .environment()
        .merge(
            "PATH", JAVA.getParent().toString(), (path, java) -> java + File.pathSeparator + path);
    Process process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      process.getOutputStream().close();
      assertThat(process.waitFor(60, SECONDS)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(output)).isZero();
      return Files.readString(output);
    } finally {
      process.destroyForcibly();
    }
  }
}
