package io.sluice.internal.connection;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.monitor.Activity;
import io.sluice.internal.monitor.Work;
import io.sluice.internal.queueing.AdmissionRequest;
import io.sluice.internal.queueing.HeldResources;
import io.sluice.internal.queueing.Wait;
import io.sluice.internal.runtime.Clock;
import org.jspecify.annotations.Nullable;

/** A caller of {@code getConnection} that waits for a limit on its queue's connections. */
final class WaitingCheckout implements Wait.Caller, Work {
  private final Wait wait;
  private final AdmissionRequest request;
  private final HeldResources held;
  private final Clock clock;
  private final Thread thread = Thread.currentThread();
  private volatile boolean cancelled;

  WaitingCheckout(Wait wait, AdmissionRequest request, HeldResources held, Clock clock) {
    this.wait = wait;
    this.request = request;
    this.held = held;
    this.clock = clock;
  }

  void tick() {
    wait.tick();
  }

  @Override
  public void giveBackConnection() {}

  @Override
  public boolean hasConnection() {
    return false;
  }

  @Override
  public boolean isDetached() {
    return false;
  }

  @Override
  public boolean isInSlowQueue() {
    return false;
  }

  @Override
  public void onQueued(Wait queued) {}

  @Override
  public @Nullable String cancelReason() {
    return cancelled ? "the checkout was cancelled" : null;
  }

  @Override
  public HeldResources heldResources() {
    return held;
  }

  @Override
  public @Nullable Activity activity() {
    Limit blockedOn = wait.blockedOn();
    return blockedOn == null
        ? null
        : new Activity(
            Activity.Status.WAITING,
            wait.plan().route(),
            blockedOn,
            false,
            clock.nanoTime() - wait.since(),
            request.workload(),
            thread,
            request.shape(),
            wait.plan().flow());
  }

  @Override
  public void cancelByOperator() {
    cancelled = true;
    wake();
  }

  @Override
  public void wake() {
    wait.wake();
  }
}
