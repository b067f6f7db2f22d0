package io.sluice.shop;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FloodIT {
  private static boolean installed(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
  }

  @Test
  void aFloodFailsTheOtherTenantOnlyWithoutSluice(@TempDir Path folder) throws Exception {
    assumeTrue(installed("bash") && installed("curl"), "flood.sh needs bash and curl");
    Path output = folder.resolve("output");
    Process script =
        new ProcessBuilder("bash", "flood.sh")
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(script.waitFor(3, MINUTES)).isTrue();
    } finally {
      script.destroy();
    }
    assertThat(Files.readString(output))
        .containsPattern("without Sluice +500 in .* 500 in .* 10 of 10 +0")
        .containsPattern("with Sluice +200 in .* 200 in .* 2 of 10 +8");
  }
}
