package io.sluice.internal.admin;

import static io.sluice.internal.admin.Table.row;
import static io.sluice.internal.admin.Table.whole;

import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.monitor.Work;
import io.sluice.internal.usage.Dimension;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * What an operator can ask of this JVM, or of each JVM of its cluster. These are all that one JVM
 * does for another, so Redis cannot make a JVM run SQL.
 */
enum Report {
  QUEUES,
  ACTIVITY,
  CONNECTIONS,
  AUTOPILOT,
  BY_DIGEST,
  BY_TAG,
  BY_TENANT,
  BY_QUEUE,
  ADVICE,
  CONSOLE,
  CANCEL;

  /** The name of a report's only table. */
  static final String ROWS = "rows";

  /** {@code argument} is the window in nanoseconds, or the id to cancel. */
  Map<String, Table> tables(Engine engine, long argument) throws SQLException {
    return switch (this) {
      case QUEUES -> only(Status.queues(engine));
      case ACTIVITY -> only(Status.activity(engine));
      case CONNECTIONS -> only(Status.connections(engine));
      case AUTOPILOT -> only(Status.autopilot(engine));
      case BY_DIGEST -> only(UsageTable.of(engine, Dimension.DIGEST, argument));
      case BY_TAG -> only(UsageTable.of(engine, Dimension.TAG, argument));
      case BY_TENANT -> only(UsageTable.of(engine, Dimension.TENANT, argument));
      case BY_QUEUE -> only(UsageTable.of(engine, Dimension.QUEUE, argument));
      case ADVICE -> only(Advice.of(engine, argument));
      case CONSOLE -> ConsoleTables.of(engine, argument);
      case CANCEL ->
          only(
              new Table(
                  List.of(whole("id")),
                  cancelHere(engine, argument) ? List.of(row(argument)) : List.of()));
    };
  }

  private static Map<String, Table> only(Table table) {
    return Map.of(ROWS, table);
  }

  /** Returns false if no statement or checkout of this engine has the id. */
  static boolean cancelHere(Engine engine, long id) throws SQLException {
    for (Work work : engine.work()) {
      if (Engines.hasId(work, id)) {
        work.cancelByOperator();
        return true;
      }
    }
    return false;
  }
}
