package io.sluice.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.sluice.api.Workload;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BudgetTest {
  private static Request of(String tenant, Request request) {
    return new Request(
        request.kind(),
        client -> {
          try (var unused = Workload.current().withTenant(tenant).open()) {
            request.body().run(client);
          }
        });
  }

  /**
   * The bucket starts full, and the first statements overdraw it, so the start is left out. Runs
   * are counted, and their lengths vary, so two a minute need longer.
   */
  @ParameterizedTest
  @CsvSource({
    "tenant_time_budget, 1, 6, 60",
    "tenant_time_budget, 5000, 30, 60",
    "tenant_time_budget, 5000, 10, 1200",
    "time_budget, 200, 30, 60"
  })
  void aGreedyTenantGetsItsBudgetInAMinuteAndOthersDoNotWait(
      String key, double millis, int seconds, int measured) {
    Request greedy = of("greedy", Requests.report(Cost.cpu(millis)));
    Scenario scenario =
        new Scenario(Load.clients(8, greedy), Load.arrivals(10, of("small", Requests.lookup())))
            .cores(16)
            .roundTrip(0)
            .measured(127, 127 + measured);

    Figures figures =
        scenario.run(
            new Contestant.Configured(
                10,
                Map.of(
                    "queue.q." + key,
                    seconds + "s/1m",
                    "queue.q.queue_timeout",
                    "-1",
                    "rule.r.tenant",
                    "greedy",
                    "rule.r.queue",
                    "q")));

    assertThat(figures.of(Request.Kind.FLOOD).perSecond() * 60 * millis / 1000)
        .isCloseTo(seconds, withinPercentage(5));
    assertThat(figures.of(Request.Kind.LOOKUP).p99()).isLessThan(1);
    assertThat(figures.errors()).isEmpty();
  }
}
