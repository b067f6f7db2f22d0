package io.sluice.internal.admin;

import static io.sluice.internal.admin.Table.row;
import static io.sluice.internal.admin.Table.whole;

import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.monitor.Activity;
import io.sluice.internal.monitor.Work;
import io.sluice.internal.runtime.Log;
import io.sluice.internal.runtime.Threads;
import io.sluice.internal.usage.Dimension;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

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
  RULES,
  CONSOLE,
  CANCEL,
  CANCEL_MANY,
  DROP_QUARANTINE;

  /** The name of a report's only table. */
  static final String ROWS = "rows";

  /** {@code argument} is the window in nanoseconds, or says what to cancel or drop. */
  Map<String, Table> tables(Engine engine, String argument) throws SQLException {
    return switch (this) {
      case QUEUES -> only(Status.queues(engine));
      case ACTIVITY -> only(Status.activity(engine));
      case CONNECTIONS -> only(Status.connections(engine));
      case AUTOPILOT -> only(Status.autopilot(engine));
      case BY_DIGEST -> only(UsageTable.of(engine, Dimension.DIGEST, Long.parseLong(argument)));
      case BY_TAG -> only(UsageTable.of(engine, Dimension.TAG, Long.parseLong(argument)));
      case BY_TENANT -> only(UsageTable.of(engine, Dimension.TENANT, Long.parseLong(argument)));
      case BY_QUEUE -> only(UsageTable.of(engine, Dimension.QUEUE, Long.parseLong(argument)));
      case ADVICE -> only(Advice.of(engine, Long.parseLong(argument)));
      case CONSOLE -> ConsoleTables.of(engine, Long.parseLong(argument));
      case RULES -> only(RuleTable.of(engine, rule -> true, Integer.MAX_VALUE));
      case CANCEL -> count(cancelHere(engine, Long.parseLong(argument)) ? 1 : 0);
      case CANCEL_MANY -> count(cancelHere(engine, Selection.decode(argument)));
      case DROP_QUARANTINE -> count(engine.dropQuarantine(argument) ? 1 : 0);
    };
  }

  private static Map<String, Table> count(long count) {
    return only(new Table(List.of(whole("count")), List.of(row(count))));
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

  /**
   * Returns how many it found. A driver may need a new connection for each cancel, so all go at
   * once.
   */
  static int cancelHere(Engine engine, Selection selection) {
    List<CompletableFuture<Void>> sent = new ArrayList<>();
    for (Work work : engine.work()) {
      Activity seen = work.activity();
      if (seen != null && selection.matches(seen)) {
        sent.add(
            CompletableFuture.runAsync(
                () -> cancelQuietly(work),
                seen.blockedOn() == null ? Threads::runAsync : Runnable::run));
      }
    }
    CompletableFuture.allOf(sent.toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, 1, TimeUnit.SECONDS)
        .join();
    return sent.size();
  }

  /** The housekeeper repeats a cancel until its statement ends. */
  private static void cancelQuietly(Work work) {
    try {
      work.cancelByOperator();
    } catch (SQLException | RuntimeException e) {
      Log.get().debug("Could not cancel a statement", e);
    }
  }
}
