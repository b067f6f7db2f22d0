package io.sluice;

import io.sluice.api.Statistics;
import io.sluice.internal.admin.Admin;
import io.sluice.internal.admin.Answer;
import io.sluice.internal.admin.EngineChoice;
import io.sluice.internal.admin.Table;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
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
    return execute(EngineChoice.only(null, "Name one with Sluice.execute(name, sql)"), sql);
  }

  /**
   * As {@link #execute(String)}, for one of several sets of queues.
   *
   * @param name the set's {@link Statistics#name}
   */
  public static List<Map<String, @Nullable Object>> execute(String name, String sql)
      throws SQLException {
    return execute(EngineChoice.only(name, "Give each a settings file"), sql);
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
