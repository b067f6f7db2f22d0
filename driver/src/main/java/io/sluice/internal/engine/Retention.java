package io.sluice.internal.engine;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Deque;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Keeps some engines and databases that nothing uses now. All others are held only weakly, so one
 * that a connection or a data source still uses is never made twice, and the rest are collected.
 */
final class Retention {
  /**
   * How many stay in memory, so that an application with no pool keeps its statistics and shapes
   * between connections.
   */
  private static final int MOST_IDLE = 8;

  private final Deque<Object> idle = new ConcurrentLinkedDeque<>();
  private final Set<Object> forGood = ConcurrentHashMap.newKeySet();

  /** A thread-safe map whose entries go when nothing else holds their values. */
  static <K, V> Map<K, V> weakValues() {
    return Caffeine.newBuilder().executor(Runnable::run).weakValues().<K, V>build().asMap();
  }

  /** The same, with keys that are compared by identity and held weakly too. */
  static <K, V> Map<K, V> weakKeysAndValues() {
    return Caffeine.newBuilder()
        .executor(Runnable::run)
        .weakKeys()
        .weakValues()
        .<K, V>build()
        .asMap();
  }

  /** Keeps it until 8 others have become idle. */
  void keep(Object engineOrDatabase) {
    idle.remove(engineOrDatabase);
    idle.addFirst(engineOrDatabase);
    while (idle.size() > MOST_IDLE) {
      idle.pollLast();
    }
  }

  void keepForGood(Object engine) {
    forGood.add(engine);
  }
}
