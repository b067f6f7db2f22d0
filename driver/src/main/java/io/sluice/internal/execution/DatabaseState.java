package io.sluice.internal.execution;

import io.sluice.internal.dialect.Dialect;
import io.sluice.internal.policy.WorkerLimits;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.SqlCache;

/** What the sessions of one database share. */
public record DatabaseState(Dialect dialect, WorkerLimits workers, SqlCache<ShapeStats> shapes) {
  public DatabaseState(Dialect dialect, WorkerLimits workers) {
    this(
        dialect,
        workers,
        new SqlCache<>(dialect.lexicon(), shape -> new ShapeStats(shape, dialect.lexicon())));
  }
}
