package io.sluice.spring;

import io.sluice.internal.jdbc.SluiceConnection;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.cglib.proxy.Callback;
import org.springframework.cglib.proxy.Enhancer;
import org.springframework.cglib.proxy.Factory;
import org.springframework.cglib.proxy.MethodInterceptor;
import org.springframework.cglib.proxy.NoOp;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.objenesis.instantiator.ObjectInstantiator;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Gives Sluice's connections the class that a pool declares for its own, as Druid does. JDBC's
 * methods go to Sluice, and the pool's own to its connection, which pins it.
 */
final class TypedConnections {
  private final ObjectInstantiator<?> instantiator;
  private final Map<Method, Optional<Method>> inJdbc = new ConcurrentHashMap<>();

  TypedConnections(Class<?> type) {
    Enhancer enhancer = new Enhancer();
    enhancer.setSuperclass(type);
    enhancer.setCallbackTypes(new Class<?>[] {MethodInterceptor.class, NoOp.class});
    // With finalize intercepted, each connection would wait for the finalizer.
    enhancer.setCallbackFilter(method -> method.getDeclaringClass() == Object.class ? 1 : 0);
    Class<?> subclass = enhancer.createClass();
    instantiator = new SpringObjenesis().getInstantiatorOf(subclass);
  }

  Object standingFor(Connection connection) {
    MethodInterceptor forward =
        (self, method, arguments, unused) -> invoke(connection, method, arguments);
    Factory typed = (Factory) instantiator.newInstance();
    typed.setCallbacks(new Callback[] {forward, NoOp.INSTANCE});
    return typed;
  }

  private @Nullable Object invoke(Connection connection, Method method, Object[] arguments)
      throws Throwable {
    if (ReflectionUtils.isToStringMethod(method)) {
      return connection.toString();
    }
    Optional<Method> standard = inJdbc.computeIfAbsent(method, TypedConnections::findInJdbc);
    Object target = connection;
    if (standard.isEmpty()) {
      SluiceConnection sluice = connection.unwrap(SluiceConnection.class);
      sluice.session().unwrapped();
      target = sluice.pooled();
    }
    return AopUtils.invokeJoinpointUsingReflection(target, standard.orElse(method), arguments);
  }

  private static Optional<Method> findInJdbc(Method method) {
    return Optional.ofNullable(
        ClassUtils.getMethodIfAvailable(
            Connection.class, method.getName(), method.getParameterTypes()));
  }
}
