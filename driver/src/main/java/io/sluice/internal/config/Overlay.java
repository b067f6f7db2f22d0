package io.sluice.internal.config;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Changes that override the user's file. Immutable.
 *
 * <p>A dropped queue is remembered by name and not key by key, so that a key which is later added
 * to it in the file cannot bring half of it back.
 */
final class Overlay {
  static final Overlay EMPTY = new Overlay(Map.of(), Set.of());

  private static final String FORMAT = "overlay_format";
  private static final String VERSION = "1";
  private static final String REMOVED = "removed.";
  private static final String DROPPED = "dropped.";

  /** By lower-case key; null hides the file's value. */
  private final Map<String, @Nullable String> edits = new TreeMap<>();

  /** The queues whose keys in the file are all hidden. */
  private final Set<String> dropped;

  /** The keys that {@link #fittedTo} left out. */
  private final List<String> orphans = new ArrayList<>();

  Overlay(Map<String, ? extends @Nullable String> edits, Set<String> dropped) {
    for (Map.Entry<String, ? extends @Nullable String> edit : edits.entrySet()) {
      this.edits.put(Text.normal(edit.getKey()), edit.getValue());
    }
    this.dropped = new HashSet<>(dropped);
  }

  static Overlay parse(FileSnapshot content) throws ConfigException {
    if (content.isMissing() || content.isEmpty()) {
      return EMPTY;
    }
    Map<String, @Nullable String> edits = new TreeMap<>();
    Set<String> dropped = new HashSet<>();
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
    if (!VERSION.equals(edits.remove(FORMAT))) {
      throw new ConfigException(
          content.file(),
          FORMAT + ": expected " + VERSION + "; this version of Sluice did not write the file");
    }
    return new Overlay(edits, dropped);
  }

  /** The file form, in which {@link Properties} escapes whatever a name or a value holds. */
  byte[] bytes() {
    Properties properties = new Properties();
    properties.setProperty(FORMAT, VERSION);
    for (Map.Entry<String, @Nullable String> edit : edits.entrySet()) {
      String value = edit.getValue();
      properties.setProperty(
          value == null ? REMOVED + edit.getKey() : edit.getKey(), value == null ? "" : value);
    }
    for (String queue : dropped) {
      properties.setProperty(DROPPED + queue, "");
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      properties.store(
          out,
          " Changes made through Sluice. They override the settings file until they are deleted.");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  boolean isEmpty() {
    return edits.isEmpty() && dropped.isEmpty();
  }

  /** These changes followed by later ones. */
  Overlay then(Overlay later) {
    Overlay both = new Overlay(Map.of(), dropped);
    for (Map.Entry<String, @Nullable String> edit : edits.entrySet()) {
      if (!later.drops(edit.getKey())) {
        both.edits.put(edit.getKey(), edit.getValue());
      }
    }
    both.edits.putAll(later.edits);
    both.dropped.addAll(later.dropped);
    return both;
  }

  /** Without the removals that hide nothing in the file, and would only shadow a later edit. */
  Overlay trimmedTo(SettingsFile file) {
    Overlay trimmed = new Overlay(Map.of(), Set.of());
    for (Map.Entry<String, @Nullable String> edit : edits.entrySet()) {
      if (edit.getValue() != null || file.values().containsKey(edit.getKey())) {
        trimmed.edits.put(edit.getKey(), edit.getValue());
      }
    }
    for (String key : file.values().keySet()) {
      String queue = queueOf(key);
      if (queue != null && dropped.contains(queue)) {
        trimmed.dropped.add(queue);
      }
    }
    return trimmed;
  }

  /**
   * These changes if they are valid with the file. Otherwise they lose those that alter or name a
   * queue which the file no longer has, so that taking a queue out of it cannot stop a start.
   */
  Overlay fittedTo(SettingsFile file) {
    if (edits.isEmpty() || isValidWith(file)) {
      return this;
    }
    Set<@Nullable String> queues = new HashSet<>(Set.of(Settings.PG_DEFAULT));
    for (String key : file.values().keySet()) {
      if (!drops(key)) {
        queues.add(queueOf(key));
      }
    }
    Overlay fitted = new Overlay(Map.of(), dropped);
    for (Map.Entry<String, @Nullable String> edit : edits.entrySet()) {
      String queue = queueNamedBy(edit.getKey(), edit.getValue());
      if (queue == null || queues.contains(queue) || defines(queue)) {
        fitted.edits.put(edit.getKey(), edit.getValue());
      } else {
        fitted.orphans.add(edit.getKey());
      }
    }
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

  /** Whether the queue can stand on these changes alone. */
  private boolean defines(String queue) {
    Map<String, @Nullable String> thresholds = new TreeMap<>();
    thresholds.put(
        Setting.QUEUE_MEMORY_LIMIT.key(queue), edits.get(Setting.QUEUE_MEMORY_LIMIT.key(queue)));
    for (Setting<?> setting : Setting.THRESHOLDS) {
      thresholds.put(setting.key(queue), edits.get(setting.key(queue)));
    }
    return thresholds.values().stream().anyMatch(Objects::nonNull)
        && new Overlay(thresholds, Set.of()).isValidWith(SettingsFile.EMPTY);
  }

  private static @Nullable String queueNamedBy(String key, @Nullable String value) {
    Key known = Key.parse(key);
    if (known == null || value == null) {
      return null;
    }
    return known.setting().type() == Type.QUEUE ? Text.lower(value) : known.queue();
  }

  /** The settings of a file under these changes, which messages call {@code name}. */
  Settings applyTo(SettingsFile file, String name) throws ConfigException {
    RawSettings given = new RawSettings(file.problems());
    List<String> warnings = new ArrayList<>(file.warnings());
    for (String key : orphans) {
      warnings.add(
          RawSettings.line(name, key, "has no effect, because its queue no longer exists"));
    }
    for (Map.Entry<String, String> entry : file.values().entrySet()) {
      String key = entry.getKey();
      String value = entry.getValue();
      Key known = Key.parse(key);
      if (known == null || !(edits.containsKey(key) || drops(key))) {
        given.add(file.name(), key, value);
      } else if (!value.equals(edits.get(key))) {
        warnings.add(file.overridden(key, known, name));
      }
    }
    for (Map.Entry<String, @Nullable String> edit : edits.entrySet()) {
      String value = edit.getValue();
      if (value != null) {
        given.add(name, edit.getKey(), value);
      }
    }
    return new Resolver(given, warnings).resolve();
  }

  /** Refuses unknown keys, which a removal would otherwise pass over in silence. */
  void checkRemovals(String name) throws ConfigException {
    RawSettings given = new RawSettings(List.of());
    for (Map.Entry<String, @Nullable String> edit : edits.entrySet()) {
      if (edit.getValue() == null && Key.parse(edit.getKey()) == null) {
        given.add(name, edit.getKey(), "");
      }
    }
    given.throwIfWrong();
  }

  /** Refuses the keys that say which cluster this JVM is in, and so where a change goes. */
  void checkKeepsCluster(String name) throws ConfigException {
    for (Setting<?> fixed : List.of(Setting.CLUSTER_REDIS, Setting.CLUSTER_NAME)) {
      if (edits.containsKey(fixed.pattern())) {
        throw new ConfigException(name, fixed.pattern() + ": can be set only in the file");
      }
    }
  }

  private boolean drops(String key) {
    return !dropped.isEmpty() && dropped.contains(queueOf(key));
  }

  private static @Nullable String queueOf(String key) {
    Key known = Key.parse(key);
    return known == null ? null : known.queue();
  }
}
