package io.sluice.internal.admin;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.monitor.Listener;
import io.sluice.internal.runtime.Log;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Keeps an MBean for each engine that is in use. Starting the platform's server is slow, so it is
 * left until start-up is over. The server outlives an application, so a bean that stayed after the
 * last connection would pin the application's class loader.
 */
final class Jmx implements Listener {
  private static final Jmx INSTANCE = new Jmx();

  private final ReentrantLock lock = new ReentrantLock();

  @GuardedBy("lock")
  private final Map<Engine, AutoCloseable> registered = new HashMap<>();

  private Jmx() {}

  /** Loads no class of JMX, and may be called again. */
  static void install() {
    Engines.listeners().add(INSTANCE);
  }

  /** Calls can overtake each other, so each looks at how things stand now. */
  @Override
  public void settledChanged() {
    if (ModuleLayer.boot().findModule("java.management").isEmpty()) {
      return;
    }
    lock.lock();
    try {
      for (Engine engine : Engines.all()) {
        update(engine);
      }
    } finally {
      lock.unlock();
    }
  }

  @GuardedBy("lock")
  private void update(Engine engine) {
    try {
      if (engine.monitor().isSettled() && !registered.containsKey(engine)) {
        registered.put(engine, Queues.register(engine));
      } else if (!engine.monitor().isSettled() && registered.containsKey(engine)) {
        registered.remove(engine).close();
      }
    } catch (Exception e) {
      Log.get().debug("Could not update Sluice's MBean", e);
    }
  }
}
