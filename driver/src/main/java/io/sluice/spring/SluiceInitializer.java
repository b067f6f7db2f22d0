package io.sluice.spring;

import java.util.List;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Registers what a {@code jdbc:sluice:} URL cannot do without. It is no auto-configuration, since a
 * test slice such as {@code DataJpaTest} loads only those that it lists.
 */
final class SluiceInitializer
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  @Override
  public void initialize(ConfigurableApplicationContext context) {
    if (context.getBeanFactory() instanceof BeanDefinitionRegistry registry) {
      for (Class<?> type :
          List.of(
              Pools.class,
              Migrations.class,
              WorkloadDefaults.class,
              WorkloadAdvisor.class,
              WorkloadProxyCreator.class,
              NamedQueues.class,
              JobWorkloads.class)) {
        if (!registry.containsBeanDefinition(type.getName())) {
          RootBeanDefinition definition = new RootBeanDefinition(type);
          definition.setAutowireMode(RootBeanDefinition.AUTOWIRE_CONSTRUCTOR);
          definition.setRole(BeanDefinition.ROLE_INFRASTRUCTURE);
          registry.registerBeanDefinition(type.getName(), definition);
        }
      }
    }
  }
}
