package io.sluice.internal.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A key that matches a row of the table.
 *
 * @param name the queue, role or rule, in lower case; empty if the key has none
 */
public record Key(Setting<?> setting, String name) {
  /** Every row with its band spelled out and its name left empty, as in {@code queue..mode}. */
  private static final Map<String, Setting<?>> FORMS = forms();

  private static final String BAND = ".band.";

  /** Reads a key in any letter case; null if there is no such setting. */
  public static @Nullable Key parse(String text) {
    String key = Text.normal(text);
    String name = nameIn(key);
    int start = key.indexOf('.') + 1;
    Setting<?> setting = FORMS.get(key.substring(0, start) + key.substring(start + name.length()));
    return setting == null || setting.group().isEmpty() != name.isEmpty()
        ? null
        : new Key(setting, name);
  }

  /** The queue that the key belongs to, if any. */
  @Nullable String queue() {
    return setting.group().equals("queue.") ? name : null;
  }

  /** The rule that the key belongs to, if any. */
  @Nullable String rule() {
    return setting.group().equals("rule.") ? name : null;
  }

  /** The right keys that an unknown one may have been meant for. */
  static List<String> candidates(String unknown) {
    int first = unknown.indexOf('.');
    int last = unknown.lastIndexOf('.');
    int band = unknown.lastIndexOf('.', unknown.lastIndexOf('.', last - 1) - 1);
    List<String> keys = new ArrayList<>();
    for (String form : FORMS.keySet()) {
      int end = form.contains(BAND) ? band : nameEnd(unknown);
      if (!form.contains("..")) {
        keys.add(form);
      } else if (end > first + 1) {
        keys.add(form.replace("..", unknown.substring(first, end + 1)));
      }
    }
    return keys;
  }

  private static String nameIn(String key) {
    int start = key.indexOf('.') + 1;
    int end = nameEnd(key);
    return key.startsWith("band.") || end < start ? "" : key.substring(start, end);
  }

  /** A name may hold dots, so its end is found from the right. */
  private static int nameEnd(String key) {
    int last = key.lastIndexOf('.');
    int band = key.lastIndexOf('.', last - 1) + 1 - BAND.length();
    return key.startsWith("queue.") && band > key.indexOf('.') && key.startsWith(BAND, band)
        ? band
        : last;
  }

  private static Map<String, Setting<?>> forms() {
    Map<String, Setting<?>> forms = new LinkedHashMap<>();
    for (Setting<?> setting : Setting.all()) {
      for (Band band : Band.values()) {
        forms.put(setting.key("", band), setting);
      }
    }
    return forms;
  }
}
