package io.sluice.internal.monitor;

import io.sluice.internal.runtime.Log;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** The listeners of this JVM. A fault in one of them fails no statement. */
public final class Listeners {
  private final Set<Listener> all = new CopyOnWriteArraySet<>();
  private final AtomicInteger wantingRuns = new AtomicInteger();
  private final Log.RateLimit faults = new Log.RateLimit();

  public void add(Listener listener) {
    if (all.add(listener) && listener.wantsRuns()) {
      wantingRuns.incrementAndGet();
    }
  }

  public void remove(Listener listener) {
    if (all.remove(listener) && listener.wantsRuns()) {
      wantingRuns.decrementAndGet();
    }
  }

  boolean wantRuns() {
    return wantingRuns.get() > 0;
  }

  void tell(Consumer<Listener> event) {
    for (Listener listener : all) {
      try {
        event.accept(listener);
      } catch (RuntimeException e) {
        if (faults.allows()) {
          Log.get().warn("Could not report a metric", e);
        }
      }
    }
  }
}
