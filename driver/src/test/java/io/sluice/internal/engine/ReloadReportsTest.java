package io.sluice.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.cluster.Timing;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.runtime.Clock;
import io.sluice.testing.Logged;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An idle engine, whose polls the test makes. */
class ReloadReportsTest {
  private static final String IDLE = "cpu_quota_concurrency=2\n";

  private Path file;
  private Engine engine;

  @BeforeEach
  void open(@TempDir Path folder) throws Exception {
    file = Files.writeString(folder.resolve("sluice.properties"), IDLE);
    engine = new Engine(ConfigSource.of(file), new JvmServices(Clock.SYSTEM), Timing.USUAL);
  }

  private void edit(String text) throws Exception {
    Files.writeString(file, text);
    for (int i = 0; i < 2; i++) {
      engine.maintain(System.nanoTime());
    }
  }

  private long failedReloadsAfterAChange(int poolSize) throws Exception {
    engine.change(store -> store.change(Map.of("pool_size", String.valueOf(poolSize))));
    return engine.statistics().failedReloads();
  }

  @Test
  void aBadEditThatWasRevertedIsNotReported() throws Exception {
    edit("mode=of");
    edit(IDLE);
    assertThat(failedReloadsAfterAChange(1)).isZero();
  }

  @Test
  void aBadEditIsReportedOnceHoweverManyChangesFollow() throws Exception {
    for (int size = 1; size <= 3; size++) {
      edit("mode=of");
      assertThat(failedReloadsAfterAChange(size)).isEqualTo(1);
    }
    edit(IDLE);
    edit("mode=of");
    assertThat(failedReloadsAfterAChange(4)).isEqualTo(2);
  }

  @Test
  void aReloadLogsOnlyItsNewWarnings() throws Exception {
    try (Logged log = new Logged()) {
      edit(IDLE + "large_query_threshold=1s");
      assertThat(log.linesWith("limits nothing"))
          .singleElement()
          .asString()
          .contains("large_query_threshold");
    }
  }
}
