package io.sluice.internal.usage;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.sluice.api.Workload;
import io.sluice.internal.runtime.Clock;
import io.sluice.internal.sql.Digest;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who has used the database of one engine. Any thread may call any method.
 *
 * <pre>
 * a statement --> Stripe --- when it is full, or a roll ---> open Summary --- a roll --> History
 * </pre>
 *
 * <p>The thread that fills a stripe adds its cells to the summary, under {@link #counting}. A roll
 * holds that lock for one stripe at a time, and a reader never does. Times are nanoseconds.
 */
public final class Usage {
  public static final long LONGEST_WINDOW = TimeUnit.HOURS.toNanos(1);

  private static final int STRIPES = 32;

  private enum Event {
    RUN,
    WAIT,
    REFUSAL,
    CHECKOUT
  }

  private final Clock clock;
  private final Stripe[] stripes =
      Stream.generate(Stripe::new).limit(STRIPES).toArray(Stripe[]::new);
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
    add(Event.RUN, digest, queue, workload, nanos);
  }

  public void waited(@Nullable Digest digest, String queue, Workload workload, long nanos) {
    add(Event.WAIT, digest, queue, workload, nanos);
  }

  public void refused(@Nullable Digest digest, String queue, Workload workload) {
    add(Event.REFUSAL, digest, queue, workload, 0);
  }

  public void heldConnection(String queue, Workload workload, long nanos) {
    add(Event.CHECKOUT, null, queue, workload, nanos);
  }

  private void add(
      Event event, @Nullable Digest digest, @Nullable String queue, Workload workload, long nanos) {
    Stripe stripe = lockAnyStripe();
    List<Stripe.Cell> full;
    try {
      Tally tally = stripe.tally(digest, queue, workload);
      if (event == Event.RUN) {
        tally.addRun(nanos);
      } else if (event == Event.CHECKOUT) {
        tally.addCheckout(nanos);
      } else if (event == Event.WAIT) {
        tally.addWait(nanos);
      } else {
        tally.addRefusal();
      }
      full = stripe.isFull() ? stripe.drain() : null;
    } finally {
      stripe.unlock();
    }
    if (full != null) {
      count(full);
    }
  }

  private Stripe lockAnyStripe() {
    int index = (int) Thread.currentThread().getId();
    for (int tries = 1; !stripes[index & (STRIPES - 1)].tryLock(); tries++, index++) {
      if (tries % STRIPES == 0) {
        LockSupport.parkNanos(1); // Each has a holder that is off its CPU.
      }
    }
    return stripes[index & (STRIPES - 1)];
  }

  private static List<Stripe.Cell> drain(Stripe stripe) {
    while (!stripe.tryLock()) {
      LockSupport.parkNanos(1);
    }
    try {
      return stripe.drain();
    } finally {
      stripe.unlock();
    }
  }

  private void count(List<Stripe.Cell> cells) {
    counting.lock();
    try {
      cells.forEach(open::add);
    } finally {
      counting.unlock();
    }
  }

  /** Files what has been counted since the last roll under the present time. */
  public void roll() {
    rolling.lock();
    try {
      for (Stripe stripe : stripes) {
        count(drain(stripe));
      }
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
