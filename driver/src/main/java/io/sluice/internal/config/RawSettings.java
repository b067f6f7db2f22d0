package io.sluice.internal.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The values that were given, each checked on its own, and what is wrong with them so far. */
final class RawSettings {
  /** The text of each key whose value is good. */
  private final Map<String, String> values = new HashMap<>();

  /** The file of every known key, even one with a bad value, so that one slip is one problem. */
  private final Map<String, String> files = new HashMap<>();

  /** For each group, its names, each with the first key that mentions it. */
  private final Map<String, SortedMap<String, String>> names = new HashMap<>();

  private final SortedMap<String, String> references = new TreeMap<>();

  /** The keys that come from the overlay or from Redis. */
  private final Set<String> changed = new HashSet<>();

  private final List<String> problems;

  RawSettings(List<String> earlierProblems) {
    problems = new ArrayList<>(earlierProblems);
  }

  /** Takes one value; the key is in lower case. */
  void add(String file, String key, String text) {
    Key known = Key.parse(key);
    if (known == null) {
      // The value stays out of the message: this may be some other file, with a password in it.
      problems.add(line(file, key, "unknown key" + advice(key)));
      return;
    }
    files.put(key, file);
    group(known.setting()).putIfAbsent(known.name(), key);
    Type<?> type = known.setting().type();
    try {
      type.parse(text);
      values.put(key, text);
      if (type == Type.QUEUE) {
        references.put(key, Type.QUEUE.parse(text));
      }
    } catch (IllegalArgumentException e) {
      problem(
          key,
          (text.isBlank() ? "no value: " : "bad value " + type.quote(text) + ": ")
              + e.getMessage());
    }
  }

  /** The same for a value that was set at run time. */
  void addChange(String overlay, String key, String text) {
    changed.add(key);
    add(overlay, key, text);
  }

  boolean isChange(String key) {
    return changed.contains(key);
  }

  <T> @Nullable T value(String key, Type<T> type) {
    String text = values.get(key);
    return text == null ? null : type.parse(text);
  }

  /** Whether the key was given at all, with a good value or a bad one. */
  boolean has(String key) {
    return files.containsKey(key);
  }

  boolean isEmpty() {
    return files.isEmpty();
  }

  boolean isBad(String key) {
    return has(key) && !values.containsKey(key);
  }

  /** The queues, roles or rules that keys mention, for the group that a setting belongs to. */
  SortedSet<String> names(Setting<?> member) {
    return new TreeSet<>(group(member).keySet());
  }

  /** Reports every value that should name one of the queues and does not. */
  void checkReferences(Collection<String> queues) {
    for (Map.Entry<String, String> reference : references.entrySet()) {
      String queue = reference.getValue();
      if (!queues.contains(queue)) {
        problem(
            reference.getKey(),
            "there is no queue '" + Text.printable(queue) + "'" + suggestion(queue, queues));
      }
    }
  }

  /** Reports a problem with a whole queue or rule, at the first key that mentions it. */
  void problem(Setting<?> member, String name, String problem) {
    problem(group(member).getOrDefault(name, member.key(name)), problem);
  }

  void problem(String key, String problem) {
    problems.add(about(key, problem));
  }

  /**
   * Reports two values that do not go together, at the first if it was given. If either is bad in
   * itself, its default stood in for it, and the conflict is not the user's.
   */
  void conflict(String key, String other, String problem) {
    if (!isBad(key) && !isBad(other)) {
      problem(has(key) ? key : other, problem);
    }
  }

  /** A line that says something of a key that was given. */
  String about(String key, String remark) {
    return line(files.getOrDefault(key, "settings"), key, remark);
  }

  /** As {@link Text#suggestion}, but spends no time on problems that the message leaves out. */
  private String suggestion(String wrong, Collection<String> right) {
    return problems.size() < ConfigException.MOST_IN_MESSAGE ? Text.suggestion(wrong, right) : "";
  }

  void throwIfWrong() throws ConfigException {
    if (!problems.isEmpty()) {
      throw new ConfigException(problems);
    }
  }

  static String line(String file, String key, String remark) {
    return file + ": " + Text.printable(key) + ": " + remark;
  }

  private String advice(String key) {
    if (problems.size() >= ConfigException.MOST_IN_MESSAGE) {
      return "";
    }
    // The prefix belongs in a URL and in SQL, and is easily carried over.
    String bare = key.startsWith("sluice.") ? key.substring("sluice.".length()) : key;
    String suggestion = Text.suggestion(bare, Key.candidates(bare));
    for (Setting<?> setting : Setting.all()) {
      if (suggestion.isEmpty()
          && !setting.group().isEmpty()
          && setting.pattern().endsWith("." + bare)) {
        suggestion = "; did you mean " + setting.pattern() + "?";
      }
    }
    return suggestion;
  }

  private SortedMap<String, String> group(Setting<?> member) {
    SortedMap<String, String> group = names.get(member.group());
    if (group == null) {
      group = new TreeMap<>();
      names.put(member.group(), group);
    }
    return group;
  }
}
