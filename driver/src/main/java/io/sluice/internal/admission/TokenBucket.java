package io.sluice.internal.admission;

import java.util.concurrent.atomic.AtomicLong;

/**
 * A time budget, as a {@link Limit} whose capacity is the bucket's size. In use are the nanoseconds
 * that have been spent and not yet earned back, and those that running statements are expected to
 * take. So waiters start one by one as a debt is paid, and not all at once.
 *
 * <p>Any thread may spend. One at a time may refill.
 */
public final class TokenBucket {
  private final Limit limit;
  private final AtomicLong spent = new AtomicLong();

  /**
   * Whether a statement has wanted it since the last refill. A lost write only makes it go sooner.
   */
  private boolean wanted = true;

  public TokenBucket(String name, String queue, long size) {
    this.limit = new Limit(name, Limit.Reach.BUDGET, size, queue);
  }

  /** The limit, for a statement that has come or still waits. */
  public Limit want() {
    if (!wanted) {
      wanted = true;
    }
    return limit;
  }

  public Limit limit() {
    return limit;
  }

  public void spend(long nanos) {
    spent.addAndGet(nanos);
    limit.add(nanos);
  }

  /**
   * Pays back what has been earned, and forgives any debt beyond one budget. The caller has the
   * scheduler look at the waiters.
   *
   * @return whether it is full and unwanted, and so no different from a new one
   */
  public boolean refill(long earned, long size, Scheduler scheduler) {
    scheduler.resize(limit, size);
    long before = spent.get();
    long paid = Math.max(Math.min(before, earned), size == Limit.NONE ? before : before - 2 * size);
    if (paid > 0) {
      spend(-paid);
    }
    boolean idle = !wanted && limit.used() == 0;
    wanted = false;
    return idle;
  }
}
