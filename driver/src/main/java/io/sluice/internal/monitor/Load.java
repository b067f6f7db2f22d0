package io.sluice.internal.monitor;

import java.util.HashMap;
import java.util.List;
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
  public static Map<String, Load> byQueue(List<Activity> statements) {
    Map<String, Load> loads = new HashMap<>();
    for (Activity seen : statements) {
      if (seen.route() != null && (seen.blockedOn() != null || seen.admitted())) {
        Load one = seen.blockedOn() != null ? new Load(0, 1, seen.age()) : new Load(1, 0, 0);
        loads.merge(seen.route().queue().name(), one, Load::plus);
      }
    }
    return loads;
  }

  private Load plus(Load other) {
    return new Load(
        running + other.running, waiting + other.waiting, Math.max(longestWait, other.longestWait));
  }
}
