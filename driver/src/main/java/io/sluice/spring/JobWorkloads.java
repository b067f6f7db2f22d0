package io.sluice.spring;

import io.sluice.api.Workload;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Tags each run of a Spring Batch job with that job's name. The listener is a proxy, because its
 * interface has another package in Batch 6 than in Batch 5.
 */
final class JobWorkloads implements BeanPostProcessor {
  private static final String JOB = "org.springframework.batch.core.job.AbstractJob";

  private final ObjectProvider<WorkloadDefaults> defaults;

  JobWorkloads(ObjectProvider<WorkloadDefaults> defaults) {
    this.defaults = defaults;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    for (Class<?> type = bean.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals(JOB)) {
        listenTo(bean, type);
      }
    }
    return bean;
  }

  private void listenTo(Object job, Class<?> type) {
    Method register = ClassUtils.getMethod(type, "registerJobExecutionListener", (Class<?>[]) null);
    Object name = ReflectionUtils.invokeMethod(ClassUtils.getMethod(type, "getName"), job);
    ReflectionUtils.invokeMethod(
        register,
        job,
        Proxy.newProxyInstance(
            type.getClassLoader(), register.getParameterTypes(), new Listener("job " + name)));
  }

  /** Batch calls the last listener last before a job and first after it, on the job's thread. */
  private final class Listener implements InvocationHandler {
    private final String tag;
    private final Map<Thread, Workload.Scope> open = new ConcurrentHashMap<>();

    Listener(String tag) {
      this.tag = tag;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments)
        throws ReflectiveOperationException {
      if (method.getDeclaringClass() == Object.class) {
        return method.getName().equals("equals")
            ? proxy == arguments[0]
            : method.invoke(this, arguments);
      } else if (method.getName().equals("beforeJob")) {
        open.put(Thread.currentThread(), defaults.getObject().open(tag));
      } else if (method.getName().equals("afterJob")) {
        Optional.ofNullable(open.remove(Thread.currentThread())).ifPresent(Workload.Scope::close);
      }
      return null;
    }
  }
}
