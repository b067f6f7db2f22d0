package io.sluice.spring;

import io.sluice.api.Workload;
import java.util.Objects;
import java.util.Set;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Runs the beans that change the schema unmanaged: a migration that a rule rejects, or that times
 * out, would fail each start of the application.
 */
final class Migrations implements BeanPostProcessor {
  private static final Set<String> MIGRATORS =
      Set.of(
          "org.flywaydb.core.Flyway",
          "liquibase.integration.spring.SpringLiquibase",
          "liquibase.integration.spring.MultiTenantSpringLiquibase",
          "org.springframework.boot.sql.init.AbstractScriptDatabaseInitializer");

  /** Before, since most of them migrate as they are initialized. */
  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    for (Class<?> type = bean.getClass(); type != null; type = type.getSuperclass()) {
      if (MIGRATORS.contains(type.getName())) {
        return Objects.requireNonNullElse(Proxies.subclass(bean, Migrations::unmanaged), bean);
      }
    }
    return bean;
  }

  private static @Nullable Object unmanaged(MethodInvocation call) throws Throwable {
    try (var ignored = Workload.unmanaged().open()) {
      return call.proceed();
    }
  }
}
