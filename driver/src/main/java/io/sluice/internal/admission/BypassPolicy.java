package io.sluice.internal.admission;

import java.util.function.Predicate;

/**
 * How far a statement may pass limits and other waiters, because the running statements might be
 * waiting for it.
 *
 * @param passes the limits that count it but do not hold it up; never a physical one
 * @param ahead whether it waits ahead of the rest, and is not refused by a full queue
 * @param mayBypassStall whether {@link PendingPermit#bypassStalled} may let it past a limit
 */
public record BypassPolicy(Predicate<Limit> passes, boolean ahead, boolean mayBypassStall) {
  public static final BypassPolicy ORDINARY = new BypassPolicy(limit -> false, false, false);

  /** Starts at once, and is counted. */
  public static final BypassPolicy PASSING = new BypassPolicy(limit -> true, true, false);

  boolean needs(Limit limit) {
    return limit.reach() == Limit.Reach.PHYSICAL || !passes.test(limit);
  }
}
