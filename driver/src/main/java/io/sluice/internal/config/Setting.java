package io.sluice.internal.config;

import org.jspecify.annotations.Nullable;

/**
 * The table of settings, from which parsing, validation, {@code SHOW} and the reference page all
 * follow. A new key is a row here, and a record field that {@link Resolver} fills.
 *
 * <p>In a pattern, {@code Q}, {@code R} and {@code USER} stand for a name and {@code B} for a band.
 */
public enum Setting {
  MODE("mode", Type.MODE, "enforce", "Whether limits bind, are only counted, or are ignored"),
  DEFAULT_QUEUE("default_queue", Type.QUEUE, "pg_default", "The queue when nothing else names one"),
  RESOURCE_SELECT_ONLY("resource_select_only", Type.SWITCH, "off", "Manage only queries"),
  STATEMENT_MEM(
      "statement_mem",
      Type.MEMORY,
      "125MB",
      "The least memory that a statement is charged in a queue limited only by cost"),
  MAX_STATEMENT_MEM(
      "max_statement_mem",
      Type.MEMORY_LIMIT,
      "2000MB",
      "The most memory that a hint or SET may ask for"),
  DEADLOCK_TIMEOUT(
      "deadlock_timeout",
      Type.DURATION,
      "1s",
      "How long a waiter that may hold locks waits before Sluice checks on it"),
  SUPERUSERS("superusers", Type.NAMES, null, "The database users who may change settings by SQL"),
  ADMIN_SQL(
      "admin_sql", Type.SWITCH, "on", "Answer Sluice's own SQL; off sends it to the database"),
  POOL_SIZE("pool_size", Type.LIMIT, null, "The pool's connections; unset, the pool is asked"),
  POOL_RELEASE(
      "pool_release",
      Type.RELEASE,
      "transaction",
      "Whether a statement that waits gives its connection back to the pool"),
  DIALECT("dialect", Type.DIALECT, null, "The kind of database; unset, the driver is asked"),

  QUEUE_ACTIVE_STATEMENTS(
      "queue.Q.active_statements",
      Type.LIMIT,
      "-1",
      "Statements that may run at once; 500 in pg_default, once any key is set"),
  QUEUE_MAX_COST(
      "queue.Q.max_cost", Type.COST_LIMIT, "-1", "The total estimated cost that may run at once"),
  QUEUE_MIN_COST(
      "queue.Q.min_cost",
      Type.COST,
      "0",
      "A statement that costs less skips the queue's own limits"),
  QUEUE_COST_OVERCOMMIT(
      "queue.Q.cost_overcommit",
      Type.SWITCH,
      "off",
      "Run a statement over max_cost when the queue is idle, instead of rejecting it"),
  QUEUE_MEMORY_LIMIT(
      "queue.Q.memory_limit",
      Type.MEMORY_LIMIT,
      "-1",
      "The total memory that running statements may be charged"),
  QUEUE_PRIORITY(
      "queue.Q.priority",
      Type.SHARE,
      "medium",
      "The queue's share of the workers' and the pool's time"),
  QUEUE_MAX_QUEUED(
      "queue.Q.max_queued", Type.WAITERS, "-1", "Statements that may wait; 0 fails fast"),
  QUEUE_TIMEOUT("queue.Q.queue_timeout", Type.TIME_LIMIT, "5m", "The longest wait"),
  QUEUE_STATEMENT_TIMEOUT(
      "queue.Q.statement_timeout",
      Type.TIME_LIMIT,
      "-1",
      "The longest run, after which the statement is cancelled"),
  QUEUE_QUERY_PRIORITY(
      "queue.Q.query_priority",
      Type.PRIORITY,
      null,
      "The priority of a statement that has none; unset, it goes by kind"),
  QUEUE_MAX_QUERY_PRIORITY(
      "queue.Q.max_query_priority", Type.PRIORITY, "39", "The ceiling on priorities"),
  QUEUE_TENANT_ACTIVE_STATEMENTS(
      "queue.Q.tenant_active_statements",
      Type.LIMIT,
      "-1",
      "Statements that one Workload tenant may run at once"),
  QUEUE_MODE("queue.Q.mode", Type.MODE, null, "Overrides mode for this queue"),

  BANDS(
      "bands",
      Type.SWITCH,
      "off",
      "Give unset band limits the values 20 and 200, or 40 and 400 for high"),
  BAND_MAX_CONCURRENT(
      "band.B.max_concurrent",
      Type.LIMIT,
      "-1",
      "Statements of the band that may run at once in each queue"),
  BAND_MAX_QUEUED(
      "band.B.max_queued",
      Type.WAITERS,
      "-1",
      "Statements of the band that may wait in each queue"),
  QUEUE_BAND_MAX_CONCURRENT(
      "queue.Q.band.B.max_concurrent",
      Type.LIMIT,
      null,
      "Overrides band.B.max_concurrent for this queue"),
  QUEUE_BAND_MAX_QUEUED(
      "queue.Q.band.B.max_queued",
      Type.WAITERS,
      null,
      "Overrides band.B.max_queued for this queue"),

