package io.sluice.internal.engine;

import java.util.Collection;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The waiters of one connection source that hold a connection while they wait. They are only
 * counted, since every wait pays for that; the rare eviction looks through the source's sessions.
 */
final class ConnectionHoldingWaiters {
  private final Collection<Session> sessions;
  private final AtomicInteger size = new AtomicInteger();

  ConnectionHoldingWaiters(Collection<Session> sessions) {
    this.sessions = sessions;
  }

  void join(Wait wait) {
    wait.inCrowd.set(true);
    size.addAndGet(wait.connections);
  }

  void leave(Wait wait) {
    if (wait.inCrowd.getAndSet(false)) {
      size.addAndGet(-wait.connections);
    }
  }

  /** The connections that they hold. */
  int size() {
    return size.get();
  }

  /** Refuses the waiter that has least to lose, if they hold over half of a pool of this size. */
  void evictOneIfOverHalfOf(long poolSize) {
    for (int held = size.get(); held > poolSize / 2; held = size.get()) {
      Wait victim = mostExpendable();
      if (victim == null) {
        return;
      }
      if (size.compareAndSet(held, held - victim.connections)) {
        if (victim.inCrowd.getAndSet(false)) {
          victim.evict(
              "waiting statements hold %d of the pool's %d connections".formatted(held, poolSize));
          return;
        }
        size.addAndGet(victim.connections); // It left by itself, and has counted that.
      }
    }
  }

  private @Nullable Wait mostExpendable() {
    Wait found = null;
    for (Session session : sessions) {
      for (Execution execution : session.executions()) {
        Wait wait = execution.wait;
        if (wait != null && wait.inCrowd.get() && (found == null || goesBefore(wait, found))) {
          found = wait;
        }
      }
    }
    return found;
  }

  /** Those that have not written go first, then the lowest priority, then the newest. */
  private static boolean goesBefore(Wait a, Wait b) {
    if (a.holdsLocks != b.holdsLocks) {
      return b.holdsLocks;
    }
    return a.priority != b.priority ? a.priority < b.priority : a.since - b.since > 0;
  }
}
