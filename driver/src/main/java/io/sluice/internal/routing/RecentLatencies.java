package io.sluice.internal.routing;

/**
 * How long the last eight runs of a shape took.
 *
 * <p>Each run is one byte of a long, on a logarithmic scale with steps of 6%; 0 is no run, and 1 is
 * anything under a millisecond. A shape that is always that quick never writes, so threads that
 * share it do not fight over its cache line. Two runs that end together may lose one record.
 */
public final class RecentLatencies {
  /** The run time under which a statement counts as short. */
  public static final long SHORT_NANOS = 50_000_000;

  private static final long MILLISECOND = 1_000_000;
  private static final long ALWAYS_INSTANT = 0x0101010101010101L;
  private static final double STEPS_PER_E = 12 / Math.log(2);
  private static final int SHORT = step(SHORT_NANOS);

  private volatile long runs;

  /** The place of a duration on the scale that {@link #mostlyReached} takes. */
  static int step(long nanos) {
    return nanos < MILLISECOND
        ? 1
        : (int) Math.min(255, 2 + STEPS_PER_E * Math.log((double) nanos / MILLISECOND));
  }

  public void record(long nanos) {
    long before = runs;
    long after = before << 8 | step(nanos);
    if (after != before) {
      runs = after;
    }
  }

  /** Whether each of the last eight runs took under a millisecond. */
  public boolean isAlwaysInstant() {
    return runs == ALWAYS_INSTANT;
  }

  /** Whether the shape has run, and at most one of its last eight runs took 50 ms or more. */
  public boolean isShort() {
    long recent = runs;
    return recent != 0 && reached(recent, SHORT) * 8 <= reached(recent, 1);
  }

  public boolean hasRun() {
    return runs != 0;
  }

  /** Whether any of the last eight runs took under 50 ms. */
  public boolean canBeShort() {
    long recent = runs;
    return reached(recent, SHORT) < reached(recent, 1);
  }

  /** Whether more than half of the recent runs were at least this long. */
  boolean mostlyReached(int step) {
    long recent = runs;
    return (recent != ALWAYS_INSTANT || step == 1)
        && reached(recent, step) * 2 > reached(recent, 1);
  }

  /** The nanoseconds that most of the recent runs reached: 0 with no run, 1 under a millisecond. */
  long median() {
    int step = 0;
    while (mostlyReached(step + 1)) {
      step++;
    }
    return step < 2 ? step : (long) (MILLISECOND * Math.exp((step - 1.5) / STEPS_PER_E));
  }

  private static int reached(long recent, int step) {
    int count = 0;
    for (long rest = recent; rest != 0; rest >>>= 8) {
      count += (rest & 0xff) >= step ? 1 : 0;
    }
    return count;
  }
}
