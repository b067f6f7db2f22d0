package io.sluice.api;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Implemented by each {@link SQLException} with which Sluice, and not the database, turns a
 * statement away or stops it. In Spring MVC, Sluice turns one into an HTTP status.
 */
public interface Refusal {
  /** Why a statement was refused. */
  enum Reason {
    /** The queue, the band or the pool has no room for one more waiter. SQLSTATE 53400. */
    FULL,
    /** It waited for {@code queue_timeout}, or for the pool's own timeout. SQLSTATE 57014. */
    QUEUE_TIMEOUT,
    /**
     * It outran {@code setQueryTimeout} or {@code statement_timeout}: SQLSTATE 57014. Or its
     * transaction outran {@code transaction_timeout} or {@code idle_in_transaction_timeout}, and
     * its connection is closed: SQLSTATE 08003.
     */
    STATEMENT_TIMEOUT,
    /** It was cancelled or closed, or its thread was interrupted. SQLSTATE 57014. */
    CANCELLED,
    /** Its estimate is over {@code max_cost}. SQLSTATE 53000. */
    COST,
    /** A rule rejects it. SQLSTATE 53000. */
    RULE,
    /** It kept outrunning {@code statement_timeout}, and is in quarantine. SQLSTATE 53000. */
    QUARANTINE,
    /** The time of {@link Workload#withTimeout} ran out. SQLSTATE 57014. */
    DEADLINE
  }

  /** Why the statement was refused. */
  Reason reason();

  /** The name of the queue to which the statement was routed. */
  String queue();

  /** Whether the statement reached the database. If not, its transaction is still usable. */
  boolean started();

  /** When the same statement is worth trying again; empty if waiting would not help. */
  default Optional<Duration> retryAfter() {
    return Optional.empty();
  }

  /**
   * Finds a refusal in an exception, its causes or its {@linkplain SQLException#getNextException
   * next exceptions}, however a framework has wrapped it.
   */
  static Optional<Refusal> find(@Nullable Throwable thrown) {
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<@Nullable Throwable> found = new ArrayList<>();
    found.add(thrown);
    for (int i = 0; i < found.size(); i++) {
      Throwable each = found.get(i);
      if (each instanceof Refusal refusal) {
        return Optional.of(refusal);
      } else if (each != null && seen.add(each)) {
        found.add(each.getCause());
        found.add(each instanceof SQLException chained ? chained.getNextException() : null);
      }
    }
    return Optional.empty();
  }
}
