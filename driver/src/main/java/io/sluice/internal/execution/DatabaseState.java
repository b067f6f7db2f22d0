package io.sluice.internal.execution;

import io.sluice.internal.dialect.Dialect;
import io.sluice.internal.dialect.Vendor;
import io.sluice.internal.policy.WorkerLimits;
import io.sluice.internal.routing.ShapeStats;
import io.sluice.internal.sql.SqlCache;
import org.jspecify.annotations.Nullable;

/** What the sessions of one database share. */
public record DatabaseState(
    Dialect dialect, @Nullable Vendor vendor, WorkerLimits workers, SqlCache<ShapeStats> shapes) {
  public DatabaseState(Dialect dialect, @Nullable Vendor vendor, WorkerLimits workers) {
    this(
        dialect,
        vendor,
        workers,
        new SqlCache<>(dialect.lexicon(), shape -> new ShapeStats(shape, dialect.lexicon())));
  }
}
