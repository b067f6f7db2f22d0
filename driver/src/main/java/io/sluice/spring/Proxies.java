package io.sluice.spring;

import java.lang.reflect.Modifier;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;

/** Proxies that keep a bean's class, so that it can still be injected as what it was. */
final class Proxies {
  private Proxies() {}

  /** Null if the bean's class is final. */
  static @Nullable Object subclass(Object bean, MethodInterceptor interceptor, Class<?>... added) {
    if (Modifier.isFinal(AopUtils.getTargetClass(bean).getModifiers())) {
      return null;
    }
    ProxyFactory factory = new ProxyFactory(bean);
    factory.setProxyTargetClass(true);
    for (Class<?> type : added) {
      factory.addInterface(type);
    }
    factory.addAdvice(interceptor);
    return factory.getProxy();
  }
}
