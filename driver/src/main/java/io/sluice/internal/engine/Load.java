package io.sluice.internal.engine;

import java.util.HashMap;
import java.util.Map;

/**
 * The statements of one queue now, as everything that reports them counts. One that is under {@code
 * min_cost} runs too, though it takes no slot.
 *
 * @param longestWait in nanoseconds
 */
public record Load(long running, long waiting, long longestWait) {
  public static final Load NONE = new Load(0, 0, 0);

  /** By queue name. A queue with no statement is left out. */
  public static Map<String, Load> byQueue(Engine engine) {
    Map<String, Load> loads = new HashMap<>();
    for (Execution execution : engine.executions()) {
      Activity seen = Activity.of(execution);
      if (seen.route() == null || seen.phase() == Execution.Phase.ENDED) {
        continue;
      }
      if (seen.waitingFor() != null) {
        loads.merge(seen.route().queue().name(), new Load(0, 1, seen.age()), Load::plus);
      } else if (execution.permit != null) {
        loads.merge(seen.route().queue().name(), new Load(1, 0, 0), Load::plus);
      }
    }
    return loads;
  }

  private Load plus(Load other) {
    return new Load(
        running + other.running, waiting + other.waiting, Math.max(longestWait, other.longestWait));
  }
}
