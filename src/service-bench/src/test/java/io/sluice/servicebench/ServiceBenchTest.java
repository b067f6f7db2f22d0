package io.sluice.servicebench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServiceBenchTest {
  private static final Plan BRIEF =
      new Plan(20, Duration.ZERO, Duration.ZERO, Duration.ofMillis(50), 1);

  @Test
  void everyContestantServesEveryFloodWithoutAFailure() throws Exception {
    try (Sitting sitting = new Sitting(List.of(Contestant.values()), BRIEF)) {
      for (Service service : sitting.services) {
        for (Flood flood : Flood.values()) {
          long before = service.meter.units();

          Result result = Heat.run(service, flood, BRIEF);

          String name = service.contestant + " under " + flood;
          assertThat(result.failedLookups()).as(name).isEmpty();
          assertThat(result.failedFlood()).as(name).isEmpty();
          assertThat(service.meter.units() - before)
              .as(name)
              .isGreaterThanOrEqualTo(Plan.FLOOD_CLIENTS);
        }
      }
    }
  }

  @Test
  void eachTargetIsJudgedOnItsOwn() {
    Result split = new Result(1, 100, 50, List.of(), List.of());
    Result good = new Result(1, 4, 50, List.of(), List.of());
    Result bad = new Result(1, 150, 49.9, List.of(), List.of("429"));

    assertThat(Verdict.of(Flood.PAGED, good, split)).hasSize(4).allMatch(Verdict::met);
    assertThat(Verdict.of(Flood.PAGED, bad, split))
        .extracting(Verdict::met)
        .containsExactly(true, false, false, false);
  }
}
