package io.sluice.internal.autopilot;

import io.sluice.internal.latency.RecentLatencies;

/**
 * Decides when one statement of a slow shape goes past the line, to see whether the shape has
 * become quick. The line alone would show that only after all that are in it have run.
 *
 * <p>The sign is that the shape comes much faster than it ends. A probe that is quick is followed
 * by another at once, and one that is slow by a rest. Guarded by the autopilot's lock.
 */
final class ProbePolicy {
  private static final int RUSH = 8;

  /** In multiples of the shape's run time, which bounds the load that probes add. */
  private static final int REST = 8;

  private final RecentLatencies latencies;

  /** The shape's arrivals, halved at each end of one that did not probe. */
  private int arrivals;

  private boolean encouraged;
  private boolean resting;
  private long restUntil;

  ProbePolicy(RecentLatencies latencies) {
    this.latencies = latencies;
  }

  /** Notes an arrival that would have to wait, and tells whether it probes. */
  boolean arrives(long now) {
    arrivals = Math.min(arrivals + 1, RUSH);
    resting &= now - restUntil < 0;
    if (!encouraged && (resting || arrivals < RUSH)) {
      return false;
    }
    encouraged = false;
    resting = true;
    restUntil = now + REST * latencies.median();
    return true;
  }

  void ended(boolean probe, long took) {
    encouraged = probe ? took < LatencyClassifier.MEDIUM_NANOS : encouraged;
    arrivals = probe ? arrivals : arrivals / 2;
  }

  /** Called when the shape's latency class has changed. */
  void reset() {
    arrivals = 0;
    encouraged = false;
  }
}
