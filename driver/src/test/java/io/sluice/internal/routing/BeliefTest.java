package io.sluice.internal.routing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BeliefTest {
  private static final long MILLISECOND = 1_000_000;

  private final History history = new History();
  private final Belief belief = new Belief(history);

  private void ran(long startedMillis, long tookMillis) {
    history.record(tookMillis * MILLISECOND);
    belief.ran(belief.pace(), startedMillis * MILLISECOND, tookMillis * MILLISECOND);
  }

  @Test
  void runsThatMeetOneStallInABurstOfLoadDoNotMakeAShortShapeLong() {
    for (int i = 0; i < 16; i++) {
      ran(20L * i, i < 8 ? 1 : 20);
    }
    assertThat(belief.pace()).isEqualTo(Pace.SHORT);

    for (int i = 0; i < 8; i++) {
      ran(400, 200);
    }
    assertThat(belief.pace()).isEqualTo(Pace.UNSURE);

    ran(600, 200);
    assertThat(belief.pace()).isEqualTo(Pace.LONG);
  }
}
