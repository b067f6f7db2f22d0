package io.sluice.micrometer;

import io.micrometer.context.ThreadLocalAccessor;
import io.sluice.api.Workload;
import io.sluice.internal.runtime.CurrentWorkload;
import org.jspecify.annotations.Nullable;

/**
 * Lets Micrometer's context propagation carry the {@link Workload} from thread to thread, as
 * Reactor and {@code ContextPropagatingTaskDecorator} do. That library finds it on the class path
 * by itself.
 */
public final class WorkloadAccessor implements ThreadLocalAccessor<Workload> {
  /** The workload's key in a snapshot, or in Reactor's context. */
  public static final String KEY = "sluice.workload";

  /** For the service loader. */
  public WorkloadAccessor() {}

  @Override
  public Object key() {
    return KEY;
  }

  @Override
  public @Nullable Workload getValue() {
    return (Workload) CurrentWorkload.OF_THREAD.get();
  }

  @Override
  public void setValue(Workload workload) {
    CurrentWorkload.OF_THREAD.set(workload);
  }

  @Override
  public void setValue() {
    CurrentWorkload.OF_THREAD.remove();
  }
}
