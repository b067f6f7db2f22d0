package io.sluice.internal.admin;

import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.monitor.Work;
import java.sql.SQLException;

/** CANCEL STATEMENT, and the ids that it takes. */
final class Cancellation {
  private Cancellation() {}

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
    for (Work work : engine.work()) {
      if (Engines.hasId(work, id)) {
        work.cancelByOperator();
        return true;
      }
    }
    return false;
  }
}
