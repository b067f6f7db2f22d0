package io.sluice.spring;

import io.sluice.api.Workload;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.support.MergedBeanDefinitionPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Initializes the beans that change the schema unmanaged: a migration that a rule rejects, or that
 * times out, would fail each start of the application.
 *
 * <p>It takes the call of the init method over from Spring, as {@code PostConstruct} does. That
 * needs no proxy, and the scope closes even if the method throws, of which Spring tells no
 * post-processor. Spring runs processors of this kind last, so the call keeps its place.
 */
final class Migrations implements MergedBeanDefinitionPostProcessor {
  private static final Set<String> MIGRATORS =
      Set.of(
          "org.flywaydb.core.Flyway",
          "org.springframework.boot.autoconfigure.flyway.FlywayMigrationInitializer",
          "org.springframework.boot.flyway.autoconfigure.FlywayMigrationInitializer",
          "liquibase.integration.spring.SpringLiquibase",
          "liquibase.integration.spring.MultiTenantSpringLiquibase",
          "org.springframework.boot.sql.init.AbstractScriptDatabaseInitializer");

  private interface Init {
    void run(Object bean) throws Exception;
  }

  private final Map<String, Init> takenOver = new ConcurrentHashMap<>();

  @Override
  public void postProcessMergedBeanDefinition(
      RootBeanDefinition definition, Class<?> type, String name) {
    if (!migrates(type)) {
      return;
    }
    String named = definition.getInitMethodName();
    if (InitializingBean.class.isAssignableFrom(type)) {
      takeOver(
          definition,
          name,
          "afterPropertiesSet",
          bean -> ((InitializingBean) bean).afterPropertiesSet());
    } else if (named != null && ClassUtils.hasMethod(type, named)) {
      Method method = ClassUtils.getMethod(type, named);
      ReflectionUtils.makeAccessible(method);
      takeOver(definition, name, named, bean -> ReflectionUtils.invokeMethod(method, bean));
    }
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    // A bean that is initialized by hand may have no name.
    Init init = name == null ? null : takenOver.get(name);
    if (init != null) {
      try (var ignored = Workload.unmanaged().open()) {
        init.run(bean);
      } catch (Exception e) {
        throw new BeanCreationException(name, String.valueOf(e.getMessage()), e);
      }
    }
    return bean;
  }

  private void takeOver(RootBeanDefinition definition, String name, String method, Init init) {
    if (!definition.isExternallyManagedInitMethod(method)) {
      definition.registerExternallyManagedInitMethod(method);
      takenOver.put(name, init);
    }
  }

  private static boolean migrates(Class<?> bean) {
    for (Class<?> type = bean; type != null; type = type.getSuperclass()) {
      if (MIGRATORS.contains(type.getName())) {
        return true;
      }
    }
    return false;
  }
}
