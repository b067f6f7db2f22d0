package io.sluice.internal.engine;

import io.sluice.internal.admission.Demand;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.admission.Scheduler;
import io.sluice.internal.admission.Standing;
import io.sluice.internal.admission.Ticket;
import org.jspecify.annotations.Nullable;

/** A claim that this JVM's scheduler decides. */
record LocalClaim(Scheduler scheduler, Ticket ticket) implements Claim {
  static LocalClaim of(Scheduler scheduler, Demand demand, Standing standing, Runnable onGrant) {
    return new LocalClaim(scheduler, scheduler.admit(demand, standing, onGrant));
  }

  @Override
  public @Nullable Ticket advance() {
    return isHeld() ? ticket : null;
  }

  @Override
  public long untilDue() {
    return isHeld() ? 0 : Long.MAX_VALUE;
  }

  boolean isHeld() {
    return ticket.held() != null;
  }

  @Override
  public @Nullable Limit lacking() {
    return scheduler.lacking(ticket);
  }

  @Override
  public @Nullable Limit refusedBy() {
    return ticket.refusedBy();
  }

  @Override
  public @Nullable Limit refusedFor() {
    return ticket.refusedFor();
  }

  @Override
  public void amend(Demand demand, Standing standing) {
    scheduler.amend(ticket, demand, standing);
  }

  @Override
  public void markOverdue() {
    scheduler.markOverdue(ticket);
  }

  @Override
  public long rescue(long patience, boolean alone) {
    return scheduler.rescue(alone ? ticket : null, patience);
  }

  @Override
  public boolean wasRescued() {
    return ticket.wasRescued();
  }

  @Override
  public void abandon() {
    if (!scheduler.withdraw(ticket)) {
      scheduler.release(ticket);
    }
  }
}
