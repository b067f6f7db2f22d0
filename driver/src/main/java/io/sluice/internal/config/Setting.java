package io.sluice.internal.config;

import io.sluice.internal.sql.Kind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The table of settings, from which parsing, validation, {@code SHOW} and the reference page all
 * follow. A new key is a row here, and a record field that a resolver fills.
 *
 * <p>In a pattern, {@code Q}, {@code R} and {@code USER} stand for a name and {@code B} for a band.
 */
public final class Setting<T> {
  private static final List<Setting<?>> ROWS = new ArrayList<>();

  public static final Setting<Mode> MODE =
      row("mode", Type.MODE, "enforce", "Whether limits bind, are only counted, or are ignored");
  public static final Setting<String> DEFAULT_QUEUE =
      row("default_queue", Type.QUEUE, "pg_default", "The queue when nothing else names one");
  public static final Setting<Boolean> RESOURCE_SELECT_ONLY =
      row("resource_select_only", Type.SWITCH, "off", "Manage only queries");
  public static final Setting<Long> STATEMENT_MEM =
      row(
          "statement_mem",
          Type.MEMORY,
          "125MB",
          "The least memory that a statement is charged in a queue limited only by cost");
  public static final Setting<Long> MAX_STATEMENT_MEM =
      row(
          "max_statement_mem",
          Type.MEMORY_LIMIT,
          "2000MB",
          "The most memory that a hint or SET may ask for");
  public static final Setting<Long> DEADLOCK_TIMEOUT =
      row(
          "deadlock_timeout",
          Type.DURATION,
          "1s",
          "How long a waiter that may hold locks waits before Sluice checks on it");
  public static final Setting<Set<String>> SUPERUSERS =
      row("superusers", Type.NAMES, null, "The database users who may change settings by SQL");
  public static final Setting<Boolean> ADMIN_SQL =
      row("admin_sql", Type.SWITCH, "on", "Answer Sluice's own SQL; off sends it to the database");
  public static final Setting<Long> POOL_SIZE =
      row("pool_size", Type.LIMIT, null, "The pool's connections; unset, the pool is asked");

  public static final Setting<Long> POOL_RESERVE =
      row(
          "pool_reserve",
          Type.NUMBER,
          null,
          "Connections that slow queues leave to the rest; unset, a fifth of the pool");
  public static final Setting<Long> POOL_MAX_QUEUED =
      row(
          "pool_max_queued",
          Type.WAITERS,
          "-1",
          "Callers that may wait for the pool; 0 fails fast");

  public static final Setting<PoolRelease> POOL_RELEASE =
      row(
          "pool_release",
          Type.RELEASE,
          "transaction",
          "Whether a statement that waits gives its connection back to the pool");
  public static final Setting<DialectName> DIALECT =
      row("dialect", Type.DIALECT, null, "The kind of database; unset, the driver is asked");

  public static final Setting<Long> QUEUE_ACTIVE_STATEMENTS =
      row(
          "queue.Q.active_statements",
          Type.LIMIT,
          "-1",
          "Statements that may run at once; 500 in pg_default, once any key is set");
  public static final Setting<Double> QUEUE_MAX_COST =
      row(
          "queue.Q.max_cost",
          Type.COST_LIMIT,
          "-1",
          "The total estimated cost that may run at once");
  public static final Setting<Double> QUEUE_MIN_COST =
      row(
          "queue.Q.min_cost",
          Type.COST,
          "0",
          "A statement that costs less skips the queue's own limits");
  public static final Setting<Boolean> QUEUE_COST_OVERCOMMIT =
      row(
          "queue.Q.cost_overcommit",
          Type.SWITCH,
          "off",
          "Run a statement over max_cost when the queue is idle, instead of rejecting it");
  public static final Setting<Long> QUEUE_MEMORY_LIMIT =
      row(
          "queue.Q.memory_limit",
          Type.MEMORY_LIMIT,
          "-1",
          "The total memory that running statements may be charged");
  public static final Setting<QueueWeight> QUEUE_PRIORITY =
      row(
          "queue.Q.priority",
          Type.WEIGHT,
          "medium",
          "The queue's share of the workers' and the pool's time");
  public static final Setting<Long> QUEUE_MAX_QUEUED =
      row(
          "queue.Q.max_queued",
          Type.WAITERS,
          "-1",
          "Statements that may wait, and as many checkouts; 0 fails fast");
  public static final Setting<Long> QUEUE_TIMEOUT =
      row("queue.Q.queue_timeout", Type.TIME_LIMIT, "5m", "The longest wait");
  public static final Setting<Long> QUEUE_STATEMENT_TIMEOUT =
      row(
          "queue.Q.statement_timeout",
          Type.TIME_LIMIT,
          "-1",
          "The longest run, after which the statement is cancelled");
  public static final Setting<Integer> QUEUE_QUERY_PRIORITY =
      row(
          "queue.Q.query_priority",
          Type.PRIORITY,
          null,
          "The priority of a statement that has none; unset, it goes by kind");
  public static final Setting<Integer> QUEUE_MAX_QUERY_PRIORITY =
      row("queue.Q.max_query_priority", Type.PRIORITY, "39", "The ceiling on priorities");
  public static final Setting<Long> QUEUE_TENANT_ACTIVE_STATEMENTS =
      row(
          "queue.Q.tenant_active_statements",
          Type.LIMIT,
          "-1",
          "Statements that one Workload tenant may run at once");

