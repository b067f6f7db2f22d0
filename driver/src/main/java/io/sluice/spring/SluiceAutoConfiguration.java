package io.sluice.spring;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.sluice.SluiceDataSource;
import io.sluice.micrometer.SluiceMetrics;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.jdbc.metadata.CompositeDataSourcePoolMetadataProvider;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.boot.task.SimpleAsyncTaskExecutorCustomizer;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;

/** The meters, the Actuator endpoint, and the workload of tasks on Spring Boot's executors. */
@AutoConfiguration(
    beforeName = {
      "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
      "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
    })
public final class SluiceAutoConfiguration {
  SluiceAutoConfiguration() {}

  @Bean
  @Order(Ordered.HIGHEST_PRECEDENCE)
  ThreadPoolTaskExecutorCustomizer sluiceThreadPoolCustomizer(ObjectProvider<TaskDecorator> beans) {
    return executor -> executor.setTaskDecorator(withWorkload(beans));
  }

  @Bean
  @Order(Ordered.HIGHEST_PRECEDENCE)
  SimpleAsyncTaskExecutorCustomizer sluiceSimpleAsyncCustomizer(
      ObjectProvider<TaskDecorator> beans) {
    return executor -> executor.setTaskDecorator(withWorkload(beans));
  }

  /**
   * Sluice's decorator round those that Boot would have set. It is no bean, because Boot 3 uses a
   * decorator only if it is the one bean, and would drop the application's.
   */
  private static TaskDecorator withWorkload(ObjectProvider<TaskDecorator> beans) {
    Stream<TaskDecorator> boots =
        SpringBootVersion.getVersion().startsWith("3.")
            ? Stream.ofNullable(beans.getIfUnique())
            : beans.orderedStream();
    List<TaskDecorator> all = new ArrayList<>(boots.toList());
    all.add(new WorkloadTaskDecorator());
    return new CompositeTaskDecorator(all);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(DataSourcePoolMetadataProvider.class)
  static class PoolMetadata {
    /**
     * Boot reads a private field of HikariCP's for its gauges, which in a proxy is empty. This
     * provider comes before Boot's own, and shows them the pool itself.
     */
    @Bean
    DataSourcePoolMetadataProvider sluicePoolMetadataProvider(
        ObjectProvider<DataSourcePoolMetadataProvider> all) {
      return dataSource -> {
        SluiceDataSource sluice = sluiceInside(dataSource);
        return sluice == null
            ? null
            : new CompositeDataSourcePoolMetadataProvider(all.stream().toList())
                .getDataSourcePoolMetadata(sluice);
      };
    }

    private static @Nullable SluiceDataSource sluiceInside(DataSource outer) {
      try {
        return !(outer instanceof SluiceDataSource) && outer.isWrapperFor(SluiceDataSource.class)
            ? outer.unwrap(SluiceDataSource.class)
            : null;
      } catch (SQLException | RuntimeException e) {
        return null; // A routing data source may have no target outside a request.
      }
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static class Metrics {
    @Bean
    @ConditionalOnMissingBean
    SluiceMetrics sluiceMetrics() {
      return new SluiceMetrics();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
  static class Actuator {
    @Bean
    @ConditionalOnAvailableEndpoint
    SluiceEndpoint sluiceEndpoint() {
      return new SluiceEndpoint();
    }
  }
}
