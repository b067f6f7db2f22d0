package io.sluice.internal.config;

import io.sluice.internal.sql.Values;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Everything that is configured, validated and immutable. Durations are nanoseconds and memory is
 * bytes. No limit is {@link #NONE}, and an int that nobody gave is {@link Values#UNSET}. The names
 * of queues, roles, rules and superusers are in lower case.
 *
 * @param queues by name, in name order; always has {@link #PG_DEFAULT}
 * @param roles the queue of each database user that has one
 * @param rules in name order
 * @param workers null without {@code database.cpus}
 * @param poolSize {@link #NONE} to ask the pool
 * @param poolReserve null for a fifth of the pool
 * @param dialect null to ask the driver
 * @param cluster null without {@code cluster.redis}
 * @param warnings what is valid but probably not meant, to be logged
 * @param all the effective value of every key as text, defaults and derived values included; empty
 *     for a key that is unset
 */
public record Settings(
    String defaultQueue,
    Map<String, QueueSettings> queues,
    Map<String, String> roles,
    List<Rule> rules,
    Mode mode,
    boolean resourceSelectOnly,
    long statementMem,
    long maxStatementMem,
    @Nullable Workers workers,
    boolean autopilot,
    boolean autopilotProbe,
    long parallelServersTarget,
    int parallelism,
    long largeQueryThreshold,
    long deadlockTimeout,
    long poolSize,
    @Nullable Long poolReserve,
    long poolMaxQueued,
    PoolRelease poolRelease,
    @Nullable DialectName dialect,
    Set<String> superusers,
    boolean adminSql,
    @Nullable ClusterSettings cluster,
    List<String> warnings,
    SortedMap<String, String> all) {

  /** No limit. */
  public static final long NONE = Long.MAX_VALUE;

  /** The queue that always exists. */
  public static final String PG_DEFAULT = "pg_default";

  static final long PG_DEFAULT_ACTIVE_STATEMENTS = 500;

  /** What SQL gives a role for it to have no queue, and so the name of none. */
  public static final String NO_QUEUE = "none";

  /** Whether a degree of parallelism is worked out from {@code database.cpus}. */
  public static boolean needsCpus(int parallelism) {
    return parallelism == 0 || parallelism == Values.AUTO;
  }

  /** Those that have not lapsed. */
  public List<Rule> rulesAt(Instant now) {
    return rules.stream().filter(rule -> !rule.hasLapsed(now)).toList();
  }

  /** Whether some database user has a queue or the superuser right. */
  public boolean namesRoles() {
    return !roles.isEmpty() || !superusers.isEmpty();
  }

  /** The connections of a pool of this size that slow work leaves to the rest. */
  public long reserveOf(long size) {
    return poolReserve == null ? size / 5 : poolReserve;
  }

  /** The connections of a pool of this size that slow queues may hold together. */
  public long connectionsForSlowQueues(long size) {
    long reserve = reserveOf(size);
    return size == NONE || reserve == 0 ? NONE : Math.max(1, size - reserve);
  }

  /** Whether a queue has declared itself slow, and so leaves the reserve of a pool of this size. */
  public boolean isSlow(QueueSettings queue, long size) {
    return queue.mostStatements() <= size / 2 && !queue.name().equals(defaultQueue);
  }

  public boolean hasSlowQueue(long size) {
    return queues.values().stream().anyMatch(queue -> isSlow(queue, size));
  }

  /** The text that {@link #all} has for a key in any letter case, if there is such a key. */
  public Optional<String> show(String key) {
    return Optional.ofNullable(all.get(Text.normal(key)));
  }
}
