package io.sluice.bench;

import io.sluice.api.Workload;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One case, timed on each route through the raw driver, Sluice and the peers.
 *
 * @param settings at first a default queue whose limit is never reached
 * @param scope opened around each operation and its checkout, for Sluice only, so that it counts as
 *     added time
 */
record Scenario(
    String name,
    Operation operation,
    String settings,
    int threads,
    @Nullable LongFunction<Workload> scope,
    List<Target> targets,
    List<Layer> peers) {

  /** Sluice may add at most this multiple of what the peer adds. */
  record Target(double ratio, Layer peer) {}

  static Scenario of(String name, Operation operation) {
    return new Scenario(
        name, operation, SettingsFile.limitedQueue(10), 1, null, List.of(), List.of());
  }

  Scenario withoutSettings() {
    return new Scenario(name, operation, "", threads, scope, targets, peers);
  }

  Scenario withSettings(String more) {
    return new Scenario(name, operation, settings + more, threads, scope, targets, peers);
  }

  Scenario onThreads(int threads) {
    return new Scenario(name, operation, settings, threads, scope, targets, peers);
  }

  Scenario inScope(LongFunction<Workload> scope) {
    return new Scenario(name, operation, settings, threads, scope, targets, peers);
  }

  Scenario atMost(double ratio, Layer peer) {
    List<Target> more =
        Stream.concat(targets.stream(), Stream.of(new Target(ratio, peer))).toList();
    return new Scenario(name, operation, settings, threads, scope, more, peers);
  }

  /** Also times peers that set no target. */
  Scenario beside(Layer... peers) {
    return new Scenario(name, operation, settings, threads, scope, targets, List.of(peers));
  }

  boolean includes(Layer layer, Effort effort) {
    return layer == Layer.RAW
        || layer == Layer.SLUICE
        || peers.contains(layer)
        || targets.stream().anyMatch(target -> target.peer() == layer || effort == Effort.FULL);
  }
}
