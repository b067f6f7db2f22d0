package io.sluice.internal.engine;

import io.sluice.api.Workload;
import io.sluice.internal.config.Settings;
import io.sluice.internal.routing.DemandCalculator;
import io.sluice.internal.routing.LatencyClass;
import io.sluice.internal.routing.ResourceEstimate;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.Hints;
import io.sluice.internal.sql.Trait;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A shape's plan, kept for its next runs. Only one that follows from the settings, the connection,
 * the hints and the workload alone is kept.
 *
 * @param onlyWhileShort whether it holds only while the shape stays short
 */
record CachedPlan(
    AdmissionPlan plan, SessionSettings who, Hints hints, Workload workload, boolean onlyWhileShort)
    implements ShapeStats.Memo {

  @SuppressWarnings("ReferenceEquality") // Equal hints and requesters are nearly always identical.
  static @Nullable AdmissionPlan find(Execution execution, DemandCalculator calculator) {
    Session session = execution.session;

    if (!execution.batch
        && execution.sql.stats().memo() instanceof CachedPlan known
        && known.plan.calculator() == calculator
        && (known.hints == execution.sql.hints() || known.hints.equals(execution.sql.hints()))
        && (known.who == session.sessionSettings() || known.who.equals(session.sessionSettings()))
        && (known.workload == execution.workload || routeAlike(known.workload, execution.workload))
        && (!known.onlyWhileShort || calculator.arrivesShort(execution.sql.stats()))) {
      return known.plan.forTenant(execution.workload.tenant());
    }
    return null;
  }

  /** Call for a statement to which nothing objects. */
  @SuppressWarnings("ReferenceEquality") // PLAIN is a marker.
  static void keep(Execution execution, AdmissionPlan placed) {
    Settings settings = placed.calculator().router().settings();
    ShapeStats stats = execution.sql.stats();

    boolean warns = execution.sql.hints() != Hints.NONE && stats.shape().has(Trait.INSERT_VALUES);
    if (placed.latencyClass() == LatencyClass.SHORT
        && placed.needs() == ResourceEstimate.PLAIN
        && !placed.queue().asksCost()
        && !execution.batch
        && !warns) {
      SessionSettings who = execution.session.sessionSettings();
      stats.memo(
          new CachedPlan(
              placed.forTenant(null),
              who,
              execution.sql.hints(),
              execution.workload,
              settings.workers() != null));
    }
  }

  private static boolean routeAlike(Workload a, Workload b) {
    return b.isManaged()
        && Objects.equals(a.queue(), b.queue())
        && Objects.equals(a.priority(), b.priority())
        && Objects.equals(a.tag(), b.tag());
  }
}
