package io.sluice.internal.engine;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.internal.config.ConfigException;
import io.sluice.internal.config.ConfigSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * The engines of this JVM: one for each settings file, and without a file one for each database.
 *
 * <p>They and their databases are held weakly, so one that any connection or data source still uses
 * is never made twice, and one that nothing uses is collected.
 */
public final class Engines {
  /** So many idle ones keep their totals and shapes, for an application that has no pool. */
  private static final int MOST_IDLE = 8;

  private static final Map<Object, Engine> ENGINES =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().<Object, Engine>build().asMap();
  private static final Deque<Object> IDLE = new ConcurrentLinkedDeque<>();
  private static final Set<Engine> WITH_UNSAVED_CHANGES = ConcurrentHashMap.newKeySet();

  private Engines() {}

  public static List<Engine> all() {
    return List.copyOf(ENGINES.values());
  }

  /** Fails on settings that cannot be used. They are read again at the next call. */
  public static void check(ConfigSource source) throws SQLException {
    if (!source.isNone()) {
      keep(engine(source, source));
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

  /** Keeps an engine or a database that nothing uses now, until 8 others have become idle. */
  static void keep(Object idle) {
    IDLE.remove(idle);
    IDLE.addFirst(idle);
    while (IDLE.size() > MOST_IDLE) {
      IDLE.pollLast();
    }
  }

  static void keepForGood(Engine engine) {
    WITH_UNSAVED_CHANGES.add(engine);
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