  public static final Setting<Long> QUEUE_TENANT_MAX_QUEUED =
      row("queue.Q.tenant_max_queued", Type.WAITERS, "-1", "Waiters that one tenant may have");
  public static final Setting<Long> QUEUE_MAX_CONNECTIONS =
      row(
          "queue.Q.max_connections",
          Type.LIMIT,
          "-1",
          "Pooled connections that the queue may hold, from checkout to close");
  public static final Setting<Long> QUEUE_TENANT_MAX_CONNECTIONS =
      row(
          "queue.Q.tenant_max_connections",
          Type.LIMIT,
          "-1",
          "Pooled connections that one tenant may hold");
  public static final Setting<Long> QUEUE_TRANSACTION_TIMEOUT =
      row(
          "queue.Q.transaction_timeout",
          Type.TIME_LIMIT,
          "-1",
          "The longest transaction, after which its connection is ended");
  public static final Setting<Long> QUEUE_IDLE_IN_TRANSACTION_TIMEOUT =
      row(
          "queue.Q.idle_in_transaction_timeout",
          Type.TIME_LIMIT,
          "-1",
          "The longest pause in a transaction, after which its connection is ended");

  public static final Setting<TimeBudget> QUEUE_TIME_BUDGET =
      row(
          "queue.Q.time_budget",
          Type.BUDGET,
          "-1",
          "The database time that the queue may use in this JVM");
  public static final Setting<TimeBudget> QUEUE_TENANT_TIME_BUDGET =
      row(
          "queue.Q.tenant_time_budget",
          Type.BUDGET,
          "-1",
          "The database time that one tenant may use in this JVM");
  public static final Setting<String> QUEUE_PARENT =
      row(
          "queue.Q.parent",
          Type.QUEUE,
          null,
          "A queue against whose limits this one's work also counts");
  public static final Setting<String> QUEUE_PAUSE_WHEN =
      row(
          "queue.Q.pause_when",
          Type.TEXT,
          null,
          "A query; while it gives true or above 0, nothing starts");
  public static final Setting<Long> QUEUE_QUARANTINE_AFTER =
      row(
          "queue.Q.quarantine_after",
          Type.LIMIT,
          "-1",
          "The statement_timeouts within a minute that quarantine a digest for a tenant");
  public static final Setting<Long> QUEUE_QUARANTINE_FOR =
      row("queue.Q.quarantine_for", Type.DURATION, "10m", "How long a quarantine lasts at most");
  public static final Setting<String> QUEUE_QUARANTINE_QUEUE =
      row(
          "queue.Q.quarantine_queue",
          Type.QUEUE,
          null,
          "Where quarantined statements go; unset, they are rejected");
  public static final Setting<Mode> QUEUE_MODE =
      row("queue.Q.mode", Type.MODE, null, "Overrides mode for this queue");

