package io.sluice.simulation;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;

/** Exclusive locks on rows, granted in order of arrival. Deadlocks are not detected. */
final class RowLocks {
  /** A locked row has an entry. */
  private final Map<Integer, Queue<Runnable>> waiters = new HashMap<>();

  void lock(int row, Runnable then) {
    if (waiters.putIfAbsent(row, new ArrayDeque<>()) == null) {
      then.run();
    } else {
      waiters.get(row).add(then);
    }
  }

  void unlock(int row) {
    Runnable next = waiters.get(row).poll();
    if (next == null) {
      waiters.remove(row);
    } else {
      next.run();
    }
  }
}
