package io.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.util.ListStatistics;

/** A program for a new JVM, which prints one measurement on each line. */
record Jvm(List<String> options, String classPath, Class<?> main, List<String> args) {
  /** Memory that is touched for the first time would be charged to whatever allocates most. */
  static final List<String> STEADY_HEAP = List.of("-Xms96m", "-Xmn64m", "-XX:+AlwaysPreTouch");

  void measureInto(ListStatistics samples) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(List.of("-cp", classPath, main.getName()));
    command.addAll(args);
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(main.getSimpleName() + " failed: " + output);
    }
    output.lines().mapToDouble(Double::parseDouble).forEach(samples::addValue);
  }
}
