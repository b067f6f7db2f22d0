package io.sluice.internal.usage;

import io.sluice.api.Workload;
import io.sluice.internal.sql.Digest;
import org.jspecify.annotations.Nullable;

/**
 * One thing to count.
 *
 * @param digest null for a checkout or a transaction
 * @param queue null for a statement that no queue takes
 * @param earlier the sample before it in its {@link SampleBuffer}
 * @param position how many the buffer had with this one
 */
record Sample(
    Kind kind,
    @Nullable Digest digest,
    @Nullable String queue,
    Workload workload,
    long nanos,
    @Nullable Sample earlier,
    int position) {
  enum Kind {
    RUN,
    WAIT,
    REFUSAL,
    CHECKOUT
  }
}
