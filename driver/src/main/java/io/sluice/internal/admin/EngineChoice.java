package io.sluice.internal.admin;

import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.errors.Errors;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Picks the sets of queues that an operator with no connection means. */
public final class EngineChoice {
  private EngineChoice() {}

  /**
   * In name order. Those whose pools and connections have all been closed count only if all have.
   *
   * @param name null for any
   */
  public static List<Engine> all(@Nullable String name) {
    List<Engine> named =
        Engines.all().stream()
            .filter(engine -> name == null || engine.monitor().name().equals(name))
            .sorted(Comparator.comparing(engine -> engine.monitor().name()))
            .toList();
    List<Engine> inUse = named.stream().filter(Engine::isInUse).toList();
    return inUse.isEmpty() ? named : inUse;
  }

  /** {@code remedy} says what to do if there are several. */
  public static Engine only(@Nullable String name, String remedy) throws SQLException {
    List<Engine> candidates = all(name);
    if (candidates.size() == 1) {
      return candidates.get(0);
    } else if (candidates.size() > 1) {
      throw Errors.badValue(
          "There are several sets of queues, " + names(candidates) + ". " + remedy);
    }
    throw Errors.badValue(
        name == null
            ? "There are no queues yet: no settings file was found, and nothing has connected"
            : "No set of queues is named " + name + "; there are " + names(Engines.all()));
  }

  private static List<String> names(List<Engine> engines) {
    return engines.stream().map(engine -> engine.monitor().name()).sorted().toList();
  }
}
