package io.sluice.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.api.Workload;
import io.sluice.testing.Rig;
import java.sql.Connection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.Advisor;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.DefaultAdvisorAutoProxyCreator;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;

class InitializerTest {
  static class Plain {
    public void work() {}
  }

  static class Reports implements Runnable {
    @Override
    public void run() {}

    @InWorkload(queue = "reports")
    public String queue() {
      return Workload.current().queue();
    }
  }

  static class Exports {
    @Async
    @InWorkload(queue = "exports")
    public CompletableFuture<String> queue() {
      return CompletableFuture.completedFuture(Workload.current().queue());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theApplicationsOwnAdviceRunsAsOftenAsWithoutSluice(boolean hasCreator) {
    AtomicInteger calls = new AtomicInteger();
    MethodInterceptor counting =
        call -> {
          calls.incrementAndGet();
          return call.proceed();
        };
    var advisor = new NameMatchMethodPointcutAdvisor(counting);
    advisor.setMappedName("work");
    try (var context = context(Map.of())) {
      context.registerBean(
          Advisor.class, () -> advisor, bean -> bean.setRole(BeanDefinition.ROLE_INFRASTRUCTURE));
      if (hasCreator) {
        context.registerBean(DefaultAdvisorAutoProxyCreator.class);
      }
      context.registerBean(Plain.class);
      context.refresh();

      context.getBean(Plain.class).work();
      assertThat(calls).hasValue(hasCreator ? 1 : 0);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theAnnotationWorksWithOrWithoutSpringsProxies(boolean springs) {
    try (var context = context(Map.of())) {
      if (springs) {
        AopConfigUtils.registerAutoProxyCreatorIfNecessary(context);
        AopConfigUtils.forceAutoProxyCreatorToUseClassProxying(context);
      }
      context.registerBean(Reports.class);
      context.refresh();

      assertThat(context.getBean(Reports.class).queue()).isEqualTo("reports");
    }
  }

  @Test
  void anAsyncMethodRunsInItsWorkloadWithoutSpringsProxies() {
    try (var context = context(Map.of())) {
      context.registerBean(AsyncAnnotationBeanPostProcessor.class);
      context.registerBean(Exports.class);
      context.refresh();

      assertThat(context.getBean(Exports.class).queue().join()).isEqualTo("exports");
    }
  }

  /** Without AspectJ, Boot registers the creator this late. */
  @Test
  void aBeanIsProxiedOnceIfAPostProcessorRegistersSpringsCreator() {
    try (var context = context(Map.of())) {
      context.registerBean(
          BeanFactoryPostProcessor.class,
          () ->
              beans -> {
                AopConfigUtils.registerAutoProxyCreatorIfNecessary(context);
                AopConfigUtils.forceAutoProxyCreatorToUseClassProxying(context);
              });
      context.registerBean(Reports.class);
      context.refresh();

      assertThat(AopProxyUtils.getSingletonTarget(context.getBean(Reports.class)))
          .isExactlyInstanceOf(Reports.class);
    }
  }

  @Test
  void aPoolKeepsTheSettingsOfItsOwnContextWhenAnotherStarts() throws Exception {
    try (var first = context(Map.of("sluice.statement_mem", "7MB"));
        var second = context(Map.of("sluice.statement_mem", "9MB"))) {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl("jdbc:sluice:h2:mem:");
      first.registerBean(HikariDataSource.class, () -> pool);
      first.refresh();
      second.refresh();

      try (Connection connection = first.getBean(DataSource.class).getConnection()) {
        assertThat(Rig.query(connection, "SHOW statement_mem")).isEqualTo("7MB");
      }
    }
  }

  private static GenericApplicationContext context(Map<String, Object> properties) {
    var context = new GenericApplicationContext();
    context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("t", properties));
    ConfigurationPropertySources.attach(context.getEnvironment());
    new SluiceInitializer().initialize(context);
    return context;
  }
}
