package io.sluice.internal.admission;

import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The waiters of one queue that need the same limits. Whatever the first of them lacks it reserves
 * against the rest, so the scheduler has to look at the first alone.
 */
final class WaiterGroup {
  record Key(QueueState group, List<Limit> limits, boolean passesTenant) {}

  final Key key;

  /** The first waiter of each tenant that may run. */
  final TreeSet<Waiter> seated = new TreeSet<>();

  int size;

  WaiterGroup(Key key) {
    this.key = key;
  }

  @Nullable Waiter first() {
    return seated.isEmpty() ? null : seated.first();
  }
}
