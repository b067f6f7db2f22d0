package io.sluice.simulation;

import static io.sluice.simulation.Load.arrivals;
import static io.sluice.simulation.Load.clients;
import static io.sluice.simulation.Request.Kind.FLOOD;
import static io.sluice.simulation.Request.Kind.LOOKUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.Workload;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AdviceTest {
  private static final Load LOOKUPS = arrivals(50, Requests.lookup());

  private static Map<String, String> advice(Map<String, String> settings, Load... loads) {
    return new Scenario(loads)
        .measured(0, 15).ask("SHOW QUEUE ADVICE", settings).stream()
            .collect(
                Collectors.toMap(
                    row -> (String) row.get("setting"), row -> (String) row.get("value")));
  }

  static Stream<Arguments> floods() {
    return Stream.of(
        Arguments.of("reports", Requests.report(), 1),
        Arguments.of("session", Requests.lookupThenReport(), 1),
        Arguments.of("txn", Requests.lookupThenReportInTransaction(), 1),
        Arguments.of("whale", Requests.bigTenant(), 0),
        Arguments.of("adhoc", Requests.adHocReport(), -1),
        Arguments.of("holder", Requests.holder(), 0));
  }

  /** {@code rules} is -1 where any number will do. */
  @ParameterizedTest(name = "{0}")
  @MethodSource("floods")
  void pastingTheAdviceProtectsTheLookups(String name, Request flood, int rules) {
    Load flooding = clients(24, flood);
    Map<String, String> advice = advice(Map.of("mode", "observe"), LOOKUPS, flooding);
    Map<String, String> pasted = new HashMap<>(advice);
    pasted.put("mode", "observe");
    Scenario scenario = new Scenario(LOOKUPS, flooding).measured(10, 20);
    Figures bare = scenario.run(new Contestant.OnePool(10));
    Figures advised = scenario.run(new Contestant.Configured(10, pasted));

    if (rules >= 0) {
      assertThat(advice.keySet()).filteredOn(key -> key.endsWith(".digest")).hasSize(rules);
    }
    assertThat(advised.errors()).isEmpty();
    assertThat(advised.of(LOOKUP).p99()).as("%s", advice).isLessThan(bare.of(LOOKUP).p99() / 50);
    assertThat(advised.of(FLOOD).perSecond()).isGreaterThan(bare.of(FLOOD).perSecond() * 0.7);
  }

  @Test
  void aQuietApplicationGetsNone() {
    assertThat(advice(Map.of("mode", "observe"), LOOKUPS)).isEmpty();
  }

  @Test
  void whatHasBeenTakenIsNotGivenAgain() {
    Load reports = clients(24, Requests.report());
    Map<String, String> first = advice(Map.of("mode", "observe"), LOOKUPS, reports);

    assertThat(first)
        .containsEntry("autopilot", "on")
        .containsEntry("queue.heavy.active_statements", "5");
    assertThat(advice(first, LOOKUPS, reports)).isEmpty();
  }

  @Test
  void aGreedyTenantGetsALimitAndIsNotNamed() {
    Map<String, String> advice =
        advice(
            Map.of("mode", "observe"),
            arrivals(50, of("small", Requests.lookup())),
            clients(24, of("<greedy>", Requests.holder())));

    assertThat(advice).containsEntry("queue.pg_default.tenant_max_connections", "3");
    assertThat(advice.toString()).doesNotContain("greedy");
  }

  private static Request of(String tenant, Request request) {
    return new Request(
        request.kind(),
        client -> {
          try (var unused = Workload.current().withTenant(tenant).open()) {
            request.body().run(client);
          }
        });
  }
}
