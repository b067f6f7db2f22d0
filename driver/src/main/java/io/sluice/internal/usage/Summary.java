package io.sluice.internal.usage;

import io.sluice.internal.sql.Digest;
import java.util.Set;
import java.util.stream.Stream;

/** The use of some stretch of time, by each dimension. One thread at a time may use it. */
public final class Summary {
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

  /** The nanoseconds that it covers, less the seconds in which nothing can have run. */
  public long length() {
    return length;
  }

  long end() {
    return end;
  }

  void add(Stripe.Cell cell) {
    Tally counted = cell.tally();
    counted.ranIn(cell.queue());
    Digest digest = cell.digest();
    if (digest != null) {
      digests.tally(digest.id(), digest.sql()).addAll(counted);
    }
    tags.tally(cell.tag(), null).addAll(counted);
    tenants.tally(cell.tenant(), null).addAll(counted);
    queues.tally(cell.queue(), null).addAll(counted);
  }

  /** Ends the counting. */
  void close(long since, long now) {
    end = now;
    length = now - since;
    compact();
  }

  /** Takes in as much of a stretch in which nothing ended as its work can have taken up. */
  void reachBack(long most) {
    long work = Math.max(queues.sum(Tally::totalTime), queues.sum(Tally::connectionTime));
    length = Math.max(length, Math.min(most, work));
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
