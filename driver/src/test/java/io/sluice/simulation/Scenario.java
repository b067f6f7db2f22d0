package io.sluice.simulation;

import io.sluice.internal.admin.Admin;
import io.sluice.internal.engine.Engine;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Some loads and the setting in which they run. By default, one pod and a database of two cores.
 */
final class Scenario {
  record Stall(double atSecond, double seconds) {}

  final List<Load> loads;
  long seed = Long.getLong("simulation.seed", 1);
  int cores = 2;
  int pods = 1;
  int poolSize = 10;
  long poolTimeoutMillis = 30_000;
  double roundTripMillis = 0.1;
  double warmUpSeconds = 12;
  double measuredSeconds = 20;
  double patienceSeconds = Double.POSITIVE_INFINITY;
  Optional<Stall> stall = Optional.empty();
  boolean machinePauses = Boolean.getBoolean("simulation.pauses");

  Consumer<Engine> atEnd = engine -> {};

  Scenario(Load... loads) {
    this.loads = List.of(loads);
  }

  Scenario seed(long seed) {
    this.seed = seed;
    return this;
  }

  Scenario cores(int cores) {
    this.cores = cores;
    return this;
  }

  Scenario pods(int pods) {
    this.pods = pods;
    return this;
  }

  /** The size of the pool below Sluice, and of the bare pool. */
  Scenario pool(int size) {
    poolSize = size;
    return this;
  }

  Scenario poolTimeout(long millis) {
    poolTimeoutMillis = millis;
    return this;
  }

  Scenario roundTrip(double millis) {
    roundTripMillis = millis;
    return this;
  }

  Scenario measured(double fromSecond, double toSecond) {
    warmUpSeconds = fromSecond;
    measuredSeconds = toSecond - fromSecond;
    return this;
  }

  /** An answer that takes longer does not count towards a rate. */
  Scenario patience(double seconds) {
    patienceSeconds = seconds;
    return this;
  }

  Scenario stall(double atSecond, double seconds) {
    stall = Optional.of(new Stall(atSecond, seconds));
    return this;
  }

  /** About every 10 s, the database and all pods pause for 60 to 100 ms. */
  Scenario withMachinePauses() {
    machinePauses = true;
    return this;
  }

  Comparison against(Contestant rival) {
    return new Comparison(run(new Contestant.Autopilot(poolSize)), run(rival));
  }

  Comparison againstBarePool() {
    return against(new Contestant.OnePool(poolSize));
  }

  /** Runs Sluice with these settings, and gives its first pod's answer to SQL as the load ends. */
  List<Map<String, Object>> ask(String sql, Map<String, String> settings) {
    List<Map<String, Object>> rows = new ArrayList<>();
    atEnd =
        engine -> {
          try {
            rows.addAll(new Admin(engine).execute(sql).get(0).rows().asMaps());
          } catch (SQLException e) {
            throw new AssertionError(e);
          }
        };
    run(new Contestant.Configured(poolSize, settings));
    atEnd = engine -> {};
    return rows;
  }

  Figures run(Contestant contestant) {
    try (SimulatedClock clock = new SimulatedClock()) {
      return new Simulation(this, contestant, clock).run();
    }
  }
}
