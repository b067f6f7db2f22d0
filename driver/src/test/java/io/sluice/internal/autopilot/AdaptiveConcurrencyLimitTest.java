package io.sluice.internal.autopilot;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.autopilot.LatencyClassifier.Growth;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Statements always queue for a limit whose base is 2. */
class AdaptiveConcurrencyLimitTest {
  private final AdaptiveConcurrencyLimit limit = new AdaptiveConcurrencyLimit();
  private long now;

  /** Returns the limit after each run. {@code inflation} is 1 if statements only compute. */
  private List<Integer> run(int runs, double inflation) {
    limit.bound(2, 16);
    List<Integer> limits = new ArrayList<>();
    for (int i = 0; i < runs; i++) {
      double growth = Math.log(limit.limit() / 2.0);
      limit.ran(now, ++now, limit.limit(), true, new Growth(growth * inflation, growth));
      limits.add(limit.limit());
    }
    return limits;
  }

  @Test
  void itDoublesUpToItsBoundWhileRunsTakeNoLonger() {
    assertThat(run(100, 0).stream().distinct()).containsExactly(2, 4, 8, 16);
  }

  @Test
  void itReturnsToTheBaseAndProbesRarelyIfRunsOnlyCompute() {
    List<Integer> limits = run(1000, 1);
    assertThat(limits).containsOnly(2, 4);
    assertThat(Collections.frequency(limits, 4)).isLessThan(30);
  }
}
