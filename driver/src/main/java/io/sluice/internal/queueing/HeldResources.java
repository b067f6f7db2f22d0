package io.sluice.internal.queueing;

import io.sluice.internal.admission.Limit;
import io.sluice.internal.dialect.Blocking;
import io.sluice.internal.routing.QueueLimits;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a statement's thread holds as the statement begins to wait. The statements that run may be
 * waiting for just that.
 *
 * @param limits the limits against which its other statements are counted
 * @param holdsLocks whether one of its connections has written or taken a lock
 * @param mayBlock whether one holds a lock or a view of the data, as its SQL shows
 * @param ranRoutine whether another has run a routine, which may have taken a lock unseen
 * @param submitterHolds whether the thread that gave it its task holds a connection, a stream or a
 *     lock now; null if it runs no such task
 * @param admittedIn the queues in which the statement's own transaction has run a statement
 */
public record HeldResources(
    List<Limit> limits,
    boolean holdsLocks,
    boolean mayBlock,
    boolean inTransaction,
    boolean ranRoutine,
    @Nullable BooleanSupplier submitterHolds,
    Set<QueueLimits> admittedIn,
    LockQuestion lockQuestion) {
  /** Those of a thread that has no connection. */
  public static HeldResources none(@Nullable BooleanSupplier submitterHolds) {
    return new HeldResources(
        List.of(), false, false, false, false, submitterHolds, Set.of(), () -> Blocking.NO);
  }

  /** Asks the database whether anyone waits for a lock of the thread's connections. */
  public interface LockQuestion {
    /** Throws if the statement's own connection broke. */
    Blocking ask() throws SQLException;
  }
}
