package io.sluice.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.api.Workload;
import org.junit.jupiter.api.Test;
import org.springframework.boot.task.SimpleAsyncTaskExecutorBuilder;
import org.springframework.boot.task.ThreadPoolTaskExecutorBuilder;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;

class ExecutorsTest {
  private static final ThreadLocal<String> USER = new ThreadLocal<>();
  private static final TaskDecorator AS_ANN =
      task ->
          () -> {
            USER.set("ann");
            task.run();
          };

  private final SluiceAutoConfiguration.Executors beans = new SluiceAutoConfiguration.Executors();

  @Test
  void aThreadPoolKeepsTheDecoratorOfItsBuilder() throws Exception {
    var executor =
        new ThreadPoolTaskExecutorBuilder()
            .customizers(beans.sluiceThreadPoolCustomizer())
            .taskDecorator(AS_ANN)
            .build();
    executor.initialize();
    try {
      assertThat(userAndTenant(executor)).isEqualTo("ann acme");
    } finally {
      executor.shutdown();
    }
  }

  @Test
  void aSimpleExecutorKeepsTheDecoratorOfItsBuilderAndNeedsNone() throws Exception {
    var builder =
        new SimpleAsyncTaskExecutorBuilder().customizers(beans.sluiceSimpleAsyncCustomizer());
    assertThat(userAndTenant(builder.taskDecorator(AS_ANN).build())).isEqualTo("ann acme");
    assertThat(userAndTenant(builder.build())).isEqualTo("null acme");
  }

  @Test
  void aTaskFromOutsideAnyWorkloadIsLeftAsItIs() {
    Runnable task = () -> {};
    assertThat(new WorkloadTaskDecorator().decorate(task)).isSameAs(task);
  }

  private static String userAndTenant(AsyncTaskExecutor executor) throws Exception {
    try (var ignored = Workload.current().withTenant("acme").open()) {
      return executor.submit(() -> USER.get() + " " + Workload.current().tenant()).get();
    }
  }
}
