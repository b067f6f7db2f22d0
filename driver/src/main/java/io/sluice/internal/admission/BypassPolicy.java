package io.sluice.internal.admission;

import java.util.function.Predicate;

/**
 * How a statement stands towards the ones that run, where they might be waiting for it.
 *
 * @param passes the limits that count it but do not hold it up; never a physical one
 * @param ahead whether it waits ahead of the rest, and is not refused for lack of room
 * @param mayBypassStall whether {@link Scheduler#bypassStalled} may let it past a limit that has
 *     stalled
 */
public record BypassPolicy(Predicate<Limit> passes, boolean ahead, boolean mayBypassStall) {
  public static final BypassPolicy ORDINARY = new BypassPolicy(limit -> false, false, false);

  /** Starts at once, and is counted. */
  public static final BypassPolicy PASSING = new BypassPolicy(limit -> true, true, false);

  boolean needs(Limit limit) {
    return limit.reach() == Limit.Reach.PHYSICAL || !passes.test(limit);
  }
}
