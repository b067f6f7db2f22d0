package io.sluice.internal.config;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Settings with no file. */
public final class TestSettings {
  public static final Settings DEFAULTS = of(Map.of());

  private TestSettings() {}

  /** Throws an {@link IllegalArgumentException} if the keys and values are not valid. */
  public static Settings of(Map<String, String> values) {
    Map<String, String> lowered = new TreeMap<>();
    values.forEach((key, value) -> lowered.put(Text.normal(key), value));
    try {
      return Overlay.EMPTY.applyTo(new SettingsFile("settings", lowered, List.of(), List.of()), "");
    } catch (ConfigException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }
}
