package io.sluice.internal.admin;

import static io.sluice.internal.admin.Table.row;
import static io.sluice.internal.admin.Table.text;
import static io.sluice.internal.sql.AdminKeywords.BARE_KEYS;

import io.sluice.internal.config.Key;
import io.sluice.internal.config.Overlay;
import io.sluice.internal.config.Settings;
import io.sluice.internal.sql.LikePattern;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** SET, RESET and SHOW of settings. */
final class Variables {

  static final String PREFIX = "sluice.";
  private static final int LONGEST_PATTERN = 1024;

  private Variables() {}

  /** Returns null if the setting is the database's. */
  static @Nullable Command parse(Words in) throws SQLException {
    String verb = in.next().term();
    if (!verb.equals("RESET") && !in.term(1).equals(".") && in.take("ADB_CONFIG")) {
      return verb.equals("SET") ? AdbConfig.parseSet(in) : AdbConfig.parseShow(in);
    }
    boolean global = in.take("GLOBAL");
    if (global && verb.equals("RESET") && in.take("ALL")) {
      in.expectEnd();
      return caller -> caller.change("RESET GLOBAL", store -> store.apply(Overlay.RESET_ALL));
    }
    boolean local = !global && !in.take("SESSION") && in.take("LOCAL");
    if (verb.equals("SHOW") && in.take("PARAMETERS", "LIKE")) {
      return parseLike(in, true);
    } else if (verb.equals("SHOW") && in.take("VARIABLES", "LIKE")) {
      return parseLike(in, global);
    }
    boolean bare = BARE_KEYS.contains(in.term(0).toLowerCase(Locale.ROOT));
    if (bare ? in.term(1).equals(".") : !in.take("SLUICE", ".")) {
      return null;
    }
    String key = in.key("a setting");
    String value = verb.equals("SET") ? in.assignment() : null;
    in.expectEnd();
    if (verb.equals("SHOW")) {
      List<Table.Column> label = List.of(text(bare ? key : PREFIX + key));
      return (Command.Local)
          caller -> Answer.of(new Table(label, List.of(row(show(caller, key, global)))));
    } else if (global) {
      return verb.equals("RESET")
          ? resetGlobal(Overlay.resetting(key))
          : caller -> setGlobal(caller, key, value);
    } else if (local) {
      throw Failure.UNSUPPORTED.because("Sluice has no SET LOCAL: use SET and RESET, or a hint");
    }
    return setForConnection(key, value);
  }

  /** A queue that goes with its last key is held to the checks of DROP. */
  private static Command resetGlobal(Overlay reset) {
    return caller ->
        caller.change(
            "RESET GLOBAL",
            store -> {
              Settings after = store.preview(reset);
              for (String queue : store.current().queues().keySet()) {
                if (!after.queues().containsKey(queue)) {
                  QueueDdl.requireUnused(queue, store.current(), caller);
                }
              }
              return store.apply(reset);
            });
  }

  private static Answer setGlobal(Caller caller, String key, @Nullable String value)
      throws SQLException {
    Answer done =
        caller.change(
            "SET GLOBAL",
            store -> {
              QueueDdl.check(key, value, store.current());
              return store.change(Collections.singletonMap(key, value));
            });
    Key known = Key.parse(key);
    return known != null && key.startsWith("rule.")
        ? done.orWarning(RuleDdl.doubt(known.name(), caller.settings()))
        : done;
  }

  private static Command.Local setForConnection(String key, @Nullable String text)
      throws SQLException {
    ConnectionValue value = ConnectionValue.of(key);
    if (value == null) {
      throw Failure.UNSUPPORTED.because(
          key + " cannot be set for one connection; Sluice's settings are changed by SET GLOBAL");
    }
    return caller -> {
      value.set(caller.session(), text);
      return Answer.done(value.warning(caller.session().settings(), caller.settings()));
    };
  }

  private static String show(Caller caller, String key, boolean global) throws SQLException {
    ConnectionValue value = ConnectionValue.of(key);
    if (value != null) {
      return global || caller.client() == null
          ? caller.settings().show(key).orElse("")
          : value.show(caller.session().settings(), caller.settings());
    }
    return caller
        .settings()
        .show(key)
        .orElseThrow(
            () ->
                Failure.UNDEFINED.because(
                    "unrecognized configuration parameter \"" + PREFIX + key + "\""));
  }

  /** Whether a string or a parameter is all that is left. */
  static boolean isPattern(Words in) {
    return in.term(0).matches("(?s)['\"?].*") && in.term(1).isEmpty();
  }

  private static @Nullable Command parseLike(Words in, boolean global) throws SQLException {
    if (!isPattern(in)) {
      return null;
    }
    String pattern = in.value().toLowerCase(Locale.ROOT);
    String prefix = pattern.startsWith(PREFIX) ? PREFIX : "";
    if (prefix.isEmpty() && !BARE_KEYS.contains(pattern)) {
      return null;
    } else if (pattern.length() > LONGEST_PATTERN) {
      throw Failure.BAD_VALUE.because("a pattern has at most " + LONGEST_PATTERN + " characters");
    }
    LikePattern like = LikePattern.of(pattern);
    return (Command.Local)
        caller -> {
          List<List<@Nullable Object>> rows = new ArrayList<>();
          for (String key : prefix.isEmpty() ? BARE_KEYS : caller.settings().all().keySet()) {
            if (like.matches(prefix + key)) {
              rows.add(row(prefix + key, show(caller, key, global)));
            }
          }
          return Answer.of(new Table(List.of(text("name"), text("value")), rows));
        };
  }
}
