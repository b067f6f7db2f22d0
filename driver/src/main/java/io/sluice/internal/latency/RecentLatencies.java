package io.sluice.internal.latency;

/**
 * How long the last eight runs of a shape took. A run is <em>brief</em> if it took under 50 ms.
 *
 * <p>Each run is one byte of a long, on a logarithmic scale with steps of 6%; 0 is no run, and 1 is
 * anything under a millisecond. A shape that is always that quick never writes, so threads that
 * share it do not fight over its cache line. Two runs that end together may lose one record.
 */
public final class RecentLatencies {
  public static final long BRIEF_NANOS = 50_000_000;

  private static final long MILLISECOND = 1_000_000;
  private static final long ALL_UNDER_A_MILLISECOND = 0x0101010101010101L;
  private static final double STEPS_PER_E = 12 / Math.log(2);
  private static final int BRIEF = step(BRIEF_NANOS);

  private volatile long runs;

  /** The place of a duration on the scale that {@link #mostlyReached} takes. */
  public static int step(long nanos) {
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

  public boolean hasRun() {
    return runs != 0;
  }

  /** Whether it has run eight times, each in under a millisecond. */
  public boolean isAlwaysUnderAMillisecond() {
    return runs == ALL_UNDER_A_MILLISECOND;
  }

  /** Whether it has run, and at least seven eighths of the runs were brief. */
  public boolean isUsuallyBrief() {
    long recent = runs;
    return recent != 0 && reached(recent, BRIEF) * 8 <= reached(recent, 1);
  }

  /** Whether any of the runs was brief. */
  public boolean wasEverBrief() {
    long recent = runs;
    return reached(recent, BRIEF) < reached(recent, 1);
  }

  /** Whether more than half of the runs were at least this long. */
  public boolean mostlyReached(int step) {
    long recent = runs;
    return (recent != ALL_UNDER_A_MILLISECOND || step == 1)
        && reached(recent, step) * 2 > reached(recent, 1);
  }

  /** The nanoseconds that most of the runs reached: 0 with no run, 1 under a millisecond. */
  public long median() {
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
