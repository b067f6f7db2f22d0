package io.sluice.internal.admin;

import io.sluice.api.Workload;
import io.sluice.internal.config.Settings;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.sql.Lexicon;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Sluice's own statements for an operator who has no connection. Whoever can call this is inside
 * the JVM, so neither {@code superusers} nor {@code admin_sql} applies.
 */
public final class Admin {
  private final Engine engine;

  public Admin(Engine engine) {
    this.engine = engine;
  }

  /** The rows of {@code SHOW RESOURCE QUEUES}. */
  public Table queues() {
    return Status.queues(engine);
  }

  /** The rows of {@code SHOW QUEUE ACTIVITY}. */
  public Table activity() {
    return Status.activity(engine);
  }

  /** The rows of {@code SHOW QUEUE CONNECTIONS}. */
  public Table connections() {
    return Status.connections(engine);
  }

  /** Cancels a statement that {@link #activity} has shown. Returns false if it has ended. */
  public boolean cancel(long id) throws SQLException {
    return Cancellation.cancel(engine, id);
  }

  /** Runs one or more of Sluice's statements, and returns an answer for each. */
  public List<Answer> execute(String sql) throws SQLException {
    AdminScript script = AdminScript.parse(sql, engine.lexicon(), null);
    if (script == null) {
      throw Failure.UNSUPPORTED.because("this is not one of Sluice's own statements");
    }
    List<Answer> answers = new ArrayList<>();
    script.run(new Caller(engine, null), answers::add);
    return answers;
  }

  /** The row of {@code EXPLAIN QUEUE} with no database, and so with no cost and no run times. */
  public static Table explain(
      Settings settings, Lexicon lexicon, String sql, SessionSettings who, Workload workload) {
    return Explanation.offline(settings, lexicon, sql, who, workload);
  }
}
