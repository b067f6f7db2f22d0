package io.sluice.internal.cluster;

import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.PendingPermit;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.queueing.AdmissionController;
import io.sluice.internal.queueing.AdmissionPlan;
import io.sluice.internal.runtime.Clock;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Admission in a cluster. A statement with no limit of the cluster's never involves Redis. */
final class ClusterAdmission implements AdmissionController {
  private final Scheduler scheduler;
  private final Clock clock;
  private final Supplier<Member> member;
  private final Set<ClusterAcquisition> pending = ConcurrentHashMap.newKeySet();

  ClusterAdmission(Scheduler scheduler, Clock clock, Supplier<Member> member) {
    this.scheduler = scheduler;
    this.clock = clock;
    this.member = member;
  }

  @Override
  public boolean isLocal(AdmissionPlan plan) {
    return ClusterScope.of(plan) == null;
  }

  @Override
  public @Nullable Permit tryAcquire(AdmissionPlan plan) {
    return isLocal(plan) ? scheduler.tryAdmit(plan.demand()) : null;
  }

  @Override
  public PendingPermit acquire(
      AdmissionPlan plan, Demand demand, BypassPolicy bypass, long since, Runnable onChange) {
    ClusterScope scope = ClusterScope.of(plan);
    if (scope == null) {
      return scheduler.admit(demand, bypass, onChange);
    }
    var acquisition =
        new ClusterAcquisition(
            scheduler, clock, member.get(), scope, demand, bypass, since, onChange, pending);
    acquisition.begin();
    return acquisition;
  }

  @Override
  public Permit force(AdmissionPlan plan) {
    ClusterScope scope = ClusterScope.of(plan);
    Permit local = scheduler.force(plan.demand());
    return scope == null ? local : ClusterPermit.counted(local, member.get(), scope);
  }

  @Override
  public boolean canAmend(AdmissionPlan from, AdmissionPlan to) {
    ClusterScope scope = ClusterScope.of(to);
    return Objects.equals(ClusterScope.of(from), scope)
        && (scope == null || from.queue().name().equals(to.queue().name()));
  }

  /** Has every waiter look again, since Redis has come or gone or a capacity has changed. */
  void wakeAll() {
    pending.forEach(ClusterAcquisition::changed);
  }
}
