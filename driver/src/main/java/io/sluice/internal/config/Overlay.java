package io.sluice.internal.config;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes that override the user's file. Immutable.
 *
 * <p>A dropped queue is remembered by name and not key by key, so that a key which is later added
 * to it in the file cannot bring half of it back. A dropped rule has all of its keys hidden.
 */
public final class Overlay {
  public static final Overlay EMPTY = new Overlay(Map.of(), Set.of());

  /** The change that undoes all others. */
  public static final Overlay RESET_ALL = new Overlay(Map.of(), Set.of(), Set.of(), true);

  /** By lower-case key; null hides the file's value. */
  private final Map<String, @Nullable String> edits = new TreeMap<>();

  /** The queues whose keys in the file are all hidden. */
  private final Set<String> dropped;

  /** The keys whose earlier changes are undone. These are never stored. */
  private final Set<String> resets;

  private final boolean resetsAll;

  /** The keys that {@link #fittedTo} left out. */
  private final List<String> orphans = new ArrayList<>();

  Overlay(Map<String, ? extends @Nullable String> edits, Set<String> dropped) {
    this(edits, dropped, Set.of(), false);
  }

  private Overlay(
      Map<String, ? extends @Nullable String> edits,
      Set<String> dropped,
      Set<String> resets,
      boolean resetsAll) {
    edits.forEach((key, value) -> this.edits.put(Text.normal(key), value));
    this.dropped = new HashSet<>(dropped);
    this.resets = new HashSet<>(resets);
    this.resetsAll = resetsAll;
  }

  /**
   * Sets keys, or with a null value removes them even if the user's file has them. Values are taken
   * as they are: quotes and {@code #} mean nothing here.
   */
  public static Overlay setting(Map<String, ? extends @Nullable String> edits) {
    Map<String, @Nullable String> stored = new HashMap<>();
    edits.forEach(
        (key, value) -> {
          Key known = Key.parse(key);
          stored.put(
              key, known == null || value == null ? value : known.setting().type().stored(value));
        });
    return new Overlay(stored, Set.of());
  }

  /** Gives a key the file's value again. */
  public static Overlay resetting(String key) {
    return new Overlay(Map.of(), Set.of(), Set.of(Text.normal(key)), false);
  }

  /** A queue of the same name that a later change creates starts from nothing. */
  public static Overlay droppingQueue(String name) {
    return new Overlay(Map.of(), Set.of(Text.lower(name)));
  }

  /** One that the file lacks leaves nothing behind, which could hide a later rule of the file's. */
  static Overlay droppingRules(List<Rule> rules, SettingsFile file) {
    Set<@Nullable String> inFile = namesIn(file, Key::rule);
    Overlay drop = new Overlay(Map.of(), Set.of());
    for (Rule rule : rules) {
      for (String key : Setting.keysOfRule(rule.name())) {
        if (inFile.contains(rule.name())) {
          drop.edits.put(key, null);
        } else {
          drop.resets.add(key);
        }
      }
    }
    return drop;
  }

  Map<String, @Nullable String> edits() {
    return Collections.unmodifiableMap(edits);
  }

  Set<String> dropped() {
    return Collections.unmodifiableSet(dropped);
  }

  boolean isEmpty() {
    return edits.isEmpty() && dropped.isEmpty();
  }

  boolean resetsAnyOf(Overlay earlier) {
    return resetsAll ? !earlier.isEmpty() : !Collections.disjoint(resets, earlier.edits.keySet());
  }

  /** These changes followed by later ones. */
  public Overlay then(Overlay later) {
    if (later.resetsAll) {
      return later;
    }
    Overlay both = new Overlay(edits, dropped, resets, resetsAll);
    both.edits.keySet().removeIf(key -> later.drops(key) || later.resets.contains(key));
    both.edits.putAll(later.edits);
    both.dropped.addAll(later.dropped);
    both.resets.addAll(later.resets);
    return both;
  }

