package io.sluice.internal.usage;

import io.sluice.api.Workload;
import io.sluice.internal.sql.Digest;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The use of some stretch of time, by each dimension. One thread at a time may use it. */
public final class Summary {
  /** How much of a tag's or a tenant's name is kept. */
  public static final int LONGEST_NAME = 128;

  private final HeavyHitters digests = new HeavyHitters();
  private final HeavyHitters tags = new HeavyHitters();
  private final HeavyHitters tenants = new HeavyHitters();
  private final HeavyHitters queues = new HeavyHitters();
  private long end;
  private long length;

  Summary() {}

  public HeavyHitters by(Dimension dimension) {
    return switch (dimension) {
      case DIGEST -> digests;
      case TAG -> tags;
      case TENANT -> tenants;
      case QUEUE -> queues;
    };
  }

  /** The nanoseconds that it covers, less the seconds in which nothing ended. */
  public long length() {
    return length;
  }

  long end() {
    return end;
  }

  /** Counts a batch, from its last sample back. Neighbours mostly differ in their digest alone. */
  @SuppressWarnings("ReferenceEquality")
  void count(Sample last) {
    for (Sample sample = last; sample != null; ) {
      Workload workload = sample.workload();
      String queue = sample.queue();
      Tally ofTag = tags.tally(bounded(workload.tag()), null);
      Tally ofTenant = tenants.tally(bounded(workload.tenant()), null);
      Tally ofQueue = queues.tally(queue, null);
      do {
        Digest digest = sample.digest();
        if (digest != null) {
          digests.tally(digest.id(), digest.sql()).add(sample);
        }
        ofTag.add(sample);
        ofTenant.add(sample);
        ofQueue.add(sample);
        sample = sample.earlier();
      } while (sample != null && sample.workload() == workload && sample.queue() == queue);
    }
  }

  /** The hash keeps apart long names that begin alike. */
  private static @Nullable String bounded(@Nullable String name) {
    return name == null || name.length() <= LONGEST_NAME
        ? name
        : name.substring(0, LONGEST_NAME) + name.hashCode();
  }

  /** Ends the counting. */
  void close(long since, long now) {
    end = now;
    length = now - since;
    compact();
  }

  void addAll(Summary later, Set<Dimension> dimensions) {
    dimensions.forEach(dimension -> by(dimension).addAll(later.by(dimension)));
    end = later.end;
    length += later.length;
  }

  void compact() {
    Stream.of(Dimension.values()).map(this::by).forEach(HeavyHitters::compact);
  }

  boolean isEmpty() {
    return queues.isEmpty();
  }
}
