package io.sluice.spring;

import io.sluice.SluiceDataSource;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.jdbc.ConnectionRequest;
import io.sluice.internal.jdbc.Options;
import io.sluice.internal.jdbc.PoolProxy;
import io.sluice.internal.pool.PoolBrand;
import io.sluice.internal.runtime.Log;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * Puts Sluice above each pool bean that asks for it, and gives that pool the real URL.
 *
 * <p>A {@code jdbc:sluice:} URL stays as it is where no pool bean is sure to come of it: in the
 * properties from which an application builds its own pools, which may never be beans.
 */
final class Pools
    implements BeanPostProcessor,
        ConfigurationPropertiesBindHandlerAdvisor,
        SmartInitializingSingleton,
        DisposableBean,
        Ordered {
  private static final String BOOTS_POOL = "dataSource";
  private static final String BOOTS_PROPERTIES = "spring.datasource-";
  private static final String POOL_PROPERTIES = "DataSourceProperties";

  /** Boot makes data sources from these, and knows no driver for Sluice's URLs. */
  private static final Set<String> BOOT_PROPERTIES =
      Set.of(POOL_PROPERTIES, "FlywayProperties", "LiquibaseProperties");

  private final ConfigurableListableBeanFactory beans;
  private final boolean wrapsAll;
  private final boolean wrapsNone;
  private final ConfigSource settings;
  private final Runnable uninstall;

  /** By bean name, between the two halves of a pool's initialization. */
  private final Map<String, Optional<Options>> prepared = new ConcurrentHashMap<>();

  /** {@code spring.datasource.url}, once the prefix has been taken out for Boot's own pool. */
  private volatile @Nullable String bootsUrl;

  private final Set<ConfigSource> settingsInUse = ConcurrentHashMap.newKeySet();
  private volatile boolean mayHaveOtherSettings;
  private volatile boolean sawDataSource;
  private volatile boolean sawSluice;

  /** Bad settings fail the start, even of an application that does not connect as it starts. */
  Pools(Environment environment, ConfigurableListableBeanFactory beans) throws SQLException {
    Boolean enabled =
        Binder.get(environment)
            .bind("sluice." + ApplicationSettings.ENABLED, Boolean.class)
            .orElse(null);
    this.beans = beans;
    this.wrapsAll = Boolean.TRUE.equals(enabled);
    this.wrapsNone = Boolean.FALSE.equals(enabled);
    this.settings = wrapsNone ? ConfigSource.NONE : ApplicationSettings.read(environment);
    Engines.check(settings);
    this.uninstall = Engines.install(settings);
  }

  /** First, to be next to the pool: tracing and Boot's own lazy proxy then go above Sluice. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  /** Reaches the properties that are no beans, such as those in a map of the application's. */
  @Override
  public BindHandler apply(BindHandler parent) {
    return new AbstractBindHandler(parent) {
      @Override
      public Object onSuccess(
          ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        if (context.getDepth() > 0 && isBootProperties(result)) {
          postProcessBeforeInitialization(result, name.toString());
        }
        return super.onSuccess(name, target, context, result);
      }
    };
  }

  /** A pool must have the real URL by now, since it may connect as it is initialized. */
  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    try {
      if (isBootProperties(bean)) {
        prepareProperties(bean, String.valueOf(name));
      } else if (isPool(bean) && UrlBean.of(bean) != null) {
        prepared.put(String.valueOf(name), preparePool(bean, name));
      }
      return bean;
    } catch (SQLException e) {
      throw new BeanCreationException(name, String.valueOf(e.getMessage()), e);
    }
  }

  /** A pool may have found its URL only now, and that of a {@code FactoryBean} comes only here. */
  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (!isPool(bean)) {
      return bean;
    }
    try {
      Optional<Options> early = prepared.remove(String.valueOf(name));
      Optional<Options> options = early == null ? preparePool(bean, name) : early;
      if (options.isEmpty()) {
        return bean;
      }
      sawSluice = true;
      settingsInUse.add(options.get().source());
      Log.get().info("Sluice is above the pool '{}'", name);
      return PoolBeanProxy.of((DataSource) bean, options.get());
    } catch (SQLException e) {
      throw new BeanCreationException(name, String.valueOf(e.getMessage()), e);
    }
  }

  private void prepareProperties(Object bean, String name) throws SQLException {
    UrlBean properties = UrlBean.of(bean);
    if (properties == null || !ConnectionRequest.hasPrefix(properties.url())) {
      return;
    }
    boolean forBootsPool = name.startsWith(BOOTS_PROPERTIES) && bootBuildsThePool();
    if (forBootsPool) {
      bootsUrl = properties.url();
    }
    if (forBootsPool || wrapsNone || !bean.getClass().getSimpleName().equals(POOL_PROPERTIES)) {
      properties.useRealUrl(properties.request(properties.url()));
    } else {
      sawSluice = true;
      mayHaveOtherSettings = true;
      properties.useSluiceUrl(properties.url());
    }
  }

  /** By Boot's own auto-configuration, or by a starter's such as Druid's. */
  private boolean bootBuildsThePool() {
    return beans.containsBeanDefinition(BOOTS_POOL)
        && String.valueOf(beans.getBeanDefinition(BOOTS_POOL).getFactoryBeanName())
            .contains(".autoconfigure.");
  }

  /** Sets the pool's URL. Returns the options to wrap it with, or none if it is to stay bare. */
  private Optional<Options> preparePool(Object bean, String name) throws SQLException {
    sawDataSource = true;
    UrlBean pool = UrlBean.of(bean);
    String url = pool == null ? null : sluiceUrl(pool, name);
    sawSluice |= url != null || bean instanceof SluiceDataSource;
    mayHaveOtherSettings |= bean instanceof SluiceDataSource;
    // Spring closes a connection of its SingleConnectionDataSource unless it is that very object.
    boolean wraps =
        !wrapsNone && !ClassUtils.hasMethod(bean.getClass(), "shouldClose", Connection.class);
    if (pool == null || url == null) {
      boolean known = pool != null || PoolBrand.of(bean.getClass()) != null;
      return wraps && wrapsAll && known ? Optional.of(Options.of(settings)) : Optional.empty();
    }
    ConnectionRequest request = pool.request(url);
    if (!wraps && !wrapsNone) {
      pool.useSluiceUrl(url);
    } else if (!pool.useRealUrl(request) && wrapsNone) {
      Log.get().warn("The pool '{}' has started, so it keeps Sluice despite sluice.enabled", name);
    }
    return wraps ? Optional.of(optionsOf(request)) : Optional.empty();
  }

  /** They name this context's settings, since those of a later one may be installed by now. */
  private Options optionsOf(ConnectionRequest request) throws SQLException {
    Options given = request.options();
    return request.value(ConnectionRequest.CONFIG) != null
        ? given
        : new Options(settings, given.queue(), given.priority());
  }

  /** The {@code jdbc:sluice:} URL that a pool has, or would have had from Boot. */
  private @Nullable String sluiceUrl(UrlBean pool, String name) throws SQLException {
    if (ConnectionRequest.hasPrefix(pool.url())) {
      return pool.url();
    }
    String written = BOOTS_POOL.equals(name) ? bootsUrl : null;
    return written != null && pool.request(written).url.equals(pool.url()) ? written : null;
  }

  @Override
  public void afterSingletonsInstantiated() {
    if (sawDataSource && !sawSluice && !settings.isNone()) {
      Log.get()
          .warn(
              "No pool bean uses Sluice's settings ({}). Put sluice: into its URL, as in jdbc:sluice:postgresql:, or set sluice.enabled to true",
              settings);
    }
  }

  /** The settings of the pools that have been wrapped. */
  Set<ConfigSource> settingsInUse() {
    return settingsInUse;
  }

  /** False if the application builds or wraps some pool itself, with settings of its choice. */
  boolean knowsAllSettings() {
    return !mayHaveOtherSettings;
  }

  @Override
  public void destroy() {
    uninstall.run();
  }

  /** The target of a scoped proxy is a bean of its own. */
  private static boolean isPool(Object bean) {
    return bean instanceof DataSource
        && !(bean instanceof PoolProxy || bean instanceof ScopedObject);
  }

  private static boolean isBootProperties(Object bean) {
    return bean.getClass().getName().startsWith("org.springframework.boot.")
        && BOOT_PROPERTIES.contains(bean.getClass().getSimpleName());
  }
}
