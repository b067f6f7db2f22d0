package io.sluice.internal.usage;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.sluice.api.Workload;
import io.sluice.internal.runtime.Clock;
import io.sluice.internal.sql.Digest;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Who has used the database of one engine. Any thread may call any method.
 *
 * <pre>
 * a statement --> SampleBuffer --- a full batch, or a roll ---> open Summary --- a roll --> History
 * </pre>
 *
 * <p>The thread that fills a batch counts it, under {@link #counting}. A roll holds that lock only
 * to swap the open summary, so no reader ever holds up a statement. Times are nanoseconds.
 */
public final class Usage {
  public static final long LONGEST_WINDOW = TimeUnit.HOURS.toNanos(1);

  private final Clock clock;
  private final SampleBuffer buffer = new SampleBuffer();
  private final ReentrantLock counting = new ReentrantLock();

  /** Taken before {@link #counting}. */
  private final ReentrantLock rolling = new ReentrantLock();

  @GuardedBy("counting")
  private Summary open = new Summary();

  @GuardedBy("rolling")
  private final History history = new History();

  @GuardedBy("rolling")
  private long lastRoll;

  public Usage(Clock clock) {
    this.clock = clock;
    this.lastRoll = clock.nanoTime();
  }

  public void ran(Digest digest, @Nullable String queue, Workload workload, long nanos) {
    add(Sample.Kind.RUN, digest, queue, workload, nanos);
  }

  public void waited(@Nullable Digest digest, String queue, Workload workload, long nanos) {
    add(Sample.Kind.WAIT, digest, queue, workload, nanos);
  }

  public void refused(@Nullable Digest digest, String queue, Workload workload) {
    add(Sample.Kind.REFUSAL, digest, queue, workload, 0);
  }

  public void heldConnection(String queue, Workload workload, long nanos) {
    add(Sample.Kind.CHECKOUT, null, queue, workload, nanos);
  }

  private void add(
      Sample.Kind kind,
      @Nullable Digest digest,
      @Nullable String queue,
      Workload workload,
      long nanos) {
    Sample batch = buffer.add(kind, digest, queue, workload, nanos);
    if (batch != null) {
      count(batch);
    }
  }

  private void count(Sample batch) {
    counting.lock();
    try {
      open.count(batch);
    } finally {
      counting.unlock();
    }
  }

  /** Files what has been counted since the last roll under the present time. */
  public void roll() {
    rolling.lock();
    try {
      buffer.drain(this::count);
      Summary closed = swap();
      long now = clock.nanoTime();
      closed.close(lastRoll, now);
      lastRoll = now;
      history.add(closed);
    } finally {
      rolling.unlock();
    }
  }

  private Summary swap() {
    counting.lock();
    try {
      Summary closed = open;
      open = new Summary();
      return closed;
    } finally {
      counting.unlock();
    }
  }

  /** All that has ended within this long. The other dimensions are empty. */
  public Summary last(long window, Set<Dimension> dimensions) {
    rolling.lock();
    try {
      roll();
      return history.since(lastRoll - window, dimensions);
    } finally {
      rolling.unlock();
    }
  }
}
