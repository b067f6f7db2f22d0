package io.sluice.internal.admin;

import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Listener;
import io.sluice.internal.engine.Log;
import io.sluice.internal.engine.Monitor;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Keeps an MBean for each engine that is in use. Starting the platform's server is slow, so it is
 * left until start-up is over. The server outlives an application, so a bean that stayed after the
 * last connection would pin the application's class loader.
 */
public final class Jmx implements Listener {
  private static final Jmx INSTANCE = new Jmx();

  private final ReentrantLock lock = new ReentrantLock();
  private final Map<Engine, AutoCloseable> registered = new HashMap<>();

  private Jmx() {}

  /** Loads no class of JMX, and may be called again. */
  public static void install() {
    Monitor.add(INSTANCE);
  }

  /** Calls can overtake each other, so each looks at how things stand now. */
  @Override
  public void settledChanged(Engine engine) {
    if (ModuleLayer.boot().findModule("java.management").isEmpty()) {
      return;
    }
    lock.lock();
    try {
      if (!engine.monitor().isSettled()) {
        AutoCloseable bean = registered.remove(engine);
        if (bean != null) {
          bean.close();
        }
      } else if (!registered.containsKey(engine)) {
        registered.put(engine, Queues.register(engine));
      }
    } catch (Exception e) {
      Log.get().debug("Could not update Sluice's MBean", e);
    } finally {
      lock.unlock();
    }
  }
}
