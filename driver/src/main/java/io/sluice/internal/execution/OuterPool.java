package io.sluice.internal.execution;

import io.sluice.internal.pool.PoolFrames;
import java.sql.SQLException;
import java.sql.SQLNonTransientException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The pool, if any, that holds a {@code jdbc:sluice:} connection. It decides how long a {@code SET}
 * lasts, since one borrower's must not reach the next, and its own SQL is never queued.
 *
 * <p>JDBC's {@code endRequest} is the only declared sign of a return, and few pools give it. The
 * rest is read from the call stack: once when the connection is opened, at its first statement, at
 * a {@code SET} and while one is in force, and before a statement waits or is refused.
 */
final class OuterPool {
  /** A pool's own SQL is never more calls away than this. */
  private static final int NEAREST_CALLERS = 32;

  /** The pool's methods that were running when the connection was opened. */
  private final Set<String> opening = new HashSet<>();

  private boolean expectsOwnSql;
  private boolean clearsWarnings;
  private boolean inRequest;
  private boolean watchesForReturn;

  /** Call on the thread that opens the connection. */
  OuterPool() {
    for (String method : callers(Integer.MAX_VALUE)) {
      clearsWarnings |= PoolFrames.clearsWarnings(method);
      if (PoolFrames.connects(method)) {
        opening.add(method);
      }
    }
    expectOwnSql();
  }

  /** Notes that no borrower has the connection, so that the next statements may be the pool's. */
  void expectOwnSql() {
    expectsOwnSql = !opening.isEmpty();
  }

  /** As {@link #runsOwnSql}, but false at no cost unless such SQL is expected. */
  boolean runsExpectedSql() {
    if (expectsOwnSql) {
      expectsOwnSql = runsOwnSql();
    }
    return expectsOwnSql;
  }

  /** Whether this thread's statement is the pool's validation or init SQL. */
  boolean runsOwnSql() {
    return !opening.isEmpty() && callers(NEAREST_CALLERS).stream().anyMatch(PoolFrames::runsOwnSql);
  }

  void beginRequest() {
    inRequest = true;
  }

  void endRequest() {
    inRequest = false;
    watchesForReturn = false;
  }

  /** Makes {@link #isWatchedReturn} report the next return, as a {@code SET} does. */
  void watchForReturn() {
    watchesForReturn = clearsWarnings;
  }

  /** Whether this call of {@code clearWarnings} is a return that was watched for. */
  boolean isWatchedReturn() {
    if (watchesForReturn) {
      for (String method : callers(Integer.MAX_VALUE)) {
        if (PoolFrames.takesBack(method)) {
          watchesForReturn = false;
          return true;
        }
      }
    }
    return false;
  }

  /**
   * Accepts a {@code SET}, and tells whether it is the pool's init SQL, meant for every borrower.
   *
   * @throws SQLException if nothing would show when the borrower has gone
   */
  boolean acceptSet(String key) throws SQLException {
    if (opening.isEmpty()) {
      return false;
    }
    for (String method : callers(Integer.MAX_VALUE)) {
      if (opening.contains(method)) {
        return true;
      }
    }
    if (!clearsWarnings && !inRequest) {
      throw new SQLNonTransientException(
          ("SET %s would reach this connection's next borrower, because its pool does not tell"
                  + " Sluice of a return. Use a hint or a Workload, or put SluiceDataSource.wrap"
                  + " around the pool")
              .formatted(key),
          "55000");
    }
    watchesForReturn = clearsWarnings;
    return false;
  }

  /** The methods on the stack, as {@code Class.method}, nearest first. */
  private static List<String> callers(int most) {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(most)
                    .map(frame -> frame.getClassName() + '.' + frame.getMethodName())
                    .toList());
  }
}
