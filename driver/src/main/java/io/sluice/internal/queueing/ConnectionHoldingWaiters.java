package io.sluice.internal.queueing;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * The statements of one pool or URL that keep a connection while they wait. Left alone they could
 * hold the whole pool, so that nothing runs at all.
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

  @GuardedBy("lock")
  private final Set<Member> members = new HashSet<>();

  /** Written under the lock. */
  private final AtomicInteger connections = new AtomicInteger();

  void add(Member member) {
    lock.lock();
    try {
      members.add(member);
      connections.addAndGet(member.held.connections());
    } finally {
      lock.unlock();
    }
  }

  void remove(Member member) {
    lock.lock();
    try {
      connections.addAndGet(members.remove(member) ? -member.held.connections() : 0);
    } finally {
      lock.unlock();
    }
  }

  /** The connections that they hold. */
  public int connections() {
    return connections.get();
  }

  /** Refuses the waiter that has least to lose, if they hold over half of a pool of this size. */
  public void refuseOneIfOverHalfOf(long poolSize) {
    lock.lock();
    try {
      int held = connections.get();
      if (held > poolSize / 2) {
        Member refused = Collections.min(members, Member.LEAST_TO_LOSE);
        remove(refused);
        refused.refuse.accept(
            "waiting statements hold %d of the pool's %d connections".formatted(held, poolSize));
      }
    } finally {
      lock.unlock();
    }
  }
}
