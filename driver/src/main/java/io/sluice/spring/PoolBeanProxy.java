package io.sluice.spring;

import io.sluice.SluiceDataSource;
import io.sluice.internal.jdbc.Configurable;
import io.sluice.internal.jdbc.Options;
import io.sluice.internal.jdbc.PoolProxy;
import io.sluice.internal.jdbc.SluiceConnection;
import java.lang.reflect.Modifier;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;

/**
 * Stands for a pool bean, so that it can still be injected as what it was. Its connections come
 * from Sluice, and all else from the pool.
 */
final class PoolBeanProxy implements MethodInterceptor {
  private final DataSource sluice;
  private final Map<Class<?>, TypedConnections> typed = new ConcurrentHashMap<>();

  private PoolBeanProxy(DataSource sluice) {
    this.sluice = sluice;
  }

  /** It has the pool's class, or only its interfaces if that is final. */
  static Object of(DataSource pool, Options options) throws SQLException {
    DataSource sluice = SluiceDataSource.wrap(pool).unwrap(Configurable.class).with(options);
    ProxyFactory factory = new ProxyFactory(pool);
    factory.setProxyTargetClass(!Modifier.isFinal(AopUtils.getTargetClass(pool).getModifiers()));
    factory.addInterface(PoolProxy.class);
    factory.addAdvice(new PoolBeanProxy(sluice));
    return factory.getProxy();
  }

  @Override
  public @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Object[] arguments = call.getArguments();
    if (arguments.length == 1 && arguments[0] instanceof Connection connection) {
      return withPoolsOwn(connection, call);
    }
    boolean forSluice = arguments.length == 1 && arguments[0] == SluiceDataSource.class;
    return switch (call.getMethod().getName()) {
      case "getConnection" -> connect(call);
      case "isWrapperFor" -> forSluice ? true : call.proceed();
      case "unwrap" -> forSluice ? sluice : call.proceed();
      case "sluice" -> sluice;
      default -> call.proceed();
    };
  }

  private @Nullable Object connect(MethodInvocation call) throws Throwable {
    Object[] arguments = call.getArguments();
    if (arguments.length == 1) {
      return call.proceed(); // Druid's, with a timeout of the caller's.
    }
    Connection connection =
        arguments.length == 0
            ? sluice.getConnection()
            : sluice.getConnection((String) arguments[0], (String) arguments[1]);
    Class<?> declared = call.getMethod().getReturnType();
    return declared.isInstance(connection)
        ? connection
        : typed.computeIfAbsent(declared, TypedConnections::new).standingFor(connection);
  }

  /** Methods such as HikariCP's {@code evictConnection} know only the pool's own connections. */
  private static @Nullable Object withPoolsOwn(Connection given, MethodInvocation call)
      throws Throwable {
    SluiceConnection own = given instanceof SluiceConnection wrapper ? wrapper : null;
    if (own == null && !given.isClosed()) {
      own = SluiceConnection.inside(given);
    }
    // One that is found inside the pool's own connection came by the pool's URL.
    if (own == null || !own.session().holder().isPooled()) {
      return call.proceed();
    }
    call.getArguments()[0] = own.pooled();
    Object result = call.proceed();
    if (call.getMethod().getName().equals("evictConnection")) {
      own.session().aborted(); // The application need not close it.
    }
    return result;
  }
}
