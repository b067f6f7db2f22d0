package io.sluice.spring;

import io.sluice.api.Workload;
import org.springframework.core.task.TaskDecorator;

/**
 * Runs each task in the workload of the thread that submitted it. The executors that Spring Boot
 * builds have one already; set it on those that you construct yourself.
 */
public final class WorkloadTaskDecorator implements TaskDecorator {
  /** One instance can serve any number of executors. */
  public WorkloadTaskDecorator() {}

  @Override
  public Runnable decorate(Runnable task) {
    return Workload.current().wrap(task);
  }
}
