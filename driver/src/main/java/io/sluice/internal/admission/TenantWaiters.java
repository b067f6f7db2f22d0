package io.sluice.internal.admission;

import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One tenant's waiters in one waiter group, in their order.
 *
 * <p>Most come in that order. They are linked to each other, so that joining and leaving touch only
 * their neighbours. One that goes before the last of them is kept in a tree.
 */
final class TenantWaiters {
  final WaiterGroup waiterGroup;

  /** The one that is in the waiter group, if any. */
  @Nullable Waiter seated;

  private final TreeSet<Waiter> outOfTurn = new TreeSet<>();
  private @Nullable Waiter head;
  private @Nullable Waiter tail;

  TenantWaiters(WaiterGroup waiterGroup) {
    this.waiterGroup = waiterGroup;
  }

  @Nullable Waiter first() {
    if (outOfTurn.isEmpty()) {
      return head;
    }
    Waiter other = outOfTurn.first();
    return head != null && head.compareTo(other) < 0 ? head : other;
  }

  void add(Waiter waiter) {
    if (tail == null) {
      head = waiter;
    } else if (tail.compareTo(waiter) < 0) {
      tail.behind = waiter;
      waiter.before = tail;
    } else {
      outOfTurn.add(waiter);
      return;
    }
    tail = waiter;
  }

  void remove(Waiter waiter) {
    Waiter before = waiter.before;
    Waiter behind = waiter.behind;
    if (before != null) {
      before.behind = behind;
    } else if (head == waiter) {
      head = behind;
    } else {
      outOfTurn.remove(waiter);
      return;
    }
    if (behind != null) {
      behind.before = before;
    } else {
      tail = before;
    }
    waiter.before = null;
    waiter.behind = null;
  }
}
