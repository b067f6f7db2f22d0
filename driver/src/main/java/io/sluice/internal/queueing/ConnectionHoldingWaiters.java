package io.sluice.internal.queueing;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * The statements of one pool or URL that keep a connection while they wait. Left alone they could
 * hold the whole pool, so that nothing runs at all. Above a pool, the oldest then starts over its
 * limits. Below one, which Sluice cannot watch, some are refused.
 */
public final class ConnectionHoldingWaiters {
  /** One such statement. Members are equal only to themselves. */
  static final class Member {
    /** Those that have not written go first, then the lowest priority, then the newest. */
    private static final Comparator<Member> LEAST_TO_LOSE =
        Comparator.comparing((Member member) -> member.held.holdsLocks())
            .thenComparingInt(member -> member.priority)
            .thenComparing((a, b) -> Long.signum(b.since - a.since));

    private final HeldResources held;
    private final int priority;
    private final long since;
    private final Consumer<String> refuse;

    Member(HeldResources held, int priority, long since, Consumer<String> refuse) {
      this.held = held;
      this.priority = priority;
      this.since = since;
      this.refuse = refuse;
    }
  }

  private final ReentrantLock lock = new ReentrantLock();

  /** Oldest first. */
  @GuardedBy("lock")
  private final Set<Member> members = new LinkedHashSet<>();

  /** When the oldest last saw that nobody waited for the pool, or that someone was served. */
  @GuardedBy("lock")
  private long stalledSince;

  @GuardedBy("lock")
  private int servedSeen;

  void add(Member member, long now) {
    lock.lock();
    try {
      stalledSince = members.isEmpty() ? now : stalledSince;
      members.add(member);
    } finally {
      lock.unlock();
    }
  }

  void remove(Member member) {
    lock.lock();
    try {
      members.remove(member);
    } finally {
      lock.unlock();
    }
  }

  /** The connections that they hold. */
  public int connections() {
    lock.lock();
    try {
      return members.size();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Whether this waiter is the oldest, and others have waited for the pool for {@code timeout}
   * nanoseconds with none served. After a yes that time starts again.
   */
  boolean isOldestInStall(Member member, PoolView pool, long timeout, long now) {
    lock.lock();
    try {
      if (members.isEmpty() || !members.iterator().next().equals(member)) {
        return false;
      }
      boolean stalls = pool.hasWaiters() && pool.waitersServed() == servedSeen;
      boolean due = stalls && now - stalledSince >= timeout;
      servedSeen = pool.waitersServed();
      stalledSince = stalls && !due ? stalledSince : now;
      return due;
    } finally {
      lock.unlock();
    }
  }

  static boolean areTooMany(int waiters, long poolSize) {
    return waiters > poolSize / 2;
  }

  /** Refuses the waiter that has least to lose, if they hold over half of a pool of this size. */
  public void refuseOneIfOverHalfOf(long poolSize) {
    lock.lock();
    try {
      int held = members.size();
      if (areTooMany(held, poolSize)) {
        Member refused = Collections.min(members, Member.LEAST_TO_LOSE);
        members.remove(refused);
        refused.refuse.accept(
            "waiting statements hold %d of the pool's %d connections".formatted(held, poolSize));
      }
    } finally {
      lock.unlock();
    }
  }
}
