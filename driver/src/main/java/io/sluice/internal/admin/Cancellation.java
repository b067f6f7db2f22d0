package io.sluice.internal.admin;

import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Execution;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** CANCEL STATEMENT, and the ids that it takes. */
final class Cancellation {
  /** A statement gets its id when it is first shown, so that the rest pay nothing for one. */
  private static final Map<Execution, Long> IDS = Collections.synchronizedMap(new WeakHashMap<>());

  private static final AtomicLong LAST_ID = new AtomicLong();

  private Cancellation() {}

  static long idOf(Execution execution) {
    return IDS.computeIfAbsent(execution, e -> LAST_ID.incrementAndGet());
  }

  /** Reads what follows CANCEL STATEMENT. */
  static Command parse(Words in) throws SQLException {
    String id = in.value();
    in.expectEnd();
    if (!id.matches("\\d{1,18}")) {
      throw Failure.BAD_VALUE.because("expected an id that SHOW QUEUE ACTIVITY has shown");
    }
    return caller -> {
      caller.requireSuperuser("cancel statements");
      return cancel(caller.engine(), Long.parseLong(id))
          ? new Answer(null, 1, null)
          : Answer.done("No statement with the id " + id + " waits or runs");
    };
  }

  static boolean cancel(Engine engine, long id) throws SQLException {
    for (Execution execution : engine.executions()) {
      if (Long.valueOf(id).equals(IDS.get(execution))) {
        execution.cancel();
        return true;
      }
    }
    return false;
  }
}
