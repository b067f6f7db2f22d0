package io.sluice.internal.admin;

import io.sluice.api.Workload;
import io.sluice.internal.cluster.ClusterCoordinator;
import io.sluice.internal.config.Settings;
import io.sluice.internal.engine.Engine;
import io.sluice.internal.engine.Engines;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.sql.Lexicon;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sluice's own statements for an operator who has no connection. Whoever can call this is inside
 * the JVM, so neither {@code superusers} nor {@code admin_sql} applies.
 */
public final class Admin {
  private final Engine engine;

  public Admin(Engine engine) {
    this.engine = engine;
  }

  /** Opens the ways in that need no connection: JMX, and requests from a cluster. */
  public static void install() {
    Jmx.install();
    Engines.respondWith(ClusterReport::reply);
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
    return Cancellation.cancel(engine, id).count() == 1;
  }

  /** The same for any set of queues. This JVM goes first, since a Redis may be down. */
  public static boolean cancelInAnySet(long id) throws SQLException {
    for (Engine engine : Engines.all()) {
      if (Report.cancelHere(engine, id)) {
        return true;
      }
    }
    for (Engine engine : Engines.all()) {
      if (new Admin(engine).cancel(id)) {
        return true;
      }
    }
    return false;
  }

  /** Runs one or more of Sluice's statements, and returns an answer for each. */
  public List<Answer> execute(String sql) throws SQLException {
    return execute(sql, null, false);
  }

  /**
   * As {@link #execute}, for an operator who has come by HTTP or the command line, and so cannot
   * change {@code superusers}. Each answer has {@code rows} or a {@code count}, and perhaps a
   * {@code warning}, all in the JDK's types.
   *
   * @param parameter the value of each {@code ?}
   */
  public List<Map<String, Object>> executeRemotely(String sql, @Nullable String parameter)
      throws SQLException {
    return execute(sql, parameter, true).stream().map(Answer::asMap).toList();
  }

  /**
   * What the console shows, in the JDK's types: this set's {@code name}, its {@code tables}, and
   * perhaps a {@code warning}. It covers the whole cluster while Redis can be reached.
   *
   * @param last the duration that the statistics are to cover
   */
  public Map<String, Object> console(String last) throws SQLException {
    long window = Show.window(last);
    ClusterCoordinator cluster = engine.cluster();
    ClusterReport report;
    try {
      report =
          cluster == null
              ? new ClusterReport(ConsoleTables.of(engine, window), null)
              : ClusterReport.gather(cluster, Report.CONSOLE, Long.toString(window));
    } catch (SQLException e) {
      report =
          new ClusterReport(ConsoleTables.of(engine, window), "This JVM alone. " + e.getMessage());
    }
    Map<String, Object> tables = new LinkedHashMap<>();
    report.tables().forEach((name, table) -> tables.put(name, table.asMaps()));
    Map<String, Object> set = new LinkedHashMap<>();
    set.put("name", engine.monitor().name());
    set.put("tables", tables);
    if (report.warning() != null) {
      set.put("warning", report.warning());
    }
    return set;
  }

  private List<Answer> execute(String sql, @Nullable String parameter, boolean remote)
      throws SQLException {
    AdminScript script =
        AdminScript.parse(sql, engine.lexicon(), parameter == null ? null : index -> parameter);
    if (script == null) {
      throw Failure.UNSUPPORTED.because("this is not one of Sluice's own statements");
    }
    List<Answer> answers = new ArrayList<>();
    script.run(new Caller(engine, null, remote), answers::add);
    return answers;
  }

  /** The row of {@code EXPLAIN QUEUE} with no database, and so with no cost and no run times. */
  public static Table explain(
      Settings settings, Lexicon lexicon, String sql, SessionSettings who, Workload workload) {
    return Explanation.offline(
        settings, settings.rulesAt(Instant.now()), lexicon, sql, who, workload);
  }
}
