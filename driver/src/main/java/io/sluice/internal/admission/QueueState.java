package io.sluice.internal.admission;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A resource queue as the scheduler sees it: its tenants, and the time for which it has held shared
 * limits.
 *
 * <p>That time is divided by the queue's weight and runs while a statement does, so the queue with
 * the least of it is the one furthest below its share, however long its statements are. All of it
 * is guarded by the scheduler's lock.
 */
public final class QueueState {
  final Map<@Nullable String, Tenant> tenants = new HashMap<>();
  volatile long tenantCapacity = Limit.NONE;
  volatile int tenantParts = 1;
  double spent;

  /**
   * Whether its demands are checkouts from a pool. They go after those of all other groups, and
   * leave alone what a limit {@linkplain Scheduler#countDetached keeps}.
   */
  final boolean ofCheckouts;

  private final AtomicInteger waiting = new AtomicInteger();
  private double weight = 1;
  private int spenders;
  private long settledAt;

  /** A group of statements. */
  public QueueState() {
    this(false);
  }

  private QueueState(boolean ofCheckouts) {
    this.ofCheckouts = ofCheckouts;
  }

  public static QueueState ofCheckouts() {
    return new QueueState(true);
  }

  /** How many of its demands wait, for whatever limit. */
  public int waiting() {
    return waiting.get();
  }

  /** The scheduler counts those that wait in it; a caller adds those that wait elsewhere. */
  public void countWaiting(int change) {
    waiting.addAndGet(change);
  }

  /** Brings {@link #spent} up to date. A queue that was not competing is lifted to the floor. */
  void settle(long now, double floor) {
    spent = Math.max(floor, spent + spenders * (double) (now - settledAt) / weight);
    settledAt = now;
  }

  void addSpenders(int count, long now) {
    settle(now, 0);
    spenders += count;
  }

  void reweigh(double newWeight, long now) {
    settle(now, 0);
    weight = newWeight;
  }

  /** The tenant of this name, which stays until each call has been matched by {@link #drop}. */
  Tenant retain(@Nullable String name) {
    Tenant tenant = tenants.get(name);
    if (tenant == null) {
      tenant = new Tenant(name, name == null ? Limit.NONE : tenantShare());
      tenants.put(name, tenant);
    }
    tenant.references++;
    return tenant;
  }

  private long tenantShare() {
    return Limit.share(tenantCapacity, tenantParts);
  }

  void resizeTenants(long capacity, int parts) {
    tenantCapacity = capacity;
    tenantParts = parts;
    for (Tenant tenant : tenants.values()) {
      tenant.resize(tenantShare());
    }
  }

  void drop(Tenant tenant) {
    if (--tenant.references == 0) {
      tenants.remove(tenant.name);
    }
  }
}
