package io.sluice.simulation;

import static io.sluice.simulation.Load.arrivals;
import static io.sluice.simulation.Load.clients;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Observe mode's predictions, against what enforcing does under the same load. */
class ForecastTest {
  /** It waits and does not compute, so that a limit does not change how long it takes. */
  private static final Request REPORT = Requests.report(Cost.cpu(0.1).afterWaiting(200));

  private record Case(String name, Load load, String cause, List<String> settings) {
    Case(String name, Load load, String cause, String... settings) {
      this(name, load, cause, List.of(settings));
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static List<Case> cases() {
    String two = "active_statements=2";
    return List.of(
        new Case("light arrivals", arrivals(5, REPORT), "", two, "queue_timeout=5s"),
        new Case("overload", arrivals(20, REPORT), "queue_timeout", two, "queue_timeout=2s"),
        new Case("slight overload", arrivals(13, REPORT), "queue_timeout", two, "queue_timeout=3s"),
        new Case("a short line", arrivals(20, REPORT), "full", two, "max_queued=5"),
        new Case("patient loops", clients(12, REPORT), "", two, "queue_timeout=3s"),
        new Case("more loops than connections", clients(60, REPORT), "", two, "queue_timeout=20s"),
        new Case("impatient loops", clients(24, REPORT), "queue_timeout", two, "queue_timeout=1s"),
        new Case(
            "holders",
            arrivals(20, Requests.holder()),
            "queue_timeout",
            "max_connections=3",
            "queue_timeout=1s"),
        new Case(
            "holders in loops",
            clients(24, Requests.holder()),
            "",
            "max_connections=3",
            "queue_timeout=10s"));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void waitsAndRefusalsArePredictedToAFifth(Case tried) {
    Map<String, Object> enforced = run(tried, "enforce");
    Map<String, Object> observed = run(tried, "observe");

    assertThat(observed).containsEntry("waits", 0L).containsEntry("refused", 0L);
    for (Object causes : List.of(enforced.get("refused_for"), observed.get("would_refuse_for"))) {
      assertThat(causes.toString().replaceAll("=\\d+", "")).isEqualTo(tried.cause);
    }
    assertThat((Long) observed.get("would_refuse"))
        .isCloseTo((Long) enforced.get("refused"), withinPercentage(20));
    assertThat((Long) observed.get("would_wait"))
        .isCloseTo((Long) enforced.get("waits"), withinPercentage(20));
  }

  private static Map<String, Object> run(Case tried, String mode) {
    Map<String, String> settings = new HashMap<>(Map.of("mode", mode));
    for (String setting : tried.settings) {
      String[] keyAndValue = setting.split("=", 2);
      settings.put("queue.pg_default." + keyAndValue[0], keyAndValue[1]);
    }
    return new Scenario(tried.load)
        .pool(20)
        .measured(0, 60)
        .ask("SHOW RESOURCE QUEUES", settings)
        .get(0);
  }
}
