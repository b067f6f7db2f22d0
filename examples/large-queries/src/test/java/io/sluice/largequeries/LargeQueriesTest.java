package io.sluice.largequeries;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.demo.Run;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeQueriesTest {
  @Test
  void everyClientIsAnsweredInEachOfTheThreeRuns(@TempDir Path folder) throws Exception {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();

    List<Run> runs =
        LargeQueries.run(
            1, 14_000, Duration.ofMillis(200), folder, new PrintStream(printed, true, UTF_8));

    assertThat(runs)
        .hasSize(3)
        .allSatisfy(
            run -> {
              assertThat(run.errors()).isEmpty();
              assertThat(run.shorts()).hasSizeGreaterThanOrEqualTo(6);
              assertThat(run.reports()).hasSizeGreaterThanOrEqualTo(6);
            });
    assertThat(printed.toString(UTF_8))
        .contains("large_query_threshold = ", "Large limit", "Fast p99")
        .doesNotContain("NaN", "password");
  }
}