  /** Without the removals that hide nothing in the file, and would only shadow a later edit. */
  Overlay trimmedTo(SettingsFile file) {
    Set<@Nullable String> queues = namesIn(file, Key::queue);
    Set<@Nullable String> rules = namesIn(file, Key::rule);
    Overlay trimmed = new Overlay(edits, dropped);
    trimmed.dropped.retainAll(queues);
    trimmed
        .edits
        .entrySet()
        .removeIf(
            edit -> {
              String rule = nameIn(edit.getKey(), Key::rule);
              return edit.getValue() == null
                  && !file.values().containsKey(edit.getKey())
                  && !(rules.contains(rule) && dropsRule(requireNonNull(rule)));
            });
    return trimmed;
  }

  private boolean dropsRule(String rule) {
    return Setting.keysOfRule(rule).stream()
        .allMatch(key -> edits.containsKey(key) && edits.get(key) == null);
  }

  /**
   * These changes if they are valid with the file. Otherwise they lose those that need a queue or a
   * rule which the file no longer has, so that taking one out of it cannot stop a start.
   */
  Overlay fittedTo(SettingsFile file) {
    if (edits.isEmpty() || isValidWith(file)) {
      return this;
    }
    Set<@Nullable String> inFile = namesIn(file, Key::queue);
    inFile.removeAll(dropped);
    inFile.add(Settings.PG_DEFAULT);
    Predicate<String> isRoot = queue -> inFile.contains(queue) || defines(queue);
    Predicate<String> exists =
        isRoot.or(
            queue -> {
              String parent = edits.get(Setting.QUEUE_PARENT.key(queue));
              return parent != null && isRoot.test(Text.lower(parent));
            });
    Set<@Nullable String> rules = namesIn(file, Key::rule);
    Overlay fitted = new Overlay(edits, dropped);
    edits.forEach(
        (text, value) -> {
          Key key = Key.parse(text);
          if (key != null
              && value != null
              && !(queuesNeededBy(key, value).allMatch(exists)
                  && (key.rule() == null
                      || rules.contains(key.name())
                      || definesRule(key.name(), exists)))) {
            fitted.edits.remove(text);
            fitted.orphans.add(text);
          }
        });
    return fitted;
  }

  private boolean isValidWith(SettingsFile file) {
    try {
      applyTo(file, "");
      return true;
    } catch (ConfigException e) {
      return false;
    }
  }

  /** Whether the queue can stand on these changes alone, with no parent. */
  private boolean defines(String queue) {
    Map<String, @Nullable String> thresholds = new TreeMap<>();
    thresholds.put(
        Setting.QUEUE_MEMORY_LIMIT.key(queue), edits.get(Setting.QUEUE_MEMORY_LIMIT.key(queue)));
    for (Setting<?> setting : Setting.THRESHOLDS) {
      thresholds.put(setting.key(queue), edits.get(setting.key(queue)));
    }
    thresholds.remove(Setting.QUEUE_PARENT.key(queue));
    return thresholds.values().stream().anyMatch(Objects::nonNull)
        && new Overlay(thresholds, Set.of()).isValidWith(SettingsFile.EMPTY);
  }

  private boolean definesRule(String rule, Predicate<String> queueExists) {
    Predicate<Setting<?>> isSet = setting -> edits.get(setting.key(rule)) != null;
    String queue = edits.get(Setting.RULE_QUEUE.key(rule));
    return Setting.CONDITIONS.stream().anyMatch(isSet)
        && Setting.ACTIONS.stream().anyMatch(isSet)
        && (queue == null || queueExists.test(Text.lower(queue)));
  }

  private static Stream<String> queuesNeededBy(Key key, String value) {
    return Stream.concat(
        Stream.ofNullable(key.queue()),
        key.setting().type() == Type.QUEUE ? Stream.of(Text.lower(value)) : Stream.empty());
  }

