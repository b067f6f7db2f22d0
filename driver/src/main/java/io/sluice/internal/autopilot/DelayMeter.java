package io.sluice.internal.autopilot;

import org.jspecify.annotations.Nullable;

/**
 * Tells how much the database delays quick reads. The autopilot's lock guards it.
 *
 * <p>A read is <em>late</em> if it takes twice its flow's unloaded time, which allows for the
 * network's jitter, and a millisecond more. The <em>probe</em> stands in while there are too few
 * such reads. It also gives a second opinion when they stay late, because reads whose times differ
 * by nature look the same.
 */
final class DelayMeter {
  /** By the part of the reads that were late. */
  enum Level {
    IDLE,
    UNSURE,

    /** Every CPU has work, which is as it should be. */
    BUSY,
    DELAYED,
    SEVERE;

    static Level of(double late) {
      if (late > 0.18) {
        return late > 0.3 ? SEVERE : DELAYED;
      }
      return late > 0.08 ? BUSY : late > 0.035 ? UNSURE : IDLE;
    }

    boolean isDelay() {
      return this == DELAYED || this == SEVERE;
    }
  }

  /** {@code mean} is in nanoseconds. */
  record Reading(Level level, double late, long mean, boolean byProbe) {}

  /** A flow gives at most one sample in this time, so that busy ones seldom take the lock. */
  static final long SAMPLE_NANOS = 1_000_000;

  static final long TOLERATED_NANOS = 1_000_000;
  private static final long SHORTEST_WINDOW = 250_000_000;
  private static final long SILENCE_NANOS = 1_000_000_000;
  private static final long SECOND_OPINION_NANOS = 10_000_000_000L;
  private static final long LONGEST_GUESSED_TRIP = 50_000_000;
  private static final int FEW = 20;
  private static final int ENOUGH = 60;

  private static final class Window {
    long since;
    int samples;
    int late;
    long delay;

    void add(long took, long unloaded, long now) {
      since = samples++ == 0 ? now : since;
      late += took > 2 * unloaded + TOLERATED_NANOS ? 1 : 0;
      delay += Math.min(Math.max(0, took - unloaded), 50 * TOLERATED_NANOS);
    }

    /** Severe delay is plain from fewer samples. */
    @Nullable Reading read(boolean byProbe, long now) {
      double part = (double) late / Math.max(1, samples);
      Level level = Level.of(part);
      if (now - since < SHORTEST_WINDOW || samples < (level == Level.SEVERE ? FEW : ENOUGH)) {
        return null;
      }
      Reading reading = new Reading(level, part, delay / samples, byProbe);
      clear();
      return reading;
    }

    void clear() {
      samples = 0;
      late = 0;
      delay = 0;
    }
  }

  private final Window reads = new Window();
  private final Window probes = new Window();
  private Reading latest = new Reading(Level.IDLE, 0, 0, false);
  private long lastRead;
  private long lastReading;
  private long secondOpinionAt;
  private boolean trustsProbe;

  /** The quickest probe of the last reading that had any; 0 before the first. */
  private long roundTrip;

  private long quickestProbe = Long.MAX_VALUE;

  DelayMeter(long now) {
    lastRead = now - SILENCE_NANOS;
    lastReading = now - SECOND_OPINION_NANOS;
    secondOpinionAt = now + SECOND_OPINION_NANOS;
  }

  long roundTrip() {
    return roundTrip;
  }

  Reading latest() {
    return latest;
  }

  void read(long took, long unloaded, long now) {
    reads.add(took, unloaded, now);
    roundTrip = Math.min(roundTrip, unloaded); // The few probes so far may all have been late.
  }

  /** For want of a probe, takes the quickest read that could be all network for the round trip. */
  void guessRoundTrip(long took) {
    if (took < (roundTrip == 0 ? LONGEST_GUESSED_TRIP : roundTrip)) {
      roundTrip = took;
    }
  }

  void probed(long took, long now) {
    quickestProbe = Math.min(quickestProbe, took);
    roundTrip = roundTrip == 0 ? took : Math.min(roundTrip, took);
    probes.add(took, roundTrip, now);
  }

  boolean needsProbe(long now) {
    return trustsProbe || now - lastRead >= SILENCE_NANOS || now - secondOpinionAt >= 0;
  }

  boolean isStale(long now) {
    return now - lastReading >= SECOND_OPINION_NANOS;
  }

  /** Forgets the samples so far, which were taken under another limit. */
  void restart() {
    reads.clear();
    probes.clear();
  }

  /** A new reading, if there are enough samples for one. */
  @Nullable Reading tick(long now) {
    Reading ofReads = reads.read(false, now);
    Reading ofProbe = probes.read(true, now);
    if (ofReads != null) {
      lastRead = now;
      trustsProbe &= ofReads.level != Level.IDLE;
      secondOpinionAt = ofReads.level == Level.IDLE ? now + SECOND_OPINION_NANOS : secondOpinionAt;
    }
    if (ofProbe != null) {
      roundTrip = quickestProbe;
      quickestProbe = Long.MAX_VALUE;
      trustsProbe |= ofProbe.late == 0 && latest.level != Level.IDLE && !latest.byProbe;
      secondOpinionAt = now + SECOND_OPINION_NANOS;
    }
    Reading reading = trustsProbe || ofReads == null ? ofProbe : ofReads;
    if (reading != null) {
      latest = reading;
      lastReading = now;
    }
    return reading;
  }
}
