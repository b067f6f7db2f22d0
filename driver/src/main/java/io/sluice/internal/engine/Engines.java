package io.sluice.internal.engine;

import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.ConfigSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The engines of this JVM: one for each settings file, and without a file one for each database.
 */
public final class Engines {
  private static final Map<Object, Engine> ENGINES = new ConcurrentHashMap<>();

  private Engines() {}

  public static List<Engine> all() {
    return List.copyOf(ENGINES.values());
  }

  /** Fails on settings that cannot be used. They are read again at the next call. */
  public static void check(ConfigSource source) throws SQLException {
    if (!source.isNone()) {
      engine(source, source);
    }
  }

  /**
   * The database behind a connection, in the engine of these settings. {@code origin} identifies it
   * if its driver reports no URL.
   */
  public static Database database(ConfigSource source, Connection real, String origin)
      throws SQLException {
    String key = Database.key(real, origin);
    return engine(source.isNone() ? key : source, source).database(key, real);
  }

  private static Engine engine(Object key, ConfigSource source) throws SQLException {
    Engine engine = ENGINES.get(key);
    if (engine != null) {
      return engine;
    }
    try {
      Engine created = new Engine(source);
      engine = ENGINES.putIfAbsent(key, created);
      return engine == null ? created : engine;
    } catch (ConfigException e) {
      throw Errors.badConfiguration(String.valueOf(e.getMessage()));
    }
  }
}
