package io.sluice.internal.execution;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.connection.ConnectionSource;
import io.sluice.internal.queueing.Planner;
import io.sluice.internal.queueing.PoolView;
import io.sluice.internal.queueing.QueueSet;
import org.jspecify.annotations.Nullable;

/** What the sessions of one pool or URL share. */
public record SessionContext(
    QueueSet queues, DatabaseState database, ConnectionSource source, Planner planner) {
  public SessionContext(QueueSet queues, DatabaseState database, ConnectionSource source) {
    this(
        queues,
        database,
        source,
        new Planner(
            queues,
            database.workers(),
            limitOf(source.pool()),
            new SideQuestions(database.dialect(), source),
            new SideQuestions(database.dialect(), source)));
  }

  private static @Nullable Limit limitOf(@Nullable PoolView pool) {
    return pool == null ? null : pool.limit();
  }
}
