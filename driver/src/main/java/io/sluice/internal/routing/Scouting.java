package io.sluice.internal.routing;

/**
 * Decides when one statement of a slow shape goes past the line, to see whether the shape has
 * become quick. The line alone would show that only after all that are in it have run.
 *
 * <p>The sign is that the shape comes much faster than it ends. A scout that is quick is followed
 * by another at once, and one that is slow by a rest. Guarded by the autopilot's lock.
 */
final class Scouting {
  private static final int RUSH = 8;

  /** In multiples of the shape's run time, which bounds the load that scouts add. */
  private static final int REST = 8;

  private final History history;

  /** The shape's arrivals, halved at each end of one that did not scout. */
  private int arrivals;

  private boolean encouraged;
  private boolean resting;
  private long restUntil;

  Scouting(History history) {
    this.history = history;
  }

  /** Notes an arrival that would have to wait, and tells whether it scouts. */
  boolean arrives(long now) {
    arrivals = Math.min(arrivals + 1, RUSH);
    resting &= now - restUntil < 0;
    if (!encouraged && (resting || arrivals < RUSH)) {
      return false;
    }
    encouraged = false;
    resting = true;
    restUntil = now + REST * history.median();
    return true;
  }

  void ended(boolean scout, long took) {
    encouraged = scout ? took < Belief.MEDIUM_NANOS : encouraged;
    arrivals = scout ? arrivals : arrivals / 2;
  }

  /** Called when the shape's pace has changed. */
  void reset() {
    arrivals = 0;
    encouraged = false;
  }
}
