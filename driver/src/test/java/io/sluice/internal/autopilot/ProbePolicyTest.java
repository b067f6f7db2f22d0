package io.sluice.internal.autopilot;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.latency.RecentLatencies;
import org.junit.jupiter.api.Test;

/** A shape whose runs take about 100 ms, and none of which ends by itself. */
class ProbePolicyTest {
  private static final long RUN = 100_000_000;

  private final ProbePolicy probes;

  ProbePolicyTest() {
    RecentLatencies latencies = new RecentLatencies();
    latencies.record(RUN);
    probes = new ProbePolicy(latencies);
    for (int arrival = 1; arrival <= 8; arrival++) {
      assertThat(probes.arrives(0)).as("only the eighth is a probe").isEqualTo(arrival == 8);
    }
  }

  @Test
  void aQuickProbeIsFollowedByAnotherAtOnce() {
    probes.ended(true, 1_000_000);
    assertThat(probes.arrives(1)).isTrue();
  }

  @Test
  void aSlowOneIsFollowedByNoneForEightRuns() {
    probes.ended(true, RUN);
    assertThat(probes.arrives(7 * RUN)).isFalse();
    assertThat(probes.arrives(9 * RUN)).isTrue();
  }
}
