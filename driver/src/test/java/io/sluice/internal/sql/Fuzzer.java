package io.sluice.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Runs Jazzer in a JVM of its own, since it fuzzes only one target in each. A target gets {@value
 * #RUNS} inputs, however busy the machine is, or as many seconds as {@code -Dfuzz.seconds} says.
 * Its log, its corpus and any failing input stay in {@code target/fuzz}.
 */
public final class Fuzzer {
  private static final int RUNS = 1000;

  private Fuzzer() {}

  /** Fuzzes the class's {@code fuzzerTestOneInput}, starting from the seeds. */
  public static void fuzz(Class<?> target, String... seeds)
      throws IOException, InterruptedException {
    Path home = Path.of("target", "fuzz", target.getSimpleName()).toAbsolutePath();
    Path corpus = Files.createDirectories(home.resolve("corpus"));
    for (int i = 0; i < seeds.length; i++) {
      Files.writeString(corpus.resolve("seed" + i), seeds[i]);
    }
    Integer seconds = Integer.getInteger("fuzz.seconds");
    Path log = home.resolve("log");
    Process jazzer =
        new ProcessBuilder(
                List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-cp",
                    System.getProperty("java.class.path"),
                    "com.code_intelligence.jazzer.Jazzer",
                    "--target_class=" + target.getName(),
                    "--instrumentation_includes=io.sluice.**",
                    "--custom_hook_includes=io.sluice.**",
                    seconds == null ? "-runs=" + RUNS : "-max_total_time=" + seconds,
                    "-timeout=60",
                    "-max_len=512",
                    "-seed=1",
                    corpus.toString()))
            .directory(home.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      int status = jazzer.waitFor();
      String output = new String(Files.readAllBytes(log), UTF_8);
      assertThat(status).as(output).isZero();
      assertThat(output).containsPattern("Done \\d+ runs");
    } finally {
      jazzer.destroy();
    }
  }
}
