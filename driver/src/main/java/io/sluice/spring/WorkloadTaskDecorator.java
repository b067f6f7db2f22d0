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
    Workload workload = Workload.current();
    // An executor's queue and rejection handler may look at the task, so wrap it only for a reason.
    boolean saysNothing =
        workload.isManaged()
            && workload.queue() == null
            && workload.priority() == null
            && workload.tenant() == null
            && workload.tag() == null;
    return saysNothing ? task : workload.wrap(task);
  }
}
