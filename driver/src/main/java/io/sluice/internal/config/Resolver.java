package io.sluice.internal.config;

import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Builds {@link Settings} from what was given: fills in defaults, derives values, and checks keys
 * against each other.
 */
final class Resolver {
  private static final List<Setting<?>> WORKER_KEYS =
      List.of(
          Setting.CPU_QUOTA_CONCURRENCY,
          Setting.WORKERS_PER_CPU_QUOTA,
          Setting.PX_WORKERS_PER_CPU_QUOTA,
          Setting.LARGE_QUERY_THRESHOLD,
          Setting.LARGE_QUERY_WORKER_PERCENTAGE);

  private final RawSettings given;
  private final Lookup in;

  Resolver(RawSettings given, List<String> earlierWarnings) {
    this.given = given;
    this.in = new Lookup(given, earlierWarnings);
  }

  Settings resolve() throws ConfigException {
    Map<String, QueueSettings> queues = new QueueResolver(in).queues();
    Workers workers = workers();
    long statementMem = in.get(Setting.STATEMENT_MEM);
    long maxStatementMem = in.get(Setting.MAX_STATEMENT_MEM);
    if (statementMem > maxStatementMem) {
      in.conflict(Setting.STATEMENT_MEM, "must not exceed", Setting.MAX_STATEMENT_MEM, "");
    }
    Settings settings =
        new Settings(
            in.get(Setting.DEFAULT_QUEUE),
            queues,
            roles(),
            RuleResolver.rules(in),
            in.get(Setting.MODE),
            in.get(Setting.RESOURCE_SELECT_ONLY),
            statementMem,
            maxStatementMem,
            workers,
            in.get(Setting.AUTOPILOT),
            in.get(Setting.AUTOPILOT_PROBE),
            parallelServersTarget(workers),
            parallelism(),
            in.get(Setting.LARGE_QUERY_THRESHOLD),
            in.get(Setting.DEADLOCK_TIMEOUT),
            Objects.requireNonNullElse(in.find(Setting.POOL_SIZE, ""), Settings.NONE),
            in.find(Setting.POOL_RESERVE, ""),
            in.get(Setting.POOL_MAX_QUEUED),
            in.get(Setting.POOL_RELEASE),
            in.find(Setting.DIALECT, ""),
            superusers(),
            in.get(Setting.ADMIN_SQL),
            cluster(queues.values()),
            in.warnings(),
            in.shown());
    given.throwIfWrong();
    return settings;
  }

  private Map<String, String> roles() {
    Map<String, String> roles = new LinkedHashMap<>();
    for (String user : given.names(Setting.ROLE_QUEUE)) {
      String queue = in.find(Setting.ROLE_QUEUE, user);
      if (queue != null) {
        roles.put(user, queue);
      }
    }
    return Collections.unmodifiableMap(roles);
  }

  private @Nullable Workers workers() {
    long concurrency = in.get(Setting.CPU_QUOTA_CONCURRENCY);
    long perCpu = in.get(Setting.WORKERS_PER_CPU_QUOTA);
    long percentage = in.get(Setting.LARGE_QUERY_WORKER_PERCENTAGE);
    if (perCpu <= concurrency) {
      in.conflict(Setting.WORKERS_PER_CPU_QUOTA, "must exceed", Setting.CPU_QUOTA_CONCURRENCY, "");
    }
    Long cpus = in.find(Setting.DATABASE_CPUS, "");
    if (cpus != null && !bindsWorkers()) {
      return new Workers(cpus.intValue(), Settings.NONE, Settings.NONE, Settings.NONE);
    } else if (cpus != null) {
      long active = cpus * concurrency;
      return new Workers(
          cpus.intValue(), active, Math.max(1, active * percentage / 100), cpus * perCpu);
    }
    for (Setting<?> idle : WORKER_KEYS) {
      if (in.has(idle, "")) {
        in.warn(idle, "", "limits nothing until database.cpus is set");
      }
    }
    return null;
  }

  /** Under autopilot, {@code database.cpus} alone does not ask for the worker limits. */
  private boolean bindsWorkers() {
    return !in.get(Setting.AUTOPILOT)
        || in.has(Setting.DATABASE_SCOPE, "")
        || in.hasAny(WORKER_KEYS, "");
  }

  private @Nullable ClusterSettings cluster(Collection<QueueSettings> queues) {
    String name = in.getOr(Setting.CLUSTER_NAME, "", null, "sluice");
    Set<String> shared = new HashSet<>();
    for (QueueSettings queue : queues) {
      if (isShared(queue)) {
        shared.add(queue.name());
      }
    }
    boolean database = isShared(Setting.DATABASE_SCOPE, "");
    RedisUri redis = in.find(Setting.CLUSTER_REDIS, "");
    return redis != null ? new ClusterSettings(redis, name, Set.copyOf(shared), database) : null;
  }

  private boolean isShared(QueueSettings queue) {
    QueueSettings parent = queue.parent();
    if (parent == null) {
      return isShared(Setting.QUEUE_SCOPE, queue.name());
    }
    String scope = in.get(Setting.QUEUE_SCOPE, parent.name());
    if (!in.getOr(Setting.QUEUE_SCOPE, queue.name(), null, scope).equals(scope)) {
      given.problem(Setting.QUEUE_SCOPE.key(queue.name()), "must be the same as its parent's");
    }
    return scope.equals("cluster");
  }

  private boolean isShared(Setting<String> scope, String name) {
    boolean shared = in.get(scope, name).equals("cluster");
    if (shared && !in.has(Setting.CLUSTER_REDIS, "")) {
      given.problem(scope.key(name), "cluster needs cluster.redis");
    }
    return shared;
  }

  private long parallelServersTarget(@Nullable Workers workers) {
    long perCpu = in.get(Setting.PX_WORKERS_PER_CPU_QUOTA);
    long derived = workers == null || !bindsWorkers() ? Settings.NONE : workers.cpus() * perCpu;
    return in.getOr(Setting.PARALLEL_SERVERS_TARGET, "", null, derived);
  }

  private int parallelism() {
    int degree = in.intOrUnset(Setting.PARALLEL_PIPELINE_TASK_NUM, "");
    if (Settings.needsCpus(degree) && !in.has(Setting.DATABASE_CPUS, "")) {
      given.problem(Setting.PARALLEL_PIPELINE_TASK_NUM.pattern(), "0 and auto need database.cpus");
    }
    return degree;
  }

  private Set<String> superusers() {
    Set<String> names = new TreeSet<>(in.getOr(Setting.SUPERUSERS, "", null, Set.of()));
    for (String user : given.names(Setting.ROLE_SUPERUSER)) {
      Boolean granted = in.find(Setting.ROLE_SUPERUSER, user);
      if (Boolean.TRUE.equals(granted)) {
        names.add(user);
      } else if (granted != null && names.remove(user)) {
        in.warn(Setting.ROLE_SUPERUSER, user, "takes a name out of superusers");
      }
    }
    return Collections.unmodifiableSet(in.replace(Setting.SUPERUSERS, "", names));
  }
}
