package io.sluice.internal.config;

import java.util.Map;
import java.util.Set;

/** Settings with no file. */
public final class TestSettings {
  public static final Settings DEFAULTS = of(Map.of());

  private TestSettings() {}

  /** Throws an {@link IllegalArgumentException} if the keys and values are not valid. */
  public static Settings of(Map<String, String> values) {
    try {
      return new Overlay(values, Set.of()).applyTo(SettingsFile.EMPTY, "settings");
    } catch (ConfigException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }
}
