package io.sluice.spring;

import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.observation.ObservationRegistry;
import io.sluice.SluiceDataSource;
import io.sluice.internal.console.ConsolePage;
import io.sluice.internal.monitor.Traces;
import io.sluice.internal.runtime.Log;
import io.sluice.micrometer.SluiceMetrics;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.sql.SQLException;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.jdbc.metadata.CompositeDataSourcePoolMetadataProvider;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.boot.task.SimpleAsyncTaskExecutorCustomizer;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.ClassUtils;
import org.springframework.web.servlet.DispatcherServlet;

/** The meters, traces and Actuator endpoint, and the workloads of requests and tasks. */
@AutoConfiguration(
    beforeName = {
      "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
      "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
    })
public final class SluiceAutoConfiguration {
  SluiceAutoConfiguration() {}

  /**
   * No decorator bean, because Boot 3 uses one only if it is the only one, and would drop the
   * application's. The customizers have no order, and so run after the application's.
   */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ThreadPoolTaskExecutorCustomizer.class)
  static class Executors {
    @Bean
    ThreadPoolTaskExecutorCustomizer sluiceThreadPoolCustomizer() {
      return executor ->
          addWorkload(executor, ThreadPoolTaskExecutor.class, executor::setTaskDecorator);
    }

    @Bean
    SimpleAsyncTaskExecutorCustomizer sluiceSimpleAsyncCustomizer() {
      return executor ->
          addWorkload(executor, SimpleAsyncTaskExecutor.class, executor::setTaskDecorator);
    }

    /** An executor has no getter for its decorator. One that cannot be read is never replaced. */
    private static <T> void addWorkload(T executor, Class<T> type, Consumer<TaskDecorator> setter) {
      TaskDecorator own;
      try {
        Field field = type.getDeclaredField("taskDecorator");
        field.setAccessible(true);
        own = (TaskDecorator) field.get(executor);
      } catch (ReflectiveOperationException | InaccessibleObjectException e) {
        Log.get().debug("Tasks on this executor will not inherit a workload", e);
        return;
      }
      TaskDecorator workload = new WorkloadTaskDecorator();
      setter.accept(own == null ? workload : task -> workload.decorate(own.decorate(task)));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnBean(WorkloadDefaults.class)
  static class Scheduling {
    @Bean
    ScheduledWorkloads sluiceScheduledWorkloads(
        WorkloadDefaults defaults, ObjectProvider<ObservationRegistry> registries) {
      return new ScheduledWorkloads(defaults, registries);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(DispatcherServlet.class)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class Mvc {
    @Bean
    @ConditionalOnBean(WorkloadDefaults.class)
    RequestWorkloads sluiceRequestWorkloads(WorkloadDefaults defaults) {
      return new RequestWorkloads(defaults);
    }

    @Bean
    RefusalResolver sluiceRefusalResolver() {
      return new RefusalResolver();
    }

    @Bean
    SluiceWebEndpoint.PageWithHeaders sluiceConsolePage() {
      return () ->
          ResponseEntity.ok()
              .headers(headers -> ConsolePage.HEADERS.forEach(headers::set))
              .body(ConsolePage.HTML);
    }
  }

  /** Boot's tracing has an {@code OpenTelemetry} bean, and leaves the global one unset. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = Tracing.OPEN_TELEMETRY)
  static class Tracing implements SmartInitializingSingleton, DisposableBean {
    static final String OPEN_TELEMETRY = "io.opentelemetry.api.OpenTelemetry";

    private final BeanFactory beans;
    private Runnable uninstall = () -> {};

    Tracing(BeanFactory beans) {
      this.beans = beans;
    }

    @Override
    public void afterSingletonsInstantiated() {
      Class<?> type = ClassUtils.resolveClassName(OPEN_TELEMETRY, null);
      beans.getBeanProvider(type).ifUnique(bean -> uninstall = Traces.install(bean));
    }

    @Override
    public void destroy() {
      uninstall.run();
    }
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

  /** Without {@link Access}, which came in Boot 3.4, the endpoint would not be read-only. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({ConditionalOnAvailableEndpoint.class, Access.class})
  static class Actuator {
    @Bean
    @ConditionalOnAvailableEndpoint
    SluiceEndpoint sluiceEndpoint() {
      return new SluiceEndpoint();
    }

    @Bean
    @ConditionalOnAvailableEndpoint
    SluiceWebEndpoint sluiceWebEndpoint(
        Environment environment, ObjectProvider<SluiceWebEndpoint.PageWithHeaders> page) {
      return new SluiceWebEndpoint(
          Binder.get(environment)
                  .bind("sluice." + ApplicationSettings.ACTUATOR_SQL, Boolean.class)
                  .orElse(false)
              && !isServedByJersey(),
          page.getIfAvailable(() -> () -> ConsolePage.HTML));
    }

    /**
     * JAX-RS lets a request with no body pass for JSON, and a page on another site can send one.
     */
    private static boolean isServedByJersey() {
      return ClassUtils.isPresent("org.glassfish.jersey.server.ResourceConfig", null)
          && !ClassUtils.isPresent("org.springframework.web.servlet.DispatcherServlet", null);
    }
  }
}
