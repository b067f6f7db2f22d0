package io.sluice.internal.config;

import io.sluice.internal.sql.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives each key its value: the one that was given, or else its default. Every value that is looked
 * up is noted for {@link Settings#all}, so what is shown is what is used.
 */
final class Lookup {
  private final RawSettings given;
  private final List<String> warnings;
  private final SortedMap<String, String> shown = new TreeMap<>();

  Lookup(RawSettings given, List<String> earlierWarnings) {
    this.given = given;
    this.warnings = new ArrayList<>(earlierWarnings);
  }

  RawSettings given() {
    return given;
  }

  <T> T get(Setting<T> setting) {
    return get(setting, "");
  }

  /** The value of a key whose default is in the table. */
  <T> T get(Setting<T> setting, String name) {
    return getOr(
        setting, name, null, setting.type().parse(Objects.requireNonNull(setting.defaultText())));
  }

  /** The value of a key whose default is derived or inherited. */
  <T> T getOr(Setting<T> setting, String name, @Nullable Band band, T otherwise) {
    String key = setting.key(name, band);
    T value = Objects.requireNonNullElse(given.value(key, setting.type()), otherwise);
    shown.put(key, setting.type().text(value));
    return value;
  }

  /** The value of a key that may stay unset. */
  <T> @Nullable T find(Setting<T> setting, String name) {
    String key = setting.key(name);
    T value = given.value(key, setting.type());
    shown.put(key, value == null ? "" : setting.type().text(value));
    return value;
  }

  int intOrUnset(Setting<Integer> setting, String name) {
    return Objects.requireNonNullElse(find(setting, name), Values.UNSET);
  }

  /** Notes a value that is used in place of the given one. */
  <T> T replace(Setting<T> setting, String name, T value) {
    shown.put(setting.key(name), setting.type().text(value));
    return value;
  }

  boolean has(Setting<?> setting, String name) {
    return given.has(setting.key(name));
  }

  boolean hasAny(List<Setting<?>> settings, String name) {
    return settings.stream().anyMatch(setting -> has(setting, name));
  }

  /** Reports two values, both looked up, that do not go together. */
  void conflict(Setting<?> first, String relation, Setting<?> second, String name) {
    given.conflict(
        first.key(name),
        second.key(name),
        describe(first, name) + " " + relation + " " + describe(second, name));
  }

  private String describe(Setting<?> setting, String name) {
    return setting.attribute() + " (" + shown.get(setting.key(name)) + ")";
  }

  void warn(Setting<?> setting, String name, String remark) {
    warnings.add(given.about(setting.key(name), remark));
  }

  /** A view, which has later warnings too. */
  List<String> warnings() {
    return Collections.unmodifiableList(warnings);
  }

  /** A view, which has later values too. */
  SortedMap<String, String> shown() {
    return Collections.unmodifiableSortedMap(shown);
  }
}