  ROLE_QUEUE(
      "role.USER.queue", Type.QUEUE, null, "The queue of the user that the database authenticated"),
  ROLE_SUPERUSER(
      "role.USER.superuser", Type.SWITCH, null, "Adds the user to superusers, or takes them out"),
  RULE_USER("rule.R.user", Type.NAME, null, "Condition: the database user"),
  RULE_APPLICATION(
      "rule.R.application", Type.TEXT, null, "Condition: the client info ApplicationName"),
  RULE_KIND("rule.R.kind", Type.KIND, null, "Condition: what the statement does"),
  RULE_TABLE("rule.R.table", Type.NAME, null, "Condition: a table that the statement uses"),
  RULE_SQL_LIKE(
      "rule.R.sql_like", Type.TEXT, null, "Condition: a LIKE pattern over the statement's shape"),
  RULE_TAG("rule.R.tag", Type.TEXT, null, "Condition: the Workload tag"),
  RULE_QUEUE("rule.R.queue", Type.QUEUE, null, "Action: use this queue"),
  RULE_QUERY_PRIORITY("rule.R.query_priority", Type.PRIORITY, null, "Action: use this priority"),
  RULE_REJECT("rule.R.reject", Type.TEXT, null, "Action: refuse the statement with this message"),

  DATABASE_CPUS(
      "database.cpus", Type.COUNT, null, "The database's CPUs; turns on the worker limits"),
  AUTOPILOT(
      "autopilot",
      Type.SWITCH,
      "off",
      "Learn how long statements run, and keep slower ones out of the way of quicker ones"),
  CPU_QUOTA_CONCURRENCY("cpu_quota_concurrency", Type.COUNT, "4", "Active workers for each CPU"),
  WORKERS_PER_CPU_QUOTA(
      "workers_per_cpu_quota",
      Type.COUNT,
      "10",
      "All workers for each CPU; must exceed cpu_quota_concurrency"),
  PX_WORKERS_PER_CPU_QUOTA(
      "px_workers_per_cpu_quota", Type.COUNT, "10", "Parallel workers for each CPU"),
  PARALLEL_SERVERS_TARGET(
      "parallel_servers_target",
      Type.LIMIT,
      "-1",
      "Parallel workers in use at once; with database.cpus, the default is that times px_workers_per_cpu_quota"),
  LARGE_QUERY_THRESHOLD(
      "large_query_threshold", Type.TIME_LIMIT, "5s", "A statement that runs longer is large"),
  LARGE_QUERY_WORKER_PERCENTAGE(
      "large_query_worker_percentage",
      Type.PERCENTAGE,
      "30",
      "The part of the active workers that large statements get, at least one worker"),
  PARALLEL_PIPELINE_TASK_NUM(
      "parallel_pipeline_task_num",
      Type.PARALLELISM,
      null,
      "The degree of parallelism to ask of the database; 0 is half of database.cpus"),

  CLUSTER_REDIS(
      "cluster.redis", Type.REDIS, null, "The Redis or Valkey through which JVMs share limits"),
  CLUSTER_NAME("cluster.name", Type.WORD, null, "JVMs of one name share; unset, it is sluice"),
  QUEUE_SCOPE("queue.Q.scope", Type.SCOPE, "local", "Where the queue's limits count"),
  DATABASE_SCOPE(
      "database.scope", Type.SCOPE, "local", "Where the workers and the parallel target count");

  private final String pattern;
  private final Type type;
  private final @Nullable String defaultText;
  private final String meaning;

  Setting(String pattern, Type type, @Nullable String defaultText, String meaning) {
    this.pattern = pattern;
    this.type = type;
    this.defaultText = defaultText;
    this.meaning = meaning;
  }

  /** The key, with capitals for the parts that vary. */
  public String pattern() {
    return pattern;
  }

  /** The values that the key takes. */
  public Type type() {
    return type;
  }

  /** The default as a file would spell it, or null if the key is unset or inherits by default. */
  public @Nullable String defaultText() {
    return defaultText;
  }

  /** A line for the reference page. */
  public String meaning() {
    return meaning;
  }

  /** The key for a queue, role or rule of this name; the name is ignored if the key has none. */
  public String key(String name) {
    return key(name, null);
  }

  /** As {@link #key(String)}, for a key that may have a band. */
  public String key(String name, @Nullable Band band) {
    String key =
        band == null ? pattern : pattern.replace(".B.", "." + Text.normal(band.name()) + ".");
    String group = group();
    return group.isEmpty()
        ? key
        : group + Text.lower(name) + key.substring(key.indexOf('.', group.length()));
  }

  /** What stands before the name, such as {@code queue.}; empty if the key has no name. */
  String group() {
    boolean named =
        pattern.contains(".Q.") || pattern.contains(".R.") || pattern.contains(".USER.");
    return named ? pattern.substring(0, pattern.indexOf('.') + 1) : "";
  }
}
