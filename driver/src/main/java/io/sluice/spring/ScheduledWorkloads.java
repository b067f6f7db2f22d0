package io.sluice.spring;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.sluice.api.Workload;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;
import org.springframework.scheduling.support.ScheduledTaskObservationContext;

/**
 * Tags each run of a {@code Scheduled} method with that method's name. It does so through the run's
 * observation, since a proxy would break a bean that is final or schedules a private method.
 */
final class ScheduledWorkloads implements SchedulingConfigurer {
  private final WorkloadDefaults defaults;
  private final ObjectProvider<ObservationRegistry> registries;

  ScheduledWorkloads(WorkloadDefaults defaults, ObjectProvider<ObservationRegistry> registries) {
    this.defaults = defaults;
    this.registries = registries;
  }

  /** Actuator gives the registrar the application's registry, perhaps after this has run. */
  @Override
  public void configureTasks(ScheduledTaskRegistrar tasks) {
    ObservationRegistry used = tasks.getObservationRegistry();
    if (used == null) {
      used = ObservationRegistry.create();
      tasks.setObservationRegistry(used);
    }
    Stream.concat(Stream.of(used), registries.stream())
        .distinct()
        .forEach(registry -> registry.observationConfig().observationHandler(new Handler()));
  }

  /** No bean, since Actuator would register it for a second time. */
  private final class Handler implements ObservationHandler<ScheduledTaskObservationContext> {
    @Override
    public boolean supportsContext(Observation.Context context) {
      return context instanceof ScheduledTaskObservationContext task
          && endsOnItsThread(task.getMethod());
    }

    @Override
    public void onStart(ScheduledTaskObservationContext task) {
      String tag = task.getTargetClass().getSimpleName() + "." + task.getMethod().getName();
      task.put(Workload.Scope.class, defaults.open(tag));
    }

    @Override
    public void onStop(ScheduledTaskObservationContext task) {
      task.<Workload.Scope>getRequired(Workload.Scope.class).close();
    }
  }

  private static boolean endsOnItsThread(Method method) {
    return !KotlinDetector.isSuspendingFunction(method)
        && (method.getReturnType() == void.class
            || ReactiveAdapterRegistry.getSharedInstance().getAdapter(method.getReturnType())
                == null);
  }
}
