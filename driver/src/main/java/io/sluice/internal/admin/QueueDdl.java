package io.sluice.internal.admin;

import io.sluice.internal.config.ChangeResult;
import io.sluice.internal.config.Key;
import io.sluice.internal.config.Overlay;
import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Rule;
import io.sluice.internal.config.Setting;
import io.sluice.internal.config.Settings;
import io.sluice.internal.monitor.Load;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** CREATE, ALTER and DROP RESOURCE QUEUE. */
final class QueueDdl {
  private final Words in;
  private final String name;
  private final Attributes attributes;
  private final Map<String, @Nullable String> edits;

  private QueueDdl(Words in) throws SQLException {
    this.in = in;
    this.name = in.name("a queue's name");
    this.attributes = Attributes.ofQueue(name);
    this.edits = attributes.edits();
  }

  static @Nullable Command parse(Words in) throws SQLException {
    if (in.take("CREATE", "RESOURCE", "QUEUE")) {
      return new QueueDdl(in).create();
    } else if (in.take("ALTER", "RESOURCE", "QUEUE")) {
      return new QueueDdl(in).alter();
    } else if (in.take("DROP", "RESOURCE", "QUEUE")) {
      boolean ifExists = in.take("IF", "EXISTS");
      return new QueueDdl(in).drop(ifExists);
    }
    return null;
  }

  static void requireQueue(String name, Settings settings) throws SQLException {
    if (!settings.queues().containsKey(name)) {
      throw Failure.UNDEFINED.because("resource queue \"" + name + "\" does not exist");
    }
  }

  private Command create() throws SQLException {
    readAttributes();
    in.expectEnd();
    return caller ->
        caller.change(
            "CREATE RESOURCE QUEUE",
            store -> {
              refuseReserved(name);
              if (store.current().queues().containsKey(name)) {
                throw Failure.EXISTS.because("resource queue \"" + name + "\" already exists");
              } else if (thresholds(name).stream().noneMatch(edits::containsKey)) {
                throw noThreshold();
              }
              return store.change(edits);
            });
  }

  private Command alter() throws SQLException {
    readAttributes();
    if (in.take("WITHOUT")) {
      attributes.read(in, false);
    }
    if (edits.isEmpty()) {
      throw in.expected("WITH or WITHOUT");
    }
    in.expectEnd();
    return caller ->
        caller.change(
            "ALTER RESOURCE QUEUE",
            store -> {
              requireQueue(name, store.current());
              keepAThreshold(name, edits, store.current());
              return store.change(edits);
            });
  }

  /** Holds a {@code SET GLOBAL} of a queue's key to the rules of CREATE and ALTER. */
  static void check(String key, @Nullable String value, Settings settings) throws SQLException {
    Key known = Key.parse(key);
    if (known != null && key.startsWith("queue.")) {
      refuseReserved(known.name());
      keepAThreshold(known.name(), Collections.singletonMap(key, value), settings);
    }
  }

  private static void refuseReserved(String name) throws SQLException {
    if (name.equals(Settings.NO_QUEUE)) {
      throw Failure.RESERVED.because("resource queue name \"none\" is reserved");
    }
  }

  /** A queue that lost its last key would be gone, without the checks of DROP. */
  private static void keepAThreshold(
      String name, Map<String, @Nullable String> edits, Settings settings) throws SQLException {
    boolean removes = false;
    for (String key : thresholds(name)) {
      boolean edited = edits.containsKey(key);
      if (edited ? edits.get(key) != null : !settings.all().getOrDefault(key, "").matches("-1|")) {
        return;
      }
      removes |= edited;
    }
    if (removes && !name.equals(Settings.PG_DEFAULT)) {
      throw noThreshold();
    }
  }

  private static List<String> thresholds(String name) {
    return Setting.THRESHOLDS.stream().map(threshold -> threshold.key(name)).toList();
  }

  private static SQLException noThreshold() {
    return Failure.SYNTAX.because(
        "at least one threshold (\"ACTIVE_STATEMENTS\", \"MAX_COST\") must be specified, or a limit on connections or transactions, a time budget or a parent");
  }

  private Command drop(boolean ifExists) throws SQLException {
    in.expectEnd();
    return caller ->
        caller.change(
            "DROP RESOURCE QUEUE",
            store -> {
              Settings settings = store.current();
              if (ifExists && !settings.queues().containsKey(name)) {
                return new ChangeResult(settings, null);
              }
              requireQueue(name, settings);
              requireUnused(name, settings, caller);
              return store.apply(RuleDdl.droppingLapsed(store).then(Overlay.droppingQueue(name)));
            });
  }

  static void requireUnused(String name, Settings settings, Caller caller) throws SQLException {
    String user = userOf(name, settings, caller);
    if (user != null) {
      throw Failure.IN_USE.because("cannot drop resource queue \"" + name + "\": " + user);
    }
  }

  private static @Nullable String userOf(String name, Settings settings, Caller caller) {
    if (name.equals(Settings.PG_DEFAULT)) {
      return "it is built in";
    } else if (name.equals(settings.defaultQueue())) {
      return "it is the default_queue";
    }
    for (Map.Entry<String, String> role : settings.roles().entrySet()) {
      if (role.getValue().equals(name)) {
        return "it is used by role \"" + role.getKey() + "\"";
      }
    }
    for (QueueSettings queue : settings.queues().values()) {
      if ((queue.parent() != null && queue.parent().name().equals(name))
          || (queue.quarantine() != null && name.equals(queue.quarantine().queue()))) {
        return "it is used by queue \"" + queue.name() + "\"";
      }
    }
    for (Rule rule : settings.rulesAt(Instant.now())) {
      if (name.equals(rule.queue())) {
        return "it is used by rule \"" + rule.name() + "\"";
      }
    }
    Load load = Load.byQueue(caller.engine().activity()).get(name);
    return load == null
        ? null
        : "it has %d running and %d waiting statements".formatted(load.running(), load.waiting());
  }

  /** Reads Greenplum's older spellings, and then the WITH list. */
  private void readAttributes() throws SQLException {
    while (true) {
      if (in.take("ACTIVE", "THRESHOLD")) {
        attributes.put("active_statements", in.value());
      } else if (in.take("COST", "THRESHOLD")) {
        attributes.put("max_cost", in.value());
      } else if (in.take("IGNORE", "THRESHOLD")) {
        attributes.put("min_cost", in.value());
      } else if (in.take("OVERCOMMIT")) {
        attributes.put("cost_overcommit", "on");
      } else if (in.take("NOOVERCOMMIT")) {
        attributes.put("cost_overcommit", "off");
      } else {
        break;
      }
    }
    if (in.take("WITH")) {
      attributes.read(in, true);
    } else if (edits.isEmpty() && !in.atEnd() && !in.term(0).equals("WITHOUT")) {
      throw in.expected("WITH");
    }
  }
}
