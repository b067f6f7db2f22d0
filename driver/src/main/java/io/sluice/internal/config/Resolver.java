package io.sluice.internal.config;

import io.sluice.internal.sql.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Builds {@link Settings} from what was given: fills in defaults, derives and inherits values, and
 * checks keys against each other. Every value that it looks up is noted for {@link Settings#all},
 * so what is shown is what is used.
 */
final class Resolver {
  static final int MOST_QUEUES = 10_000;

  private static final BandLimits STANDARD_BAND = new BandLimits(20, 200);
  private static final BandLimits STANDARD_HIGH_BAND = new BandLimits(40, 400);

  private static final List<Setting<?>> WORKER_KEYS =
      List.of(
          Setting.CPU_QUOTA_CONCURRENCY,
          Setting.WORKERS_PER_CPU_QUOTA,
          Setting.PX_WORKERS_PER_CPU_QUOTA,
          Setting.LARGE_QUERY_THRESHOLD,
          Setting.LARGE_QUERY_WORKER_PERCENTAGE);

  private final RawSettings given;
  private final List<String> warnings;
  private final SortedMap<String, String> shown = new TreeMap<>();

  Resolver(RawSettings given, List<String> earlierWarnings) {
    this.given = given;
    this.warnings = new ArrayList<>(earlierWarnings);
  }

  Settings resolve() throws ConfigException {
    Mode mode = get(Setting.MODE);
    Map<String, QueueSettings> queues = queues(mode);
    Workers workers = workers();
    long statementMem = get(Setting.STATEMENT_MEM);
    long maxStatementMem = get(Setting.MAX_STATEMENT_MEM);
    if (statementMem > maxStatementMem) {
      conflict(Setting.STATEMENT_MEM, "must not exceed", Setting.MAX_STATEMENT_MEM, "");
    }
    Settings settings =
        new Settings(
            get(Setting.DEFAULT_QUEUE),
            queues,
            roles(),
            rules(),
            mode,
            get(Setting.RESOURCE_SELECT_ONLY),
            statementMem,
            maxStatementMem,
            workers,
            get(Setting.AUTOPILOT),
            get(Setting.AUTOPILOT_PROBE),
            parallelServersTarget(workers),
            parallelism(),
            get(Setting.LARGE_QUERY_THRESHOLD),
            get(Setting.DEADLOCK_TIMEOUT),
            Objects.requireNonNullElse(find(Setting.POOL_SIZE, ""), Settings.NONE),
            find(Setting.POOL_RESERVE, ""),
            get(Setting.POOL_MAX_QUEUED),
            get(Setting.POOL_RELEASE),
            find(Setting.DIALECT, ""),
            superusers(),
            get(Setting.ADMIN_SQL),
            cluster(queues.keySet()),
            Collections.unmodifiableList(warnings),
            Collections.unmodifiableSortedMap(shown));
    given.throwIfWrong();
    return settings;
  }

  private Map<String, QueueSettings> queues(Mode mode) throws ConfigException {
    SortedSet<String> names = given.names(Setting.QUEUE_MODE);
    if (names.size() > MOST_QUEUES) {
      given.problem(
          Setting.QUEUE_MODE, names.last(), "there may be at most " + MOST_QUEUES + " queues");
      given.throwIfWrong();
    }
    if (names.contains(Settings.NO_QUEUE)) {
      given.problem(Setting.QUEUE_MODE, Settings.NO_QUEUE, "the queue name 'none' is reserved");
    }
    names.add(Settings.PG_DEFAULT);
    given.checkReferences(names);
    Map<Band, BandLimits> bands = globalBands();
    Map<String, QueueSettings> queues = new LinkedHashMap<>();
    for (String name : names) {
      QueueSettings queue = queue(name, mode, bands);
      check(queue);
      queues.put(name, queue);
    }
    return Collections.unmodifiableMap(queues);
  }

  private QueueSettings queue(String name, Mode mode, Map<Band, BandLimits> globalBands) {
    Map<Band, BandLimits> bands = new EnumMap<>(Band.class);
    for (Map.Entry<Band, BandLimits> global : globalBands.entrySet()) {
      Band band = global.getKey();
      bands.put(
          band,
          new BandLimits(
              getOr(
                  Setting.QUEUE_BAND_MAX_CONCURRENT, name, band, global.getValue().maxConcurrent()),
              getOr(Setting.QUEUE_BAND_MAX_QUEUED, name, band, global.getValue().maxQueued())));
    }
    // With no settings at all, nothing may wait that would not wait without Sluice.
    boolean builtInLimit = name.equals(Settings.PG_DEFAULT) && !given.isEmpty();
    long active = builtInLimit ? Settings.PG_DEFAULT_ACTIVE_STATEMENTS : Settings.NONE;
    return new QueueSettings(
        name,
        getOr(Setting.QUEUE_MODE, name, null, mode),
        getOr(Setting.QUEUE_ACTIVE_STATEMENTS, name, null, active),
        get(Setting.QUEUE_MAX_COST, name),
        get(Setting.QUEUE_MIN_COST, name),
        get(Setting.QUEUE_COST_OVERCOMMIT, name),
        get(Setting.QUEUE_MEMORY_LIMIT, name),
        get(Setting.QUEUE_PRIORITY, name),
        get(Setting.QUEUE_MAX_QUEUED, name),
        get(Setting.QUEUE_TIMEOUT, name),
        get(Setting.QUEUE_STATEMENT_TIMEOUT, name),
        intOrUnset(Setting.QUEUE_QUERY_PRIORITY, name),
        get(Setting.QUEUE_MAX_QUERY_PRIORITY, name),
        get(Setting.QUEUE_TENANT_ACTIVE_STATEMENTS, name),
        get(Setting.QUEUE_TENANT_MAX_QUEUED, name),
        get(Setting.QUEUE_MAX_CONNECTIONS, name),
        get(Setting.QUEUE_TENANT_MAX_CONNECTIONS, name),
        get(Setting.QUEUE_TRANSACTION_TIMEOUT, name),
        get(Setting.QUEUE_IDLE_IN_TRANSACTION_TIMEOUT, name),
        Collections.unmodifiableMap(bands));
  }

  private void check(QueueSettings queue) {
    String name = queue.name();
    if (!name.equals(Settings.PG_DEFAULT)
        && Setting.THRESHOLDS.stream().noneMatch(threshold -> hasAny(name, threshold))) {
      given.problem(
          Setting.QUEUE_MODE,
          name,
          "the queue '"
              + Text.printable(name)
              + "' needs active_statements or max_cost, or a limit on connections or transactions");
    } else if (queue.memoryLimit() != Settings.NONE
        && queue.activeStatements() == Settings.NONE
        && Double.isInfinite(queue.maxCost())
        && !given.isBad(Setting.QUEUE_ACTIVE_STATEMENTS.key(name))) {
      given.conflict(
          Setting.QUEUE_MEMORY_LIMIT.key(name),
          Setting.QUEUE_MAX_COST.key(name),
          "memory is shared out by active_statements or max_cost, so one of them must be a limit");
    }
    if (queue.minCost() > queue.maxCost()) {
      conflict(Setting.QUEUE_MIN_COST, "must not exceed", Setting.QUEUE_MAX_COST, name);
    }
  }

  private Map<Band, BandLimits> globalBands() {
    boolean on = get(Setting.BANDS);
    Map<Band, BandLimits> bands = new EnumMap<>(Band.class);
    for (Band band : Band.values()) {
      BandLimits standard = band == Band.HIGH ? STANDARD_HIGH_BAND : STANDARD_BAND;
      bands.put(
          band,
          new BandLimits(
              getOr(
                  Setting.BAND_MAX_CONCURRENT,
                  "",
                  band,
                  on ? standard.maxConcurrent() : Settings.NONE),
              getOr(Setting.BAND_MAX_QUEUED, "", band, on ? standard.maxQueued() : Settings.NONE)));
    }
    return bands;
  }

  private Map<String, String> roles() {
    Map<String, String> roles = new LinkedHashMap<>();
    for (String user : given.names(Setting.ROLE_QUEUE)) {
      String queue = find(Setting.ROLE_QUEUE, user);
      if (queue != null) {
        roles.put(user, queue);
      }
    }
    return Collections.unmodifiableMap(roles);
  }

  private List<Rule> rules() {
    List<Rule> rules = new ArrayList<>();
    for (String name : given.names(Setting.RULE_QUEUE)) {
      if (!hasAny(
          name,
          Setting.RULE_USER,
          Setting.RULE_APPLICATION,
          Setting.RULE_KIND,
          Setting.RULE_TABLE,
          Setting.RULE_SQL_LIKE,
          Setting.RULE_DIGEST,
          Setting.RULE_TAG)) {
        given.problem(
            Setting.RULE_QUEUE,
            name,
            "the rule needs a condition: user, application, kind, table, sql_like, digest or tag");
      }
      if (!hasAny(name, Setting.RULE_QUEUE, Setting.RULE_QUERY_PRIORITY, Setting.RULE_REJECT)) {
        given.problem(
            Setting.RULE_QUEUE, name, "the rule needs an action: queue, query_priority or reject");
      }
      String pattern = find(Setting.RULE_SQL_LIKE, name);
      String neverMatches = Rule.whyNoShapeMatches(pattern);
      if (neverMatches != null) {
        warnings.add(given.about(Setting.RULE_SQL_LIKE.key(name), neverMatches));
      }
      rules.add(
          new Rule(
              name,
              find(Setting.RULE_USER, name),
              find(Setting.RULE_APPLICATION, name),
              find(Setting.RULE_KIND, name),
              find(Setting.RULE_TABLE, name),
              pattern,
              find(Setting.RULE_DIGEST, name),
              find(Setting.RULE_TAG, name),
              find(Setting.RULE_QUEUE, name),
              intOrUnset(Setting.RULE_QUERY_PRIORITY, name),
              find(Setting.RULE_REJECT, name)));
    }
    return List.copyOf(rules);
  }

  private @Nullable Workers workers() {
    long concurrency = get(Setting.CPU_QUOTA_CONCURRENCY);
    long perCpu = get(Setting.WORKERS_PER_CPU_QUOTA);
    long percentage = get(Setting.LARGE_QUERY_WORKER_PERCENTAGE);
    if (perCpu <= concurrency) {
      conflict(Setting.WORKERS_PER_CPU_QUOTA, "must exceed", Setting.CPU_QUOTA_CONCURRENCY, "");
    }
    Long cpus = find(Setting.DATABASE_CPUS, "");
    if (cpus != null && !bindsWorkers()) {
      return new Workers(cpus.intValue(), Settings.NONE, Settings.NONE, Settings.NONE);
    } else if (cpus != null) {
      long active = cpus * concurrency;
      return new Workers(
          cpus.intValue(), active, Math.max(1, active * percentage / 100), cpus * perCpu);
    }
    for (Setting<?> idle : WORKER_KEYS) {
      if (hasAny("", idle)) {
        warnings.add(given.about(idle.pattern(), "limits nothing until database.cpus is set"));
      }
    }
    return null;
  }

  /** Under autopilot, {@code database.cpus} alone does not ask for the worker limits. */
  private boolean bindsWorkers() {
    return !get(Setting.AUTOPILOT)
        || hasAny("", Setting.DATABASE_SCOPE)
        || WORKER_KEYS.stream().anyMatch(key -> hasAny("", key));
  }

  private @Nullable ClusterSettings cluster(Set<String> queues) {
    String name = getOr(Setting.CLUSTER_NAME, "", null, "sluice");
    Set<String> shared = new HashSet<>();
    for (String queue : queues) {
      if (isShared(Setting.QUEUE_SCOPE, queue)) {
        shared.add(queue);
      }
    }
    boolean database = isShared(Setting.DATABASE_SCOPE, "");
    RedisUri redis = find(Setting.CLUSTER_REDIS, "");
    return redis != null ? new ClusterSettings(redis, name, Set.copyOf(shared), database) : null;
  }

  private boolean isShared(Setting<String> scope, String name) {
    boolean shared = get(scope, name).equals("cluster");
    if (shared && !hasAny("", Setting.CLUSTER_REDIS)) {
      given.problem(scope.key(name), "cluster needs cluster.redis");
    }
    return shared;
  }

  private long parallelServersTarget(@Nullable Workers workers) {
    long perCpu = get(Setting.PX_WORKERS_PER_CPU_QUOTA);
    long derived = workers == null || !bindsWorkers() ? Settings.NONE : workers.cpus() * perCpu;
    return getOr(Setting.PARALLEL_SERVERS_TARGET, "", null, derived);
  }

  private int parallelism() {
    int degree = intOrUnset(Setting.PARALLEL_PIPELINE_TASK_NUM, "");
    if (Settings.needsCpus(degree) && !hasAny("", Setting.DATABASE_CPUS)) {
      given.problem(Setting.PARALLEL_PIPELINE_TASK_NUM.pattern(), "0 and auto need database.cpus");
    }
    return degree;
  }

  private Set<String> superusers() {
    Set<String> names = new TreeSet<>(getOr(Setting.SUPERUSERS, "", null, Set.of()));
    for (String user : given.names(Setting.ROLE_SUPERUSER)) {
      Boolean granted = find(Setting.ROLE_SUPERUSER, user);
      if (Boolean.TRUE.equals(granted)) {
        names.add(user);
      } else if (granted != null && names.remove(user)) {
        warnings.add(
            given.about(Setting.ROLE_SUPERUSER.key(user), "takes a name out of superusers"));
      }
    }
    shown.put(Setting.SUPERUSERS.pattern(), Type.NAMES.text(names));
    return Collections.unmodifiableSet(names);
  }

  private void conflict(Setting<?> first, String relation, Setting<?> second, String name) {
    given.conflict(
        first.key(name),
        second.key(name),
        describe(first, name) + " " + relation + " " + describe(second, name));
  }

  private String describe(Setting<?> setting, String name) {
    String pattern = setting.pattern();
    return pattern.substring(pattern.lastIndexOf('.') + 1)
        + " ("
        + shown.get(setting.key(name))
        + ")";
  }

  private boolean hasAny(String name, Setting<?>... settings) {
    for (Setting<?> setting : settings) {
      if (given.has(setting.key(name))) {
        return true;
      }
    }
    return false;
  }

  private int intOrUnset(Setting<Integer> setting, String name) {
    return Objects.requireNonNullElse(find(setting, name), Values.UNSET);
  }

  private <T> T get(Setting<T> setting) {
    return get(setting, "");
  }

  /** The value of a key whose default is in the table. */
  private <T> T get(Setting<T> setting, String name) {
    return getOr(
        setting, name, null, setting.type().parse(Objects.requireNonNull(setting.defaultText())));
  }

  /** The value of a key whose default is derived or inherited. */
  private <T> T getOr(Setting<T> setting, String name, @Nullable Band band, T otherwise) {
    String key = setting.key(name, band);
    T value = Objects.requireNonNullElse(given.value(key, setting.type()), otherwise);
    shown.put(key, setting.type().text(value));
    return value;
  }

  /** The value of a key that may stay unset. */
  private <T> @Nullable T find(Setting<T> setting, String name) {
    String key = setting.key(name);
    T value = given.value(key, setting.type());
    shown.put(key, value == null ? "" : setting.type().text(value));
    return value;
  }
}
