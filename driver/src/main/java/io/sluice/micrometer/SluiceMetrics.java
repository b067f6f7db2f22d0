package io.sluice.micrometer;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The meters of every queue in this JVM, including those that come later. Queues of one name under
 * several settings files are summed. Bind one instance to a registry: a second would count twice.
 */
public final class SluiceMetrics implements MeterBinder, AutoCloseable {
  private final Map<MeterRegistry, Binding> bindings = new ConcurrentHashMap<>();

  /** Nothing is measured before {@link #bindTo}. */
  public SluiceMetrics() {}

  @Override
  public void bindTo(MeterRegistry registry) {
    bindings.computeIfAbsent(registry, Binding::open);
  }

  /** Stops measuring, and removes the meters from their registries. */
  @Override
  public void close() {
    bindings.values().forEach(Binding::close);
    bindings.clear();
  }
}
