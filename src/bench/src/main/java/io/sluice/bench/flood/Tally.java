package io.sluice.bench.flood;

import io.sluice.bench.flood.Job.Size;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * The figures of one run. Times are nanoseconds since it began.
 *
 * <p>A job's latency counts if it fell due in the measured time. Towards a rate, a job counts by
 * the share of its time with a connection that lies in the measured time: reports that start
 * together also end together, so a count of whole ones would jump by a pool's size.
 */
final class Tally {
  private static final long LONGEST_MICROS = TimeUnit.HOURS.toMicros(1);
  private static final long SLOW_LOOKUP = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long WINDOW = TimeUnit.MILLISECONDS.toNanos(500);

  /** One or two slow lookups in a window may be a pause of the whole machine. */
  private static final int SLOW_LOOKUPS_TOLERATED = 2;

  private final long start;
  private final long end;
  private final long deadline;
  private final List<Histogram> micros =
      Arrays.stream(Size.values())
          .<Histogram>map(size -> new ConcurrentHistogram(LONGEST_MICROS, 3))
          .toList();
  private final DoubleAdder longJobs = new DoubleAdder();
  private final DoubleAdder goodJobs = new DoubleAdder();
  private final Map<Long, Integer> slowLookupsByWindow = new ConcurrentHashMap<>();
  private final LongAdder errorCount = new LongAdder();
  private final Map<String, Exception> firstErrorByKind = new ConcurrentHashMap<>();

  /** An answer that takes longer than {@code deadline} is not goodput. */
  Tally(long start, long end, long deadline) {
    this.start = start;
    this.end = end;
    this.deadline = deadline;
  }

  void answered(Size size, long due, long connected, long answered) {
    long latency = answered - due;
    long overlap = Math.min(answered, end) - Math.max(connected, start);
    if (overlap > 0) {
      double share = (double) overlap / (answered - connected);
      if (size == Size.LONG) {
        longJobs.add(share);
      }
      if (latency <= deadline) {
        goodJobs.add(share);
      }
    }
    if (due >= start && due < end) {
      micros(size).recordValue(latency / 1000);
      if (size == Size.SHORT && latency > SLOW_LOOKUP) {
        slowLookupsByWindow.merge((due - start) / WINDOW, 1, Integer::sum);
      }
    }
  }

  /** An error counts whenever it happens. */
  void failed(Exception error) {
    errorCount.increment();
    String state = error instanceof SQLException sql ? sql.getSQLState() : "";
    firstErrorByKind.putIfAbsent(error.getClass() + " " + state, error);
  }

  /** NaN if no job had this size. */
  double millis(Size size, double percentile) {
    Histogram times = micros(size);
    return times.getTotalCount() == 0 ? Double.NaN : times.getValueAtPercentile(percentile) / 1e3;
  }

  double longPerSecond() {
    return longJobs.sum() * 1e9 / (end - start);
  }

  double goodput() {
    return goodJobs.sum() * 1e9 / (end - start);
  }

  /** From the start of the measured time to the end of its last window with slow lookups. */
  double secondsUnprotected() {
    return slowLookupsByWindow.entrySet().stream()
        .filter(window -> window.getValue() > SLOW_LOOKUPS_TOLERATED)
        .mapToDouble(window -> (window.getKey() + 1) * WINDOW / 1e9)
        .max()
        .orElse(0);
  }

  long errorCount() {
    return errorCount.sum();
  }

  /** One for each class and SQL state. */
  List<Exception> errors() {
    return List.copyOf(firstErrorByKind.values());
  }

  @SuppressWarnings("EnumOrdinal") // The list was made from the constants, in their order.
  private Histogram micros(Size size) {
    return micros.get(size.ordinal());
  }
}
