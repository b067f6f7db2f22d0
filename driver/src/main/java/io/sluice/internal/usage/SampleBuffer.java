package io.sluice.internal.usage;

import io.sluice.api.Workload;
import io.sluice.internal.sql.Digest;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Collects samples into batches, with one compare-and-set each and no lock. Threads use different
 * stripes, so those that run one shape share no cache line. A stripe is a stack of samples.
 */
final class SampleBuffer {
  private static final int STRIPES = 64;
  private static final int BATCH = 128;

  /** Gives each stripe a cache line of its own. */
  private static final int SPACING = 16;

  private final AtomicReferenceArray<@Nullable Sample> latest =
      new AtomicReferenceArray<>(STRIPES * SPACING);

  /** Returns the last sample of a batch that this one has filled, which the caller must count. */
  @Nullable Sample add(
      Sample.Kind kind,
      @Nullable Digest digest,
      @Nullable String queue,
      Workload workload,
      long nanos) {
    int stripe = (int) (Thread.currentThread().getId() & (STRIPES - 1)) * SPACING;
    while (true) {
      Sample earlier = latest.get(stripe);
      int position = earlier == null ? 1 : earlier.position() + 1;
      Sample sample = new Sample(kind, digest, queue, workload, nanos, earlier, position);
      boolean fills = position == BATCH;
      if (latest.compareAndSet(stripe, earlier, fills ? null : sample)) {
        return fills ? sample : null;
      }
    }
  }

  /** Hands over the last sample of each batch that is not full yet. */
  void drain(Consumer<Sample> batches) {
    for (int stripe = 0; stripe < latest.length(); stripe += SPACING) {
      Sample last = latest.getAndSet(stripe, null);
      if (last != null) {
        batches.accept(last);
      }
    }
  }
}
