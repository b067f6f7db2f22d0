package io.sluice.internal.admission;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One tenant of one queue, for as long as it has a statement waiting or counted. Statements with no
 * tenant share one that has no name and no limit.
 *
 * <p>A tenant seats only its first waiter in each waiter group, and none while its own limit is
 * full, so tenants that cannot run cost the scheduler nothing. Each change that could move a waiter
 * in the order happens between {@link #unseat} and {@link #seat}.
 */
final class Tenant {
  final @Nullable String name;
  final Limit limit;
  int references;
  private final List<TenantWaiters> lines = new ArrayList<>(1);
  private long lastTurn;

  Tenant(@Nullable String name, long capacity) {
    this.name = name;
    this.limit = Limit.ofTenant(capacity);
  }

  long lastTurn() {
    return lastTurn;
  }

  void add(Waiter waiter, WaiterGroup waiterGroup) {
    TenantWaiters line = lineIn(waiterGroup);
    line.add(waiter);
    if (line.seated == null || waiter.compareTo(line.seated) < 0) {
      unseat();
      seat();
    }
  }

  void remove(Waiter waiter, WaiterGroup waiterGroup) {
    unseat();
    TenantWaiters line = lineIn(waiterGroup);
    line.remove(waiter);
    if (line.first() == null) {
      lines.remove(line);
    }
    seat();
  }

  /** Sends this tenant's waiters behind those that other tenants have now. */
  void tookTurn(long turn, int charge) {
    unseat();
    lastTurn = turn;
    limit.add(charge);
    seat();
  }

  void refund() {
    tookTurn(lastTurn, -1);
  }

  void resize(long capacity) {
    unseat();
    limit.resize(name == null ? Limit.NONE : capacity, 1);
    seat();
  }

  private TenantWaiters lineIn(WaiterGroup waiterGroup) {
    for (TenantWaiters line : lines) {
      if (line.waiterGroup == waiterGroup) {
        return line;
      }
    }
    TenantWaiters line = new TenantWaiters(waiterGroup);
    lines.add(line);
    return line;
  }

  private void unseat() {
    for (TenantWaiters line : lines) {
      if (line.seated != null) {
        line.waiterGroup.seated.remove(line.seated);
        line.seated = null;
      }
    }
  }

  private void seat() {
    for (TenantWaiters line : lines) {
      if (line.waiterGroup.key.passesTenant() || limit.fitsOne()) {
        line.seated = requireNonNull(line.first());
        line.waiterGroup.seated.add(line.seated);
      }
    }
  }
}
