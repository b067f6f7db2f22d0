package io.sluice.internal.monitor;

import io.sluice.internal.runtime.Log;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Consumer;

/** The listeners of this JVM. A fault in one of them fails no statement. */
public final class Listeners {
  private final Set<Listener> all = new CopyOnWriteArraySet<>();
  private final Set<Listener> ofRuns = new CopyOnWriteArraySet<>();
  private final Log.RateLimit faults = new Log.RateLimit();

  public void add(Listener listener) {
    all.add(listener);
    if (listener.wantsRuns()) {
      ofRuns.add(listener);
    }
  }

  public void remove(Listener listener) {
    all.remove(listener);
    ofRuns.remove(listener);
  }

  boolean wantRuns() {
    return !ofRuns.isEmpty();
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
