package io.sluice.spring;

import io.sluice.api.Workload;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.core.MethodClassKey;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ReflectionUtils;

/** Applies {@link InWorkload}. */
@SuppressWarnings("serial")
final class WorkloadAdvisor extends StaticMethodMatcherPointcutAdvisor {
  /** The value of a priority that is left out. */
  static final int NO_PRIORITY = Integer.MIN_VALUE;

  private final Map<MethodClassKey, InWorkload> found = new ConcurrentHashMap<>();

  WorkloadAdvisor() {
    setAdvice((MethodInterceptor) this::invoke);
    // Outside the transaction, whose order is the lowest unless the application raises it.
    setOrder(HIGHEST_PRECEDENCE + 10);
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return !ReflectionUtils.isObjectMethod(method) && annotation(method, targetClass) != null;
  }

  private @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Object target = call.getThis();
    Method method = call.getMethod();
    InWorkload wanted =
        annotation(method, target == null ? method.getDeclaringClass() : target.getClass());
    try (var ignored = (wanted == null ? Workload.current() : workload(wanted)).open()) {
      return call.proceed();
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
