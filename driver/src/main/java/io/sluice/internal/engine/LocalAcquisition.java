package io.sluice.internal.engine;

import io.sluice.internal.admission.BypassPolicy;
import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.LocalPermit;
import io.sluice.internal.admission.Scheduler;
import org.jspecify.annotations.Nullable;

/** A claim that this JVM's scheduler decides. */
record LocalAcquisition(Scheduler scheduler, LocalPermit permit) implements Acquisition {
  static LocalAcquisition of(
      Scheduler scheduler, Demand demand, BypassPolicy bypass, Runnable onGrant) {
    return new LocalAcquisition(scheduler, scheduler.admit(demand, bypass, onGrant));
  }

  @Override
  public @Nullable LocalPermit advance() {
    return isHeld() ? permit : null;
  }

  @Override
  public long untilDue() {
    return isHeld() ? 0 : Long.MAX_VALUE;
  }

  boolean isHeld() {
    return permit.held() != null;
  }

  @Override
  public @Nullable Limit blockedOn() {
    return scheduler.blockedOn(permit);
  }

  @Override
  public @Nullable Limit refusedBy() {
    return permit.refusedBy();
  }

  @Override
  public @Nullable Limit refusedFor() {
    return permit.refusedFor();
  }

  @Override
  public void amend(Demand demand, BypassPolicy bypass) {
    scheduler.amend(permit, demand, bypass);
  }

  @Override
  public void markOverdue() {
    scheduler.markOverdue(permit);
  }

  @Override
  public long bypassStalled(long stallTimeout, boolean alone) {
    return scheduler.bypassStalled(alone ? permit : null, stallTimeout);
  }

  @Override
  public boolean bypassedStall() {
    return permit.bypassedStall();
  }

  @Override
  public void abandon() {
    if (!scheduler.withdraw(permit)) {
      scheduler.release(permit);
    }
  }
}
