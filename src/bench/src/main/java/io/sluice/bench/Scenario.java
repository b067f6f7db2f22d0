package io.sluice.bench;

import io.sluice.api.Workload;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One case, timed on each route through the raw driver, Sluice and the peers.
 *
 * @param settings at first a default queue whose limit is never reached
 * @param scope opened around each operation, for Sluice only, so that it counts as added time
 */
record Scenario(
    String name,
    Operation operation,
    String settings,
    int threads,
    @Nullable LongFunction<Workload> scope,
    @Nullable Target target,
    List<Layer> peers) {

  /** Sluice may add at most this multiple of what the peer adds. */
  record Target(double ratio, Layer peer) {}

  static Scenario of(String name, Operation operation) {
    return new Scenario(name, operation, SettingsFile.limitedQueue(10), 1, null, null, List.of());
  }

  Scenario withoutSettings() {
    return new Scenario(name, operation, "", threads, scope, target, peers);
  }

  Scenario withSettings(String more) {
    return new Scenario(name, operation, settings + more, threads, scope, target, peers);
  }

  Scenario onThreads(int threads) {
    return new Scenario(name, operation, settings, threads, scope, target, peers);
  }

  Scenario inScope(LongFunction<Workload> scope) {
    return new Scenario(name, operation, settings, threads, scope, target, peers);
  }

  Scenario atMost(double ratio, Layer peer) {
    return new Scenario(name, operation, settings, threads, scope, new Target(ratio, peer), peers);
  }

  /** Also times peers that set no target. */
  Scenario beside(Layer... peers) {
    return new Scenario(name, operation, settings, threads, scope, target, List.of(peers));
  }

  boolean includes(Layer layer, Effort effort) {
    return layer == Layer.RAW
        || layer == Layer.SLUICE
        || peers.contains(layer)
        || (target != null && (target.peer() == layer || effort == Effort.FULL));
  }
}
