package com.example.app;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.EnableAsync;

/** An application whose only sign of Sluice is its URL, its properties and its annotations. */
@EnableAsync
@SpringBootApplication
public class Shop {
  public static final ThreadLocal<Boolean> DECORATED = ThreadLocal.withInitial(() -> false);

  @Bean
  TaskDecorator ownDecorator() {
    return task ->
        () -> {
          DECORATED.set(true);
          task.run();
        };
  }
}