  public static final Setting<Boolean> BANDS =
      row(
          "bands",
          Type.SWITCH,
          "off",
          "Give unset band limits the values 20 and 200, or 40 and 400 for high");
  public static final Setting<Long> BAND_MAX_CONCURRENT =
      row(
          "band.B.max_concurrent",
          Type.LIMIT,
          "-1",
          "Statements of the band that may run at once in each queue");
  public static final Setting<Long> BAND_MAX_QUEUED =
      row(
          "band.B.max_queued",
          Type.WAITERS,
          "-1",
          "Statements of the band that may wait in each queue");
  public static final Setting<Long> QUEUE_BAND_MAX_CONCURRENT =
      row(
          "queue.Q.band.B.max_concurrent",
          Type.LIMIT,
          null,
          "Overrides band.B.max_concurrent for this queue");
  public static final Setting<Long> QUEUE_BAND_MAX_QUEUED =
      row(
          "queue.Q.band.B.max_queued",
          Type.WAITERS,
          null,
          "Overrides band.B.max_queued for this queue");

  public static final Setting<String> ROLE_QUEUE =
      row(
          "role.USER.queue",
          Type.QUEUE,
          null,
          "The queue of the user that the database authenticated");
  public static final Setting<Boolean> ROLE_SUPERUSER =
      row(
          "role.USER.superuser",
          Type.SWITCH,
          null,
          "Adds the user to superusers, or takes them out");
  public static final Setting<String> RULE_USER =
      row("rule.R.user", Type.NAME, null, "Condition: the database user");
  public static final Setting<String> RULE_APPLICATION =
      row("rule.R.application", Type.TEXT, null, "Condition: the client info ApplicationName");
  public static final Setting<Kind> RULE_KIND =
      row("rule.R.kind", Type.KIND, null, "Condition: what the statement does");
  public static final Setting<String> RULE_TABLE =
      row("rule.R.table", Type.NAME, null, "Condition: a table that the statement uses");
  public static final Setting<String> RULE_SQL_LIKE =
      row(
          "rule.R.sql_like",
          Type.TEXT,
          null,
          "Condition: a LIKE pattern over the statement's shape");
  public static final Setting<String> RULE_DIGEST =
      row("rule.R.digest", Type.DIGEST, null, "Condition: the digest of the statement's shape");
  public static final Setting<String> RULE_TAG =
      row(
          "rule.R.tag",
          Type.TEXT,
          null,
          "Condition: the Workload tag, in which % is any run of characters");
  public static final Setting<String> RULE_TENANT =
      row(
          "rule.R.tenant",
          Type.TEXT,
          null,
          "Condition: the Workload tenant, in the same letter case");
  public static final Setting<String> RULE_QUEUE =
      row("rule.R.queue", Type.QUEUE, null, "Action: use this queue");
  public static final Setting<Integer> RULE_QUERY_PRIORITY =
      row("rule.R.query_priority", Type.PRIORITY, null, "Action: use this priority");
  public static final Setting<String> RULE_REJECT =
      row("rule.R.reject", Type.TEXT, null, "Action: refuse the statement with this message");
  public static final Setting<Boolean> RULE_OVERRIDE =
      row(
          "rule.R.override",
          Type.SWITCH,
          "off",
          "Its queue and priority outrank the Workload, the role and the connection");
  public static final Setting<Instant> RULE_UNTIL =
      row("rule.R.until", Type.INSTANT, null, "When the rule lapses");

