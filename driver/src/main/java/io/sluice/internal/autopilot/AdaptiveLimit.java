package io.sluice.internal.autopilot;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.autopilot.DelayMeter.Level;
import io.sluice.internal.autopilot.DelayMeter.Reading;
import java.util.Locale;

/**
 * How many heavy runs a lane admits at once: the fewest that keep the database busy. The
 * autopilot's lock guards it.
 *
 * <p>It falls from the number that really ran, so runs that began under a higher limit do not drive
 * it on down. It rises while it holds runs back and nothing is late, by steps that double. On a
 * merely busy database it tries a little less. A rise that only makes the runs longer is taken
 * back. After either try has failed, the next is put off.
 */
final class AdaptiveLimit {
  private static final long SHORTEST_REST = 4_000_000_000L;
  private static final long LONGEST_REST = 64_000_000_000L;
  private static final long REST_AFTER_VAIN_RISE = 20_000_000_000L;

  private static final int LASTING = 3;
  private static final int FEW_RUNS = 4;
  private static final int MOST_BLIND_TICKS = 200;

  /** The times of the runs that began under one limit. */
  private static final class RunTimes {
    int count;
    double meanLog;

    void add(long took) {
      count = Math.min(count + 1, 64);
      meanLog += (Math.log((double) took) - meanLog) / count;
    }
  }

  private final long first;
  private long limit;
  private String reason = "it has not moved";
  private long movedAt;

  /** The severe readings since the limit last moved, or there was no delay. */
  private int severe;

  /** The limit after its last fall. */
  private long base;

  /** Until {@link #restUntil}, only delay takes it back to the base. */
  private long rest = SHORTEST_REST;

  private long restUntil;
  private long riseAfter;
  private RunTimes times = new RunTimes();
  private RunTimes timesAtBase = times;

  // The ticks since the last reading.
  private int ticks;
  private long runningSum;
  private int heldBack;
  private boolean anyWaited;

  AdaptiveLimit(long first, long now) {
    this.first = first;
    limit = first;
    base = first;
    movedAt = now;
    restUntil = now;
    riseAfter = now;
  }

  long limit() {
    return limit;
  }

  String reason() {
    return reason;
  }

  long movedAt() {
    return movedAt;
  }

  /** Whether severe delay lasts although it can fall no further. */
  boolean isExhausted() {
    return limit == 1 && severe >= LASTING;
  }

  /**
   * Takes a sample.
   *
   * @param running the runs in the fullest lane
   * @param holdsBack whether a run waits for a lane
   * @param anyWaits whether one waits for a lane or for the reserve
   */
  void tick(long running, boolean holdsBack, boolean anyWaits, long now) {
    ticks++;
    runningSum += Math.min(running, limit);
    heldBack += holdsBack ? 1 : 0;
    anyWaited |= anyWaits;
    if (heldBack >= MOST_BLIND_TICKS && limit < first) {
      moveTo(first, "it went back to its first value, with no measure of the delay", now);
    }
  }

  void ran(long started, long took) {
    if (started - movedAt >= 0) {
      times.add(took);
    }
  }

  /** Returns whether it moved. */
  boolean adapt(Reading reading, long now) {
    double running = (double) runningSum / ticks;
    boolean delays = reading.level().isDelay() && running >= 0.5;
    severe = delays ? severe + (reading.level() == Level.SEVERE ? 1 : 0) : 0;
    long next = next(reading.level(), running, now);
    if (reading.level() != Level.IDLE && roseInVain(running)) {
      next = Math.min(next, Math.max(2, base));
      riseAfter = next < limit ? now + REST_AFTER_VAIN_RISE : riseAfter;
    }
    boolean moves = next != limit;
    if (next > limit && limit == base) {
      rest = now - restUntil < rest ? Math.min(2 * rest, LONGEST_REST) : SHORTEST_REST;
      restUntil = now + rest;
      timesAtBase = times;
    } else if (next < limit && next != base + 1) {
      base = next;
      timesAtBase = new RunTimes();
    }
    if (moves) {
      String why =
          String.format(
              Locale.ROOT,
              "it %s to %d when %.0f%% of the %s were late, with %.1f running",
              next < limit ? "fell" : "rose",
              next,
              100 * reading.late(),
              reading.byProbe() ? "probes" : "light reads",
              running);
      moveTo(next, why, now);
    }
    restart();
    return moves;
  }

  private void moveTo(long next, String why, long now) {
    limit = next;
    reason = why;
    movedAt = now;
    severe = 0;
    times = new RunTimes();
  }

  /** Forgets the ticks so far. */
  void restart() {
    ticks = 0;
    runningSum = 0;
    heldBack = 0;
    anyWaited = false;
  }

  /** Only lasting severe delay takes it to 1, where even two CPUs would be half idle. */
  private long next(Level level, double running, long now) {
    long least = severe >= LASTING ? 1 : 2;
    boolean hasRoom =
        limit == 1 ? level.compareTo(Level.BUSY) < 0 : level == Level.IDLE && now - riseAfter >= 0;
    if (heldBack > 0 && hasRoom && limit != Limit.NONE) {
      return limit + Math.max(1, limit - base);
    }
    long lower =
        switch (level) {
          case SEVERE -> Math.round(running / 2);
          case DELAYED -> (long) (running * 3 / 4 + 0.25);
          case BUSY -> anyWaited ? lessBusy(Math.round(running), now) : limit;
          case IDLE, UNSURE -> limit;
        };
    return running < 1 ? limit : Math.min(limit, Math.max(least, lower));
  }

  /** By Little's law, whether no more runs end in a second than did at the base. */
  private boolean roseInVain(double running) {
    return limit > base
        && Math.min(times.count, timesAtBase.count) >= FEW_RUNS
        && Math.round(running * Math.exp(timesAtBase.meanLog - times.meanLog)) <= base;
  }

  private long lessBusy(long running, long now) {
    long lower = running - Math.max(1, running / 16);
    return now - restUntil < 0 ? Math.max(lower, base + 1) : lower;
  }
}
