package io.sluice.internal.queueing;

import io.sluice.api.Workload;
import io.sluice.internal.routing.SessionSettings;
import io.sluice.internal.routing.ShapeRuns;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.ParsedSql;
import io.sluice.internal.sql.Shape;
import io.sluice.internal.sql.Trait;

/**
 * All that decides how one execution of a statement is admitted.
 *
 * @param inTransaction whether its transaction has read or written, and so must be let finish
 */
public record AdmissionRequest(
    ParsedSql<ShapeStats> sql,
    boolean batch,
    Workload workload,
    SessionSettings session,
    boolean inTransaction) {
  public Shape shape() {
    return sql.stats().shape();
  }

  public ShapeRuns runs() {
    return sql.stats().runs(batch);
  }

  /** Whether it writes a few rows, which takes long only when it waits for a lock. */
  boolean isRowWrite() {
    return shape().has(Trait.WRITES_OR_LOCKS) && !shape().has(Trait.ETL);
  }
}
