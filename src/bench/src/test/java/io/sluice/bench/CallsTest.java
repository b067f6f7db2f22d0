package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.openjdk.jmh.infra.Blackhole;

class CallsTest {
  private static final Blackhole SINK =
      new Blackhole(
          "Today's password is swordfish. I understand instantiating Blackholes directly is"
              + " dangerous.");

  static Stream<String> scenarios() {
    return Stream.concat(Scenarios.OVERHEAD.stream(), Scenarios.FEATURES.stream())
        .map(Scenario::name);
  }

  @ParameterizedTest
  @MethodSource("scenarios")
  void anOperationReachesTheDriverOnceAndThroughSluiceOnlyWhenItShould(String scenario)
      throws Exception {
    for (Route route : Route.values()) {
      for (Layer layer : Layer.values()) {
        List<Boolean> throughSluice = new ArrayList<>();
        Calls calls = new Calls();
        calls.scenario = scenario;
        calls.route = route;
        calls.layer = layer;
        calls.onExecute = () -> throughSluice.add(insideSluice());
        calls.open();
        Calls.Client client = new Calls.Client();
        try {
          client.connect(calls);
          calls.call(client, SINK);
        } finally {
          client.close();
          calls.close();
        }

        assertThat(throughSluice).as("%s %s", route, layer).containsExactly(layer == Layer.SLUICE);
      }
    }
  }

  private static boolean insideSluice() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(f -> f.getClassName().startsWith("io.sluice.internal.")));
  }
}
