package io.sluice.internal.autopilot;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.autopilot.DelayMeter.Level;
import io.sluice.internal.autopilot.DelayMeter.Reading;
import org.junit.jupiter.api.Test;

/** A flood fills the limit, and each second brings one reading. */
class AdaptiveLimitTest {
  private final AdaptiveLimit limit = new AdaptiveLimit(8, 0);
  private long now;

  private long after(double late, long runMillis) {
    for (int i = 0; i < 20; i++) {
      now += Autopilot.TICK_NANOS;
      limit.tick(limit.limit(), true, true, now);
      limit.ran(now, runMillis * 1_000_000);
    }
    limit.adapt(new Reading(Level.of(late), late, 0, false), now);
    return limit.limit();
  }

  private void fallToTwo() {
    assertThat(after(0.5, 400)).isEqualTo(4);
    assertThat(after(0.5, 200)).isEqualTo(2);
  }

  @Test
  void onlyLastingSevereDelayTakesItToOne() {
    fallToTwo();
    for (int i = 0; i < 10; i++) {
      assertThat(after(0.25, 100)).isEqualTo(2);
    }
    assertThat(after(0.5, 100)).isEqualTo(2);
    assertThat(after(0.5, 100)).isEqualTo(2);
    assertThat(after(0.5, 100)).isEqualTo(1);
  }

  @Test
  void aRiseThatOnlyMakesRunsLongerIsTakenBackAndNotTriedAgainSoon() {
    fallToTwo();
    assertThat(after(0, 100)).isEqualTo(3);
    assertThat(after(0.05, 150)).isEqualTo(2);
    assertThat(after(0, 100)).isEqualTo(2);
  }

  @Test
  void aRiseThatGetsMoreDoneIsKept() {
    fallToTwo();
    assertThat(after(0, 100)).isEqualTo(3);
    assertThat(after(0.1, 100)).isEqualTo(3);
  }

  @Test
  void withNoMeasureOfDelayItGoesBackToItsFirstValue() {
    fallToTwo();
    for (int i = 0; i < 200; i++) {
      assertThat(limit.limit()).isEqualTo(2);
      limit.tick(2, true, true, now);
    }
    assertThat(limit.limit()).isEqualTo(8);
    assertThat(limit.reason()).contains("no measure");
  }
}
