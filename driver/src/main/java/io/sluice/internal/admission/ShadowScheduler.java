package io.sluice.internal.admission;

import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.LongSupplier;

/**
 * A second scheduler, over copies of the limits, in which demands can wait with no effect on any
 * statement. A copy follows its limit's capacity. One thread at a time may use it.
 */
public final class ShadowScheduler {
  private final Scheduler scheduler;
  private final Map<Limit, Limit> limits = new WeakHashMap<>();
  private final Map<QueueState, QueueState> queues = new WeakHashMap<>();

  public ShadowScheduler(LongSupplier clock) {
    this.scheduler = new Scheduler(clock);
  }

  /** It takes only {@linkplain #copyOf(Demand) copies}. */
  public Scheduler scheduler() {
    return scheduler;
  }

  public Demand copyOf(Demand demand) {
    return demand.mapped(this::copyOf, this::copyOf);
  }

  /**
   * The same policy for a copy of the demand.
   *
   * @param tenantLimit the real limit of the demand's tenant
   */
  public BypassPolicy copyOf(BypassPolicy bypass, Demand demand, Limit tenantLimit) {
    Map<Limit, Boolean> passes = new HashMap<>();
    demand.limits().forEach(limit -> passes.put(copyOf(limit), bypass.passes().test(limit)));
    boolean passesTenant = bypass.passes().test(tenantLimit);
    return new BypassPolicy(
        limit -> passes.getOrDefault(limit, passesTenant), bypass.ahead(), false);
  }

  /**
   * Of a limit that queues share, the copy has what the enforced ones leave. So has that of a
   * budget, which only real runs spend.
   */
  private Limit copyOf(Limit real) {
    Limit copy = limits.computeIfAbsent(real, same -> real.withCounts(0, Limit.NONE));
    long capacity = real.configuredCapacity();
    boolean whole = capacity == Limit.NONE || real.reach() == Limit.Reach.QUEUE;
    scheduler.resize(copy, whole ? capacity : Math.max(0, capacity - real.used()));
    return copy;
  }

  private QueueState copyOf(QueueState real) {
    QueueState copy = queues.computeIfAbsent(real, same -> new QueueState(real.purpose()));
    if (copy.tenantCapacity() != real.tenantCapacity()
        || copy.tenantMaxQueued() != real.tenantMaxQueued()) {
      scheduler.configure(copy, 1, real.tenantCapacity(), real.tenantMaxQueued());
    }
    return copy;
  }
}
