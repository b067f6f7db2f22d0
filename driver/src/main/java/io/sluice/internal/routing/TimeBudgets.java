package io.sluice.internal.routing;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.admission.TokenBucket;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.TimeBudget;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The time budgets of one queue and of its tenants. A tenant has a bucket only until that is full
 * again. Any thread may charge and spend, and one at a time may refill.
 */
public final class TimeBudgets {
  private final String queue;
  private final TokenBucket ofQueue;
  private final Map<String, TokenBucket> ofTenants = new ConcurrentHashMap<>();

  TimeBudgets(String queue) {
    this.queue = queue;
    this.ofQueue = new TokenBucket("time_budget", queue, Limit.NONE);
  }

  Limit limit() {
    return ofQueue.limit();
  }

  /** Adds the time that a statement is expected to take, which it gets back as it ends. */
  public Demand charge(
      Demand demand, QueueSettings settings, @Nullable String tenant, long expected) {
    Demand charged =
        settings.timeBudget().isSet() ? demand.after(ofQueue.limit(), expected) : demand;
    TokenBucket own = bucketOf(tenant, settings);
    return own == null ? charged : charged.after(own.want(), expected);
  }

  /** Keeps the bucket of a tenant whose statement waits. */
  public void keep(QueueSettings settings, @Nullable String tenant) {
    TokenBucket own = bucketOf(tenant, settings);
    if (own != null) {
      own.want();
    }
  }

  public void spend(QueueSettings settings, @Nullable String tenant, long nanos) {
    if (settings.timeBudget().isSet()) {
      ofQueue.spend(nanos);
    }
    TokenBucket own = bucketOf(tenant, settings);
    if (own != null) {
      own.spend(nanos);
    }
  }

  private @Nullable TokenBucket bucketOf(@Nullable String tenant, QueueSettings settings) {
    TimeBudget budget = settings.tenantTimeBudget();
    if (tenant == null || !budget.isSet()) {
      return null;
    }
    TokenBucket known = ofTenants.get(tenant);
    return known != null
        ? known
        : ofTenants.computeIfAbsent(
            tenant, same -> new TokenBucket("tenant_time_budget", queue, budget.time()));
  }

  /** Gives each bucket its size, and what it has earned in this many nanoseconds. */
  public void refill(QueueSettings settings, long elapsed, Scheduler scheduler) {
    refill(ofQueue, settings.timeBudget(), elapsed, scheduler);
    ofTenants
        .values()
        .removeIf(
            bucket ->
                refill(bucket, settings.tenantTimeBudget(), elapsed, scheduler)
                    || !settings.tenantTimeBudget().isSet());
    if (ofQueue.limit().hasWaiters()
        || ofTenants.values().stream().anyMatch(bucket -> bucket.limit().hasWaiters())) {
      scheduler.grantAgain();
    }
  }

  private static boolean refill(
      TokenBucket bucket, TimeBudget budget, long elapsed, Scheduler scheduler) {
    return bucket.refill(Math.round(elapsed * budget.rate()), budget.time(), scheduler);
  }

  /** How many tenants have a bucket. */
  public int tenants() {
    return ofTenants.size();
  }
}
