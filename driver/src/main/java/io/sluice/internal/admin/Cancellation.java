package io.sluice.internal.admin;

import io.sluice.internal.cluster.ClusterCoordinator;
import io.sluice.internal.engine.Engine;
import java.sql.SQLException;

/** CANCEL STATEMENT, and the ids that it takes. */
final class Cancellation {
  private static final Answer CANCELLED = new Answer(null, 1, null);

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
      return cancel(caller.engine(), Long.parseLong(id));
    };
  }

  /** Its count is 1 if the statement was found, in this JVM or another of its cluster. */
  static Answer cancel(Engine engine, long id) throws SQLException {
    ClusterCoordinator cluster = engine.cluster();
    if (Report.cancelHere(engine, id)) {
      return CANCELLED;
    }
    String notFound = "No statement with the id " + id + " waits or runs";
    if (cluster == null) {
      return Answer.done(notFound);
    }
    ClusterReport all = ClusterReport.gather(cluster, Report.CANCEL, id);
    return all.rows().rows().isEmpty()
        ? Answer.done(all.warning() == null ? notFound : notFound + ". " + all.warning())
        : CANCELLED;
  }
}
