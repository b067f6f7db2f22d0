package io.sluice.spring;

import io.sluice.api.Workload;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.MethodClassKey;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/** Applies {@link InWorkload}. */
@SuppressWarnings("serial")
final class WorkloadAdvisor extends StaticMethodMatcherPointcutAdvisor {
  /** The value of a priority that is left out. */
  static final int NO_PRIORITY = Integer.MIN_VALUE;

  private static final boolean HAS_MVC =
      ClassUtils.isPresent(
          "org.springframework.web.servlet.DispatcherServlet",
          WorkloadAdvisor.class.getClassLoader());

  private final SingletonSupplier<WorkloadDefaults> defaults;
  private final Set<Class<?>> advised = ConcurrentHashMap.newKeySet();
  private final Map<MethodClassKey, InWorkload> found = new ConcurrentHashMap<>();

  WorkloadAdvisor(ObjectProvider<WorkloadDefaults> defaults) {
    this.defaults = SingletonSupplier.of(() -> defaults.getObject());
    setAdvice((MethodInterceptor) this::invoke);
    // Outside the transaction, whose order is the lowest unless the application raises it.
    setOrder(HIGHEST_PRECEDENCE + 10);
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    boolean matches =
        !ReflectionUtils.isObjectMethod(method) && annotation(method, targetClass) != null;
    if (matches) {
      advised.add(targetClass);
    }
    return matches;
  }

  /** Of the beans that have been made so far. */
  Set<Class<?>> advisedClasses() {
    return advised;
  }

  private @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Object target = call.getThis();
    Method method = call.getMethod();
    InWorkload wanted =
        annotation(method, target == null ? method.getDeclaringClass() : target.getClass());
    Workload workload =
        wanted == null ? Workload.current() : defaults.obtain().withTenant(workload(wanted));
    try (var ignored = workload.open()) {
      Object result = call.proceed();
      return HAS_MVC ? StreamedBodies.inWorkload(result, method, workload) : result;
    }
  }

  private static Workload workload(InWorkload wanted) {
    Workload workload = Workload.current();
    if (!wanted.queue().isEmpty()) {
      workload = workload.withQueue(wanted.queue());
    }
    if (wanted.priority() != NO_PRIORITY) {
      workload = workload.withPriority(wanted.priority());
    }
    return wanted.tag().isEmpty() ? workload : workload.withTag(wanted.tag());
  }

  private @Nullable InWorkload annotation(Method method, Class<?> targetClass) {
    return found.computeIfAbsent(
        new MethodClassKey(method, targetClass),
        key -> {
          Method specific = AopUtils.getMostSpecificMethod(method, targetClass);
          InWorkload own = AnnotatedElementUtils.findMergedAnnotation(specific, InWorkload.class);
          return own != null
              ? own
              : AnnotatedElementUtils.findMergedAnnotation(targetClass, InWorkload.class);
        });
  }
}
