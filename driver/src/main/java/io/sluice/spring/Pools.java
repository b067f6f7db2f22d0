package io.sluice.spring;

import io.sluice.SluiceDataSource;
import io.sluice.SluiceDriver;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Configurable;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.engine.Log;
import io.sluice.internal.jdbc.PoolProxy;
import java.lang.reflect.Modifier;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.InvalidPropertyException;
import org.springframework.beans.MethodInvocationException;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Gives each bean with a {@code jdbc:sluice:} URL its driver, and puts Sluice above each such pool.
 * Beans are reached by their property names, since Boot 4 moved its classes and JDBC defines no
 * pool.
 */
final class Pools implements BeanPostProcessor, Ordered, DisposableBean {
  /** Boot makes data sources from these, and knows no driver for Sluice's URLs. */
  private static final Set<String> BOOT_PROPERTIES =
      Set.of("DataSourceProperties", "FlywayProperties", "LiquibaseProperties");

  private static final String DRIVER = "driverClassName";

  private final ConfigSource settings;
  private final Runnable uninstall;

  /** Bad settings fail the start, even of an application that does not connect as it starts. */
  Pools(Environment environment) throws SQLException {
    settings = ApplicationSettings.read(environment);
    Engines.check(settings);
    uninstall = settings.install();
  }

  /** First, to be next to the pool: tracing and Boot's own lazy proxy then go above Sluice. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    String url = bean instanceof DataSource || isBootProperties(bean) ? sluiceUrl(bean) : null;
    if (url != null) {
      BeanWrapper properties = new BeanWrapperImpl(bean);
      useSluiceDriver(properties);
      // Boot does this for an embedded database, which it knows by the driver.
      if (ClassUtils.hasMethod(bean.getClass(), "determineUsername")
          && (url.contains(":h2:mem") || url.contains(":hsqldb:mem:"))
          && !StringUtils.hasText((String) properties.getPropertyValue("username"))) {
        properties.setPropertyValue("username", "sa");
      }
    }
    return bean;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    // The target of a scoped proxy comes here itself.
    if (!(bean instanceof DataSource pool)
        || bean instanceof PoolProxy
        || bean instanceof ScopedObject) {
      return bean;
    }
    String url = sluiceUrl(pool);
    if (url == null) {
      return bean;
    }
    DataSource sluice = wrap(pool, url);
    Log.get()
        .info("Sluice is above the pool '{}': a statement that waits holds no connection", name);
    return Modifier.isFinal(AopUtils.getTargetClass(pool).getModifiers())
        ? sluice
        : proxy(pool, sluice);
  }

  @Override
  public void destroy() {
    uninstall.run();
  }

  /**
   * Names the settings, since those of a later context may be installed by the first connection.
   */
  private DataSource wrap(DataSource pool, String url) {
    SluiceDataSource plain = SluiceDataSource.wrap(pool);
    if (settings.isNone() || url.toLowerCase(Locale.ROOT).contains("sluice.config=")) {
      return plain;
    }
    try {
      return plain.unwrap(Configurable.class).with(settings);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** It keeps the pool's class, so that the bean can still be injected as what it was. */
  private static Object proxy(DataSource pool, DataSource sluice) {
    ProxyFactory factory = new ProxyFactory(pool);
    factory.setProxyTargetClass(true);
    factory.addInterface(PoolProxy.class);
    factory.addAdvice((MethodInterceptor) call -> redirect(call, sluice));
    return factory.getProxy();
  }

  private static @Nullable Object redirect(MethodInvocation call, DataSource sluice)
      throws Throwable {
    Object[] arguments = call.getArguments();
    boolean forSluice = arguments.length == 1 && arguments[0] == SluiceDataSource.class;
    return switch (call.getMethod().getName()) {
      // With a user and a password, the pool's URL already gives a connection that Sluice queues.
      case "getConnection" -> arguments.length == 0 ? sluice.getConnection() : call.proceed();
      case "isWrapperFor" -> forSluice ? true : call.proceed();
      case "unwrap" -> forSluice ? sluice : call.proceed();
      case "sluice" -> sluice;
      default -> call.proceed();
    };
  }

  private static boolean isBootProperties(Object bean) {
    return bean.getClass().getName().startsWith("org.springframework.boot.")
        && BOOT_PROPERTIES.contains(bean.getClass().getSimpleName());
  }

  private static @Nullable String sluiceUrl(Object bean) {
    BeanWrapper properties = new BeanWrapperImpl(bean);
    for (String name : List.of("jdbcUrl", "url", "URL")) {
      try {
        if (properties.getPropertyValue(name) instanceof String url
            && new SluiceDriver().acceptsURL(url)) {
          return url;
        }
      } catch (InvalidPropertyException e) {
        // It has no such getter, or one that throws: either way, no URL of Sluice's.
      }
    }
    return null;
  }

  /** Replaces a driver left over from the plain URL, which would refuse this one. */
  private static void useSluiceDriver(BeanWrapper properties) {
    if (properties.isWritableProperty(DRIVER)) {
      try {
        properties.setPropertyValue(DRIVER, SluiceDriver.class.getName());
      } catch (MethodInvocationException e) {
        Log.get().trace("The pool has started, so it has found its driver", e);
      }
    }
  }
}
