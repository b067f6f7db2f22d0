package io.sluice.internal.queueing;

import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.PendingPermit;
import io.sluice.internal.admission.Permit;
import io.sluice.internal.admission.Scheduler;
import org.jspecify.annotations.Nullable;

/** Admission outside a cluster. */
public record LocalAdmission(Scheduler scheduler) implements AdmissionController {
  @Override
  public boolean isLocal(AdmissionPlan plan) {
    return true;
  }

  @Override
  public @Nullable Permit tryAcquire(AdmissionPlan plan) {
    return scheduler.tryAdmit(plan.demand());
  }

  @Override
  public PendingPermit acquire(
      AdmissionPlan plan, Demand demand, BypassPolicy bypass, long since, Runnable onChange) {
    return scheduler.admit(demand, bypass, onChange);
  }

  @Override
  public Permit force(AdmissionPlan plan) {
    return scheduler.force(plan.demand());
  }

  @Override
  public boolean canAmend(AdmissionPlan from, AdmissionPlan to) {
    return true;
  }
}
