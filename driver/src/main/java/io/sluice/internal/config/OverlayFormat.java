package io.sluice.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An overlay as text, for its file and for Redis.
 *
 * <p>Sluice 0.1 may share both, and refuses an overlay with a key that it does not know. It could
 * also misread a part: without its {@code tenant}, a rule that rejects one tenant rejects all. So
 * such changes are stored apart, as an overlay of their own in the message of a rule that matches
 * nobody. That way one write is still atomic, and 0.1 keeps them when it makes a change itself.
 */
final class OverlayFormat {
  private static final String FORMAT = "overlay_format";
  private static final String VERSION = "1";
  private static final String REMOVED = "removed.";
  private static final String DROPPED = "dropped.";
  private static final String HEADING =
      "# Changes made through Sluice. They override the settings file until they are deleted.\n";

  private static final String CARRIER = "sluice_0.2";
  private static final String CARRIERS_USER = Setting.RULE_USER.key(CARRIER);
  private static final String CARRIERS_TEXT = Setting.RULE_REJECT.key(CARRIER);

  /** The keys that 0.1 knows. No later key may be added. */
  private static final Set<String> FIRST_KEYS =
      Set.of(
          """
      mode default_queue resource_select_only statement_mem max_statement_mem deadlock_timeout
      superusers admin_sql pool_size pool_release dialect queue.Q.active_statements queue.Q.max_cost
      queue.Q.min_cost queue.Q.cost_overcommit queue.Q.memory_limit queue.Q.priority
      queue.Q.max_queued queue.Q.queue_timeout queue.Q.statement_timeout queue.Q.query_priority
      queue.Q.max_query_priority queue.Q.tenant_active_statements queue.Q.mode bands
      band.B.max_concurrent band.B.max_queued queue.Q.band.B.max_concurrent
      queue.Q.band.B.max_queued role.USER.queue role.USER.superuser rule.R.user rule.R.application
      rule.R.kind rule.R.table rule.R.sql_like rule.R.tag rule.R.queue rule.R.query_priority
      rule.R.reject database.cpus autopilot cpu_quota_concurrency workers_per_cpu_quota
      px_workers_per_cpu_quota parallel_servers_target large_query_threshold
      large_query_worker_percentage parallel_pipeline_task_num cluster.redis cluster.name
      queue.Q.scope database.scope"""
              .split("\\s"));

  private static final Map<Setting<?>, Set<String>> FIRST_VALUES =
      Map.of(
          Setting.POOL_RELEASE, Set.of("close", "transaction"),
          Setting.DIALECT, Set.of("postgresql", "mysql", "mariadb", "h2", "generic"));

  /** The values in force, of the file and the overlay together. */
  private final Map<String, String> values;

  private final Set<String> laterRules = new HashSet<>(Set.of(CARRIER));

  private OverlayFormat(Map<String, String> values) {
    this.values = values;
    values.forEach(
        (text, value) -> {
          Key key = Key.parse(text);
          if (key != null && key.rule() != null && isLater(key, value)) {
            laterRules.add(key.name());
          }
        });
  }

  static Overlay read(FileSnapshot content) throws ConfigException {
    if (content.isMissing() || content.isEmpty()) {
      return Overlay.EMPTY;
    }
    Map<String, @Nullable String> edits = new TreeMap<>();
    Set<String> dropped = new HashSet<>();
    collect(content, edits, dropped);
    if (!VERSION.equals(edits.remove(FORMAT))) {
      throw new ConfigException(
          content.file(),
          FORMAT + ": expected " + VERSION + "; this version of Sluice did not write the file");
    }
    edits.remove(CARRIERS_USER);
    String carried = edits.remove(CARRIERS_TEXT);
    Map<String, @Nullable String> all = new TreeMap<>();
    if (carried != null) {
      collect(FileSnapshot.of(content.file(), carried), all, dropped);
    }
    all.putAll(edits); // A key that is in both was set by 0.1, and so later.
    return new Overlay(all, dropped);
  }

  private static void collect(
      FileSnapshot content, Map<String, @Nullable String> edits, Set<String> dropped)
      throws ConfigException {
    for (Map.Entry<String, String> entry : content.entries()) {
      String key = Text.lower(entry.getKey());
      if (key.startsWith(DROPPED)) {
        dropped.add(key.substring(DROPPED.length()));
      } else if (key.startsWith(REMOVED)) {
        edits.put(key.substring(REMOVED.length()), null);
      } else {
        edits.put(key, entry.getValue());
      }
    }
  }

  /** The text is ASCII. The overlay must be valid with the file. */
  static String write(Overlay overlay, SettingsFile file) {
    OverlayFormat format = new OverlayFormat(overlay.valuesOver(file));
    Properties first = new Properties();
    Properties later = new Properties();
    Set<String> stillNamed = new HashSet<>();
    overlay
        .edits()
        .forEach(
            (text, value) -> {
              Key key = Key.parse(text);
              boolean apart =
                  key != null
                      && (format.laterRules.contains(key.rule()) || format.isLater(key, value));
              (apart ? later : first)
                  .setProperty(value == null ? REMOVED + text : text, value == null ? "" : value);
              if (apart && requireNonNull(key).setting().type() == Type.QUEUE) {
                stillNamed.add(Text.lower(file.values().getOrDefault(text, "")));
              }
            });
    // A queue stays for 0.1 while its file names that queue in a key whose change it cannot see.
    overlay
        .dropped()
        .forEach(
            queue -> (stillNamed.contains(queue) ? later : first).setProperty(DROPPED + queue, ""));
    first.setProperty(FORMAT, VERSION);
    if (!later.isEmpty()) {
      first.setProperty(CARRIERS_USER, "(nobody)");
      first.setProperty(CARRIERS_TEXT, lines(later));
    }
    return HEADING + lines(first);
  }

  /** Whether 0.1 would refuse the key with this value. */
  private boolean isLater(Key key, @Nullable String value) {
    Setting<?> setting = key.setting();
    if (!FIRST_KEYS.contains(setting.pattern()) || isLaterQueue(key.queue())) {
      return true;
    } else if (value == null) {
      return false;
    } else if (setting.type() == Type.QUEUE) {
      return isLaterQueue(Text.lower(value));
    } else if (setting == Setting.AUTOPILOT) {
      return !values.containsKey(Setting.DATABASE_CPUS.pattern());
    }
    Set<String> known = FIRST_VALUES.get(setting);
    return known != null && !known.contains(Text.normal(value));
  }

  /** Whether the queue stands on a threshold that 0.1 does not have. */
  private boolean isLaterQueue(@Nullable String queue) {
    return queue != null
        && !queue.equals(Settings.PG_DEFAULT)
        && !values.containsKey(Setting.QUEUE_ACTIVE_STATEMENTS.key(queue))
        && !values.containsKey(Setting.QUEUE_MAX_COST.key(queue));
  }

  /** {@link Properties} escapes whatever a name or a value holds. */
  private static String lines(Properties properties) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      properties.store(out, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toString(UTF_8)
        .lines()
        .filter(line -> !line.startsWith("#"))
        .sorted()
        .collect(joining("\n", "", "\n"));
  }
}
