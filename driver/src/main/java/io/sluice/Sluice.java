package io.sluice;

import io.sluice.api.Statistics;
import io.sluice.internal.admin.Admin;
import io.sluice.internal.admin.Answer;
import io.sluice.internal.admin.Table;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.errors.Errors;
import io.sluice.internal.runtime.Log;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an application can do with the queues, with no connection. */
public final class Sluice {
  private Sluice() {}

  /**
   * A snapshot of each set of queues that has had a connection in this JVM: one for each settings
   * file, and without a file one for each database. They are in name order.
   */
  public static List<Statistics> statistics() {
    return Engines.all().stream()
        .map(engine -> engine.statistics())
        .sorted(Comparator.comparing(Statistics::name))
        .toList();
  }

  /**
   * Runs Sluice's own SQL, such as {@code SHOW QUEUE ACTIVITY}, as a superuser. It needs no
   * connection, and so works while the pool is empty.
   *
   * @return the rows of the last statement that has any, each with its columns in order
   * @throws SQLException if the SQL is not Sluice's or fails, or several sets of queues are in use
   */
  public static List<Map<String, @Nullable Object>> execute(String sql) throws SQLException {
    if (Engines.all().isEmpty()) {
      Engines.check(Engines.findSettings(null));
    }
    return execute(only(Engines.all(), "Name one with Sluice.execute(name, sql)"), sql);
  }

  /**
   * As {@link #execute(String)}, for one of several sets of queues.
   *
   * @param name the set's {@link Statistics#name}
   */
  public static List<Map<String, @Nullable Object>> execute(String name, String sql)
      throws SQLException {
    List<Engine> named =
        Engines.all().stream().filter(engine -> engine.monitor().name().equals(name)).toList();
    if (named.isEmpty()) {
      throw Errors.badValue(
          "No set of queues is named " + name + "; there are " + names(Engines.all()));
    }
    return execute(only(named, "Give each a settings file"), sql);
  }

  /** Those that are in use go before those whose pools and connections have all been closed. */
  private static Engine only(List<Engine> engines, String remedy) throws SQLException {
    List<Engine> inUse = engines.stream().filter(Engine::isInUse).toList();
    List<Engine> candidates = inUse.isEmpty() ? engines : inUse;
    if (candidates.size() == 1) {
      return candidates.get(0);
    }
    throw Errors.badValue(
        candidates.isEmpty()
            ? "There are no queues yet: no settings file was found, and nothing has connected"
            : "There are several sets of queues, " + names(candidates) + ". " + remedy);
  }

  private static List<String> names(List<Engine> engines) {
    return engines.stream().map(engine -> engine.monitor().name()).sorted().toList();
  }

  private static List<Map<String, @Nullable Object>> execute(Engine engine, String sql)
      throws SQLException {
    List<Map<String, @Nullable Object>> rows = List.of();
    for (Answer answer : new Admin(engine).execute(sql)) {
      Table table = answer.rows();
      rows = table == null ? rows : table.asMaps();
      if (answer.warning() != null) {
        Log.get().warn("{}", Log.oneLine(answer.warning()));
      }
    }
    return rows;
  }
}