  /** The settings of a file under these changes, which messages call {@code name}. */
  Settings applyTo(SettingsFile file, String name) throws ConfigException {
    RawSettings given = new RawSettings(file.problems());
    List<String> warnings = new ArrayList<>(file.warnings());
    for (String key : orphans) {
      warnings.add(
          RawSettings.line(
              name, key, "has no effect, because its queue or its rule no longer exists"));
    }
    file.values()
        .forEach(
            (key, value) -> {
              Key known = Key.parse(key);
              if (known == null || !hides(key)) {
                given.add(file.name(), key, value);
              } else if (!value.equals(edits.get(key))) {
                warnings.add(file.overridden(key, known, name));
              }
            });
    edits.forEach(
        (key, value) -> {
          if (value != null && holdsSql(key)) {
            warnings.add(
                RawSettings.line(
                    name, key, "has no effect, because only the settings file can set it"));
          } else if (value != null) {
            given.addChange(name, key, value);
          }
        });
    return new Resolver(given, warnings).resolve();
  }

  /** The text of each key that has a value under these changes. */
  Map<String, String> valuesOver(SettingsFile file) {
    Map<String, String> values = new HashMap<>(file.values());
    values.keySet().removeIf(this::hides);
    edits.forEach(
        (key, value) -> {
          if (value != null) {
            values.put(key, value);
          }
        });
    return values;
  }

  private boolean hides(String key) {
    return drops(key) || (edits.containsKey(key) && (edits.get(key) == null || !holdsSql(key)));
  }

  /** Whoever could set such a key could run SQL as the application. */
  private static boolean holdsSql(String key) {
    return is(key, Setting.QUEUE_PAUSE_WHEN);
  }

  /** Refuses what no change may do. {@code name} is for messages. */
  void check(String name) throws ConfigException {
    RawSettings given = new RawSettings(List.of());
    for (String key : Stream.concat(edits.keySet().stream(), resets.stream()).toList()) {
      // The first two say which cluster this JVM is in, and so where a change goes.
      if (is(key, Setting.CLUSTER_REDIS)
          || is(key, Setting.CLUSTER_NAME)
          || (holdsSql(key) && edits.get(key) != null)) {
        throw new ConfigException(name, Text.printable(key) + ": can be set only in the file");
      } else if (is(key, Setting.RULE_TENANT) && hasOuterSpace(edits.get(key))) {
        throw new ConfigException(
            name,
            Text.printable(key) + ": a rule cannot name a tenant that begins or ends with a space");
      } else if (edits.get(key) == null && Key.parse(key) == null) {
        given.add(name, key, ""); // It would otherwise be passed over in silence.
      }
    }
    given.throwIfWrong();
  }

  private static boolean hasOuterSpace(@Nullable String value) {
    return value != null && !value.equals(value.strip());
  }

  /** Those of the changes that decide who is a superuser. */
  Map<String, @Nullable String> editsOfSuperusers() {
    Map<String, @Nullable String> found = new HashMap<>(edits);
    found
        .keySet()
        .removeIf(key -> !is(key, Setting.SUPERUSERS) && !is(key, Setting.ROLE_SUPERUSER));
    return found;
  }

  private static boolean is(String key, Setting<?> setting) {
    Key known = Key.parse(key);
    return known != null && known.setting() == setting;
  }

  private boolean drops(String key) {
    return !dropped.isEmpty() && dropped.contains(nameIn(key, Key::queue));
  }

  private static Set<@Nullable String> namesIn(
      SettingsFile file, Function<Key, @Nullable String> kind) {
    Set<@Nullable String> names = new HashSet<>();
    file.values().keySet().forEach(key -> names.add(nameIn(key, kind)));
    names.remove(null);
    return names;
  }

  private static @Nullable String nameIn(String key, Function<Key, @Nullable String> kind) {
    Key known = Key.parse(key);
    return known == null ? null : kind.apply(known);
  }
}
