package io.sluice.internal.admin;

import io.sluice.internal.cluster.ClusterCoordinator;
import io.sluice.internal.engine.Engine;
import java.sql.SQLException;

/** CANCEL STATEMENT and CANCEL STATEMENTS. */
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

  /** Reads what follows CANCEL STATEMENTS. */
  static Command parseMany(Words in) throws SQLException {
    Selection selection = Selection.parse(in);
    return caller -> {
      caller.requireSuperuser("cancel statements");
      return cancel(caller.engine(), selection);
    };
  }

  /**
   * Its count is that of the statements found. This JVM's are cancelled even while Redis is down.
   */
  private static Answer cancel(Engine engine, Selection selection) {
    ClusterCoordinator cluster = engine.cluster();
    String warning = null;
    if (cluster != null) {
      try {
        ClusterReport all = ClusterReport.gather(cluster, Report.CANCEL_MANY, selection.encoded());
        int missed = all.warning() == null ? 0 : Report.cancelHere(engine, selection);
        return new Answer(null, Math.max(all.count(), missed), all.warning());
      } catch (SQLException e) {
        warning = e.getMessage();
      }
    }
    return new Answer(null, Report.cancelHere(engine, selection), warning);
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
    ClusterReport all = ClusterReport.gather(cluster, Report.CANCEL, Long.toString(id));
    return all.count() == 0
        ? Answer.done(all.warning() == null ? notFound : notFound + ". " + all.warning())
        : CANCELLED;
  }
}
