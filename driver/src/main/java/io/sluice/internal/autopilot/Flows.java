package io.sluice.internal.autopilot;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The flows of one shape. It has one until a run is slow. From then on it is <em>split</em>: each
 * set of {@link SlowValues} that its statements show has a flow of its own. The autopilot's lock
 * guards every change.
 */
public final class Flows {
  /** Reading the values costs time, so that ends this long after the last slow run. */
  private static final long SPLIT_NANOS = 30_000_000_000L;

  /** Until some values prove slow, it also ends after this many runs, since any run can stall. */
  private static final long SPLIT_RUNS = 200;

  /** A flow is tried as a new one only if a wrong guess would be over this soon. */
  private static final long LONGEST_TRIAL_NANOS = 2_000_000_000;

  private static final int MOST_FLOWS = 32;

  /** The statements with no slow value. */
  final Flow plain;

  private @Nullable Map<Integer, Flow> bySlowValues;
  private long lastSlow;
  private long runsLeft;
  private boolean hasArrived;

  public Flows(int hash) {
    plain = new Flow(hash, Flow.Kind.PLAIN);
  }

  /** Whether all of its statements are light. Any thread may ask, and may get a stale answer. */
  public boolean isLight() {
    return bySlowValues == null && plain.isLight();
  }

  /** Whether the values of its statements may matter. Any thread may ask. */
  public boolean needsValues() {
    return bySlowValues != null || plain.isNew();
  }

  /** Any thread may ask. */
  public boolean hasRun() {
    return !plain.isNew();
  }

  boolean hasSlowValues() {
    return bySlowValues != null && bySlowValues.values().stream().anyMatch(Flow::isSlow);
  }

  /** True just once. */
  boolean isFirstArrival() {
    boolean first = !hasArrived;
    hasArrived = true;
    return first;
  }

  /** {@code slowValues} is as from {@link SlowValues#among}. */
  Flow flow(int slowValues) {
    if (slowValues == 0 || bySlowValues == null) {
      return plain;
    } else if (bySlowValues.size() >= MOST_FLOWS && !bySlowValues.containsKey(slowValues)) {
      bySlowValues.clear();
    }
    Flow known = bySlowValues.get(slowValues);
    if (known == null) {
      known = create(slowValues, bySlowValues);
      bySlowValues.put(slowValues, known);
    }
    return known;
  }

  /** It is heavy from the start if it has all the slow values of a flow that is. */
  private Flow create(int slowValues, Map<Integer, Flow> others) {
    long slowTime = plain.usual();
    boolean isHeavy = false;
    for (Map.Entry<Integer, Flow> other : others.entrySet()) {
      if (other.getValue().isSlow()) {
        slowTime = Math.max(slowTime, other.getValue().usual());
        isHeavy |= (other.getKey() & ~slowValues) == 0;
      }
    }
    Flow flow = new Flow(31 * plain.hash + slowValues, Flow.Kind.SLOW_VALUES, slowTime);
    return isHeavy || slowTime > LONGEST_TRIAL_NANOS ? flow.expectSlow() : flow;
  }

  void ran(Flow flow, boolean slowly, long now) {
    if (slowly) {
      boolean valuesMatter = flow.isSlow() && !flow.equals(plain);
      runsLeft = valuesMatter ? Long.MAX_VALUE : Math.max(runsLeft, SPLIT_RUNS);
      lastSlow = now;
      bySlowValues = bySlowValues == null ? new HashMap<>() : bySlowValues;
    } else if (--runsLeft <= 0 || now - lastSlow > SPLIT_NANOS) {
      runsLeft = 0;
      bySlowValues = null;
    }
  }
}
