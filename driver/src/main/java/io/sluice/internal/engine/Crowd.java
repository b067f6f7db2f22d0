package io.sluice.internal.engine;

import java.util.Comparator;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicInteger;

/** The waiters of one origin that hold a connection while they wait. */
final class Crowd {
  private final ConcurrentSkipListSet<Wait> waits = new ConcurrentSkipListSet<>(new Expendable());
  private final AtomicInteger size = new AtomicInteger();

  void join(Wait wait) {
    waits.add(wait);
    size.incrementAndGet();
  }

  void leave(Wait wait) {
    if (waits.remove(wait)) {
      size.decrementAndGet();
    }
  }

  int size() {
    return size.get();
  }

  /** Refuses the waiter that has least to lose, if they hold over half of a pool of this size. */
  void evictOneIfOverHalfOf(long poolSize) {
    for (int held = size.get(); held > poolSize / 2; held = size.get()) {
      if (size.compareAndSet(held, held - 1)) {
        Wait victim = waits.pollFirst();
        if (victim == null) {
          size.incrementAndGet();
        } else {
          victim.evict(
              "waiting statements hold %d of the pool's %d connections".formatted(held, poolSize));
        }
        return;
      }
    }
  }

  /** Those that have not written come first, then the lowest priority, then the newest. */
  private static final class Expendable implements Comparator<Wait> {
    @Override
    public int compare(Wait a, Wait b) {
      int order = Boolean.compare(a.holdsLocks, b.holdsLocks);
      order = order != 0 ? order : Integer.compare(a.priority, b.priority);
      return order != 0 ? order : Long.compare(b.number, a.number);
    }
  }
}
