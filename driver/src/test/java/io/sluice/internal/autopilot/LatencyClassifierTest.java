package io.sluice.internal.autopilot;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.latency.LatencyClass;
import io.sluice.internal.latency.RecentLatencies;
import org.junit.jupiter.api.Test;

class LatencyClassifierTest {
  private static final long MILLISECOND = 1_000_000;

  private final RecentLatencies latencies = new RecentLatencies();
  private final LatencyClassifier classifier = new LatencyClassifier(latencies);

  private void ran(long startedMillis, long tookMillis) {
    latencies.record(tookMillis * MILLISECOND);
    classifier.ran(
        classifier.latencyClass(), startedMillis * MILLISECOND, tookMillis * MILLISECOND);
  }

  @Test
  void runsThatMeetOneStallInABurstOfLoadDoNotMakeAShortShapeLong() {
    for (int i = 0; i < 16; i++) {
      ran(20L * i, i < 8 ? 1 : 20);
    }
    assertThat(classifier.latencyClass()).isEqualTo(LatencyClass.SHORT);

    for (int i = 0; i < 8; i++) {
      ran(400, 200);
    }
    assertThat(classifier.latencyClass()).isEqualTo(LatencyClass.UNSURE);

    ran(600, 200);
    assertThat(classifier.latencyClass()).isEqualTo(LatencyClass.LONG);
  }
}