  public static final Setting<Long> DATABASE_CPUS =
      row("database.cpus", Type.COUNT, null, "The database's CPUs; turns on the worker limits");
  public static final Setting<Boolean> AUTOPILOT =
      row(
          "autopilot",
          Type.SWITCH,
          "off",
          "Learn how long statements run, and keep slower ones out of the way of quicker ones");
  public static final Setting<Boolean> AUTOPILOT_PROBE =
      row(
          "autopilot_probe",
          Type.SWITCH,
          "on",
          "Let autopilot time a trivial query of its own, when the application has too few");
  public static final Setting<Long> CPU_QUOTA_CONCURRENCY =
      row("cpu_quota_concurrency", Type.COUNT, "4", "Active workers for each CPU");
  public static final Setting<Long> WORKERS_PER_CPU_QUOTA =
      row(
          "workers_per_cpu_quota",
          Type.COUNT,
          "10",
          "All workers for each CPU; must exceed cpu_quota_concurrency");
  public static final Setting<Long> PX_WORKERS_PER_CPU_QUOTA =
      row("px_workers_per_cpu_quota", Type.COUNT, "10", "Parallel workers for each CPU");
  public static final Setting<Long> PARALLEL_SERVERS_TARGET =
      row(
          "parallel_servers_target",
          Type.LIMIT,
          "-1",
          "Parallel workers in use at once; with database.cpus, the default is that times px_workers_per_cpu_quota");
  public static final Setting<Long> LARGE_QUERY_THRESHOLD =
      row("large_query_threshold", Type.TIME_LIMIT, "5s", "A statement that runs longer is large");
  public static final Setting<Long> LARGE_QUERY_WORKER_PERCENTAGE =
      row(
          "large_query_worker_percentage",
          Type.PERCENTAGE,
          "30",
          "The part of the active workers that large statements get, at least one worker");
  public static final Setting<Integer> PARALLEL_PIPELINE_TASK_NUM =
      row(
          "parallel_pipeline_task_num",
          Type.PARALLELISM,
          null,
          "The degree of parallelism to ask of the database; 0 is half of database.cpus");

  public static final Setting<RedisUri> CLUSTER_REDIS =
      row("cluster.redis", Type.REDIS, null, "The Redis or Valkey through which JVMs share limits");
  public static final Setting<String> CLUSTER_NAME =
      row("cluster.name", Type.WORD, null, "JVMs of one name share; unset, it is sluice");
  public static final Setting<String> QUEUE_SCOPE =
      row("queue.Q.scope", Type.SCOPE, "local", "Where the queue's limits count");
  public static final Setting<String> DATABASE_SCOPE =
      row("database.scope", Type.SCOPE, "local", "Where the workers and the parallel target count");

  /** A queue other than {@code pg_default} needs one of these. */
  public static final List<Setting<?>> THRESHOLDS =
      List.of(
          QUEUE_ACTIVE_STATEMENTS,
          QUEUE_MAX_COST,
          QUEUE_MAX_CONNECTIONS,
          QUEUE_TENANT_MAX_CONNECTIONS,
          QUEUE_TRANSACTION_TIMEOUT,
          QUEUE_IDLE_IN_TRANSACTION_TIMEOUT,
          QUEUE_TIME_BUDGET,
          QUEUE_TENANT_TIME_BUDGET,
          QUEUE_PARENT,
          QUEUE_PAUSE_WHEN);

  /** A rule needs one of these. */
  static final List<Setting<?>> CONDITIONS =
      List.of(
          RULE_USER,
          RULE_APPLICATION,
          RULE_KIND,
          RULE_TABLE,
          RULE_SQL_LIKE,
          RULE_DIGEST,
          RULE_TAG,
          RULE_TENANT);

  /** And one of these. */
  static final List<Setting<?>> ACTIONS = List.of(RULE_QUEUE, RULE_QUERY_PRIORITY, RULE_REJECT);

  private final String pattern;
  private final Type<T> type;
  private final @Nullable String defaultText;
  private final String meaning;

  private Setting(String pattern, Type<T> type, @Nullable String defaultText, String meaning) {
    this.pattern = pattern;
    this.type = type;
    this.defaultText = defaultText;
    this.meaning = meaning;
  }

  private static <T> Setting<T> row(
      String pattern, Type<T> type, @Nullable String defaultText, String meaning) {
    Setting<T> setting = new Setting<>(pattern, type, defaultText, meaning);
    ROWS.add(setting);
    return setting;
  }

  /** In the order of the reference page. */
  public static List<Setting<?>> all() {
    return Collections.unmodifiableList(ROWS);
  }

  /** Every key that a rule of this name can have. */
  static List<String> keysOfRule(String name) {
    return ROWS.stream()
        .filter(row -> row.group().equals("rule."))
        .map(row -> row.key(name))
        .toList();
  }

  /** The key, with capitals for the parts that vary. */
  public String pattern() {
    return pattern;
  }

  /** The last word of the key. */
  String attribute() {
    return pattern.substring(pattern.lastIndexOf('.') + 1);
  }

  /** The values that the key takes. */
  public Type<T> type() {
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
