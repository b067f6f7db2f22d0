package io.sluice.internal.queueing;

import io.sluice.api.Workload;
import io.sluice.internal.routing.ResourceQueue;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Debits one run from its time budgets. What was expected of it is held by its permit, so the
 * housekeeper debits only the time beyond that, and the end debits all the rest. Times are
 * nanoseconds since its start.
 */
public final class BudgetMeter {
  private static final long ENDED = Long.MAX_VALUE;
  private static final AtomicLongFieldUpdater<BudgetMeter> COUNTED =
      AtomicLongFieldUpdater.newUpdater(BudgetMeter.class, "counted");

  private final AdmissionPlan plan;
  private final @Nullable String tenant;
  private volatile long counted;

  private BudgetMeter(AdmissionPlan plan, @Nullable String tenant) {
    this.plan = plan;
    this.tenant = tenant;
    COUNTED.lazySet(this, plan.prepaid());
  }

  /** Null if the run is under no budget. */
  public static @Nullable BudgetMeter of(AdmissionPlan plan, Workload workload) {
    return plan.prepaid() == 0 ? null : new BudgetMeter(plan, workload.tenant());
  }

  /** A stream costs nothing while it is not {@code busy}. */
  public void tick(long ran, boolean busy) {
    long before = counted;
    if (ran > before && COUNTED.compareAndSet(this, before, ran) && busy) {
      spend(ran - before);
    }
  }

  /** Call once, before the permit is released. */
  public void finish(long ran) {
    spend(ran - COUNTED.getAndSet(this, ENDED) + plan.prepaid());
  }

  private void spend(long nanos) {
    for (ResourceQueue queue = plan.route().queue();
        queue != null && nanos > 0;
        queue = queue.parent()) {
      queue.limits().budgets.spend(queue.settings(), tenant, nanos);
    }
  }
}
