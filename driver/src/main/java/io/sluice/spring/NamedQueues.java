package io.sluice.spring;

import static java.util.Objects.requireNonNull;

import io.sluice.api.Workload;
import io.sluice.internal.admin.EngineChoice;
import io.sluice.internal.cluster.Timing;
import io.sluice.internal.config.ConfigSource;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.Settings;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.runtime.Log;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Sees to it that each queue that an {@link InWorkload} names exists, at the start and after every
 * change of the settings. Otherwise a typing error would show only when that method is called.
 */
final class NamedQueues implements SmartInitializingSingleton, DisposableBean {
  private final ConfigurableListableBeanFactory beans;
  private final Pools pools;
  private final WorkloadAdvisor advisor;
  private final List<Runnable> removals = new CopyOnWriteArrayList<>();

  NamedQueues(ConfigurableListableBeanFactory beans, Pools pools, WorkloadAdvisor advisor) {
    this.beans = beans;
    this.pools = pools;
    this.advisor = advisor;
  }

  @Override
  public void afterSingletonsInstantiated() {
    Map<String, String> named = pools.settingsInUse().isEmpty() ? Map.of() : named();
    if (named.isEmpty()) {
      return;
    }
    List<Engine> engines = engines();
    Map<String, String> missing = new TreeMap<>(named);
    missing.remove(Settings.PG_DEFAULT);
    for (Engine engine : engines) {
      Map<String, String> own = new TreeMap<>(named);
      own.keySet().retainAll(engine.router().settings().queues().keySet());
      missing.keySet().removeAll(own.keySet());
      removals.add(engine.addCheck(next -> problems(own, next.queues().keySet())));
    }
    String problems = String.join("\n", problems(missing, Set.of()));
    if (missing.isEmpty()) {
      return;
    } else if (pools.knowsAllSettings() && engines.stream().allMatch(NamedQueues::wouldFail)) {
      throw new IllegalStateException(problems);
    }
    Log.get().warn("{}", problems);
  }

  /** Only an enforced statement fails, and a cluster may have the queue in Redis. */
  private static boolean wouldFail(Engine engine) {
    return engine.cluster() == null
        && engine.router().defaultQueue().settings().mode() == Mode.ENFORCE;
  }

  private static List<String> problems(Map<String, String> named, Set<String> queues) {
    return named.entrySet().stream()
        .filter(one -> !queues.contains(one.getKey()))
        .map(
            one ->
                "@InWorkload on %s names the queue \"%s\", which Sluice's settings must define"
                    .formatted(one.getValue(), one.getKey()))
        .toList();
  }

  /** With no settings, each database has an engine of its own, from its first connection. */
  private List<Engine> engines() {
    Set<Engine> engines = new LinkedHashSet<>();
    for (ConfigSource source : pools.settingsInUse()) {
      try {
        engines.addAll(
            source.isNone()
                ? EngineChoice.all(source.toString())
                : List.of(Engines.open(source, Timing.USUAL)));
      } catch (SQLException e) {
        throw new IllegalStateException(e.getMessage(), e);
      }
    }
    return List.copyOf(engines);
  }

  /** Each queue, and a place that names it. */
  private Map<String, String> named() {
    Set<Class<?>> types = new HashSet<>(advisor.advisedClasses());
    for (String name : beans.getBeanDefinitionNames()) {
      Class<?> type = beans.containsSingleton(name) ? null : beans.getType(name, false);
      if (type != null) {
        types.add(type); // It is lazy, or of another scope.
      }
    }
    Map<String, String> named = new TreeMap<>();
    for (Class<?> type : types) {
      note(type, nameOf(type), named);
      for (var method :
          ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS)) {
        note(method, nameOf(type) + "." + method.getName(), named);
      }
    }
    return named;
  }

  /** A repository is a proxy, whose first interface is the application's. */
  private static String nameOf(Class<?> type) {
    return (Proxy.isProxyClass(type) ? type.getInterfaces()[0] : ClassUtils.getUserClass(type))
        .getName();
  }

  private static void note(AnnotatedElement place, String name, Map<String, String> named) {
    InWorkload wanted = AnnotatedElementUtils.findMergedAnnotation(place, InWorkload.class);
    if (wanted != null && !wanted.queue().isEmpty()) {
      named.putIfAbsent(requireNonNull(Workload.current().withQueue(wanted.queue()).queue()), name);
    }
  }

  @Override
  public void destroy() {
    removals.forEach(Runnable::run);
  }
}
