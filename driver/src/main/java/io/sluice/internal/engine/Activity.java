package io.sluice.internal.engine;

import io.sluice.api.Workload;
import io.sluice.internal.admission.Limit;
import io.sluice.internal.routing.Route;
import io.sluice.internal.sql.Shape;
import org.jspecify.annotations.Nullable;

/**
 * One statement as another thread saw it at one moment.
 *
 * @param route null if it is in no queue
 * @param age the nanoseconds since it first waited or else started; -1 if it is not timed
 */
public record Activity(
    Execution.Phase phase,
    @Nullable Route route,
    @Nullable Limit waitingFor,
    long age,
    Workload workload,
    Thread thread,
    Shape shape) {

  public static Activity of(Execution execution) {
    Limit blockedOn = execution.waitingFor();
    Execution.Phase phase = execution.phase();
    Wait wait = execution.wait;
    AdmissionPlan placed = execution.plan;
    Route route = placed == null ? null : placed.route();
    if (route == null && wait != null) {
      route = execution.route(execution.session.calculator()); // It waits to ask its cost.
    }
    long since = wait == null ? execution.startedAt : wait.since;
    return new Activity(
        phase,
        route,
        phase == Execution.Phase.ADMITTING ? blockedOn : null,
        since != 0 ? System.nanoTime() - since : route == null ? -1 : 0,
        execution.workload,
        execution.thread,
        execution.sql.stats().shape());
  }
}
