package io.sluice.internal.admin;

import io.sluice.internal.cluster.ClusterCoordinator;
import io.sluice.internal.config.ChangeResult;
import io.sluice.internal.config.Mode;
import io.sluice.internal.config.Overlay;
import io.sluice.internal.config.Rule;
import io.sluice.internal.config.Setting;
import io.sluice.internal.config.Settings;
import io.sluice.internal.config.SettingsStore;
import io.sluice.internal.config.Type;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.queueing.Quarantine;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** CREATE and DROP QUEUE RULE. */
final class RuleDdl {
  private RuleDdl() {}

  /** Reads what follows CREATE QUEUE RULE. */
  static Command parseCreate(Words in) throws SQLException {
    String name = in.name("a rule's name");
    Attributes attributes = Attributes.ofRule(name);
    in.expect("WITH");
    attributes.read(in, true);
    if (in.take("FOR")) {
      attributes.put(
          "until",
          Instant.now().plusNanos(life(in.duration())).truncatedTo(ChronoUnit.MILLIS).toString());
    }
    in.expectEnd();
    Map<String, @Nullable String> edits = attributes.edits();
    return caller ->
        caller
            .change(
                "CREATE QUEUE RULE",
                store -> {
                  List<Rule> same = named(name, store.current());
                  if (same.stream().anyMatch(rule -> !rule.hasLapsed(Instant.now()))) {
                    throw Failure.EXISTS.because("queue rule \"" + name + "\" already exists");
                  }
                  return store.apply(
                      droppingLapsed(store)
                          .then(store.dropping(same))
                          .then(Overlay.setting(edits)));
                })
            .orWarning(doubt(name, caller.settings()));
  }

  private static long life(String duration) throws SQLException {
    try {
      return Type.DURATION.parse(duration);
    } catch (IllegalArgumentException e) {
      throw Failure.BAD_VALUE.because("FOR: " + e.getMessage());
    }
  }

  /** Null unless the rule seems not to do what was meant. */
  static @Nullable String doubt(String name, Settings settings) {
    for (Rule rule : named(name, settings)) {
      String neverMatches = Rule.whyNoShapeMatches(rule.sqlLike());
      if (neverMatches != null) {
        return Setting.RULE_SQL_LIKE.key(name) + " " + neverMatches;
      } else if (rule.hasLapsed(Instant.now())) {
        return "The rule has lapsed already";
      } else if (settings.mode() != Mode.ENFORCE) {
        return "The mode is "
            + Status.word(settings.mode())
            + ", so the rule binds only in queues that are enforced";
      }
    }
    return null;
  }

  /** Reads what follows DROP QUEUE RULE. */
  static Command parseDrop(Words in) throws SQLException {
    boolean ifExists = in.take("IF", "EXISTS");
    String name = in.name("a rule's name");
    in.expectEnd();
    return caller -> {
      caller.requireRightToChange("DROP QUEUE RULE");
      if (named(name, caller.settings()).isEmpty() && dropQuarantine(caller.engine(), name)) {
        return Answer.DONE;
      }
      return caller.change(
          "DROP QUEUE RULE",
          store -> {
            List<Rule> same = named(name, store.current());
            if (same.isEmpty() && !ifExists) {
              throw Failure.UNDEFINED.because("queue rule \"" + name + "\" does not exist");
            }
            return same.isEmpty()
                ? new ChangeResult(store.current(), null)
                : store.apply(store.dropping(same));
          });
    };
  }

  /** Each JVM of a cluster has quarantines of its own. */
  private static boolean dropQuarantine(Engine engine, String name) throws SQLException {
    boolean here = engine.dropQuarantine(name);
    ClusterCoordinator cluster = engine.cluster();
    return (cluster != null
            && !cluster.isDegraded()
            && name.startsWith(Quarantine.PREFIX)
            && ClusterReport.gather(cluster, Report.DROP_QUARANTINE, name).count() > 0)
        || here;
  }

  /** Keeps rules that SQL made, and that have lapsed, from piling up. */
  static Overlay droppingLapsed(SettingsStore store) {
    Instant now = Instant.now();
    return store.dropping(
        store.current().rules().stream()
            .filter(rule -> rule.source() == Rule.Source.SQL && rule.hasLapsed(now))
            .toList());
  }

  private static List<Rule> named(String name, Settings settings) {
    return settings.rules().stream().filter(rule -> rule.name().equals(name)).toList();
  }
}
