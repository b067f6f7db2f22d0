package io.sluice.internal.admin;

import io.sluice.internal.config.QueueSettings;
import io.sluice.internal.config.Settings;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.monitor.Load;
import io.sluice.internal.routing.ResourceQueue;
import io.sluice.internal.sql.Lexicon;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Greenplum's views of the queues. Each has the columns of the one before it, and more. */
enum View {
  PG_RESQUEUE("PG_CATALOG", 5),
  PG_RESQUEUE_STATUS("PG_CATALOG", 9),
  GP_RESQUEUE_STATUS("GP_TOOLKIT", 11);

  private static final List<String> COLUMNS =
      List.of(
          "rsqname",
          "rsqcountlimit",
          "rsqcostlimit",
          "rsqovercommit",
          "rsqignorecostlimit",
          "rsqcountvalue",
          "rsqcostvalue",
          "rsqwaiters",
          "rsqholders",
          "rsqmemorylimit",
          "rsqmemoryvalue");

  /** The views with counts have these too, in a cluster. */
  private static final List<String> CLUSTER_COLUMNS =
      List.of("cluster_holders", "cluster_waiters", "cluster_costvalue", "cluster_memoryvalue");

  final String schema;
  private final int width;

  View(String schema, int width) {
    this.schema = schema;
    this.width = width;
  }

  static boolean hasColumn(String lowerCaseName) {
    return COLUMNS.contains(lowerCaseName) || CLUSTER_COLUMNS.contains(lowerCaseName);
  }

  /** Returns what follows the name in a WITH list, and adds the values of its parameters. */
  String definition(Engine engine, Lexicon lexicon, List<Object> values) {
    // MySQL and MariaDB share no spelling of VALUES, and H2 keeps stale values in a UNION ALL.
    boolean mysql = lexicon == Lexicon.MYSQL;
    StringJoiner rows =
        mysql ? new StringJoiner(" UNION ALL ") : new StringJoiner(", ", "VALUES ", "");
    Map<String, Load> loads = Load.byQueue(engine.activity());
    List<String> columns = new ArrayList<>(COLUMNS.subList(0, width));
    boolean inCluster = this != PG_RESQUEUE && engine.cluster() != null;
    if (inCluster) {
      columns.addAll(CLUSTER_COLUMNS);
      ClusterQueueStatus.refresh(engine);
    }
    for (ResourceQueue queue : engine.router().queues()) {
      StringJoiner row =
          mysql ? new StringJoiner(", ", "SELECT ", "") : new StringJoiner(", ", "(", ")");
      Load load = loads.getOrDefault(queue.name(), Load.NONE);
      List<Object> cells = new ArrayList<>(cells(queue, load).subList(0, width));
      if (inCluster) {
        cells.addAll(cells(ClusterQueueStatus.of(engine, queue).counts()));
      }
      for (Object cell : cells) {
        row.add("CAST(? AS " + type(cell, mysql) + ")");
        values.add(cell);
      }
      rows.add(row.toString());
    }
    return "(" + String.join(", ", columns) + ") AS (" + rows + ")";
  }

  private static List<Object> cells(ResourceQueue queue, Load load) {
    QueueSettings settings = queue.settings();
    return List.of(
        queue.name(),
        limit(settings.activeStatements()),
        Double.isFinite(settings.maxCost()) ? settings.maxCost() : -1.0,
        settings.costOvercommit(),
        settings.minCost(),
        queue.limits().statements.used(),
        Status.costInUse(queue),
        load.waiting(),
        load.running(),
        limit(settings.memoryLimit()),
        queue.limits().memory.used());
  }

  private static List<Object> cells(ClusterQueueStatus.@Nullable Counts all) {
    return all == null
        ? List.of(-1L, -1L, -1.0, -1L)
        : List.of(all.running(), all.waiting(), all.cost(), all.memory());
  }

  private static long limit(long value) {
    return value == Settings.NONE ? -1 : value;
  }

  private static String type(Object cell, boolean mysql) {
    if (cell instanceof String name) {
      return mysql ? "CHAR" : "VARCHAR(" + name.length() + ")";
    } else if (cell instanceof Double) {
      return mysql ? "DOUBLE" : "DOUBLE PRECISION";
    }
    return mysql ? "SIGNED" : cell instanceof Boolean ? "BOOLEAN" : "BIGINT";
  }
}
