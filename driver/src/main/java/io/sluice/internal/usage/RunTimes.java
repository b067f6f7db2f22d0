package io.sluice.internal.usage;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * The distribution of some run times, to a microsecond or to 3%, whichever is more.
 *
 * <p>A histogram takes a few kilobytes, and most tenants and ad hoc shapes run only a few times. So
 * the first runs are kept as they are, and a histogram that is no longer written is kept encoded.
 */
final class RunTimes {
  private static final int MOST_PLAIN = 16;
  private static final int SIGNIFICANT_DIGITS = 1;
  private static final long[] NONE = {};

  // In microseconds. At most one of the three has the runs.
  private long[] plain = NONE;
  private @Nullable Histogram histogram;
  private byte @Nullable [] encoded;

  void add(long nanos) {
    addMicros(nanos / 1000);
  }

  private void addMicros(long micros) {
    if (histogram == null && encoded == null && plain.length < MOST_PLAIN) {
      plain = Arrays.copyOf(plain, plain.length + 1);
      plain[plain.length - 1] = micros;
    } else {
      writable().recordValue(micros);
    }
  }

  void addAll(RunTimes other) {
    if (other.histogram != null || other.encoded != null) {
      writable().add(other.readable());
    }
    for (long micros : other.plain) {
      addMicros(micros);
    }
  }

  /** In nanoseconds; 0 if there is no run. */
  long percentile(double percent) {
    Histogram all = readable();
    return all.medianEquivalentValue(all.getValueAtPercentile(percent)) * 1000;
  }

  void compact() {
    if (histogram != null) {
      ByteBuffer buffer = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
      int length = histogram.encodeIntoByteBuffer(buffer);
      encoded = Arrays.copyOf(buffer.array(), length);
      histogram = null;
    }
  }

  private Histogram writable() {
    if (histogram == null) {
      histogram = readable();
      plain = NONE;
      encoded = null;
    }
    return histogram;
  }

  private Histogram readable() {
    if (histogram != null) {
      return histogram;
    }
    Histogram made =
        encoded == null
            ? new Histogram(SIGNIFICANT_DIGITS)
            : Histogram.decodeFromByteBuffer(ByteBuffer.wrap(encoded), 0);
    made.setAutoResize(true);
    for (long micros : plain) {
      made.recordValue(micros);
    }
    return made;
  }
}
