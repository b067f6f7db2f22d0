package io.sluice.internal.engine;

import io.sluice.internal.pool.PoolBrand;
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
public final class OuterPool {
  /** These call {@code clearWarnings} at each return. So does Hibernate, from elsewhere. */
  private static final String HIKARI = "com.zaxxer.hikari.pool.";

  private static final String HIKARI_RETURN = "com.zaxxer.hikari.pool.ProxyConnection.close";
  private static final String DBCP = ".dbcp2.PoolableConnectionFactory."; // Tomcat has a copy.
  private static final String DBCP_RETURN = DBCP + "passivateObject";

  /** Parts of the names of the methods from which other pools connect. */
  private static final List<String> OTHER_POOLS =
      List.of(
          "ConnectionPool.",
          "ConnectionPool$",
          "PooledConnection.",
          "PooledConnections.",
          "PooledDataSource.",
          "PoolableConnectionFactory.",
          "com.alibaba.druid.pool.",
          "com.atomikos.",
          "com.ibm.ws.rsadapter.",
          "com.sun.gjc.",
          "io.agroal.pool.",
          "oracle.ucp.",
          "org.jboss.jca.",
          "org.vibur.dbcp.",
          "weblogic.jdbc.");

  /** A pool's own SQL is never more calls away than this. */
  private static final int NEAREST_CALLERS = 32;

  /** The pool's methods that were running when the connection was opened. */
  private final Set<String> opening = new HashSet<>();

  private boolean expectsOwnSql;
  private boolean clearsWarnings;
  private boolean inRequest;
  private boolean setInForce;

  /** Call on the thread that opens the connection. */
  OuterPool() {
    for (String method : callers()) {
      boolean known = method.startsWith(HIKARI) || method.contains(DBCP);
      clearsWarnings |= known;
      if (known || isOtherPools(method)) {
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
    return !opening.isEmpty()
        && StackWalker.getInstance()
            .walk(
                frames ->
                    frames
                        .limit(NEAREST_CALLERS)
                        .anyMatch(
                            frame ->
                                PoolBrand.runsOwnSqlFrom(
                                    frame.getClassName() + '.' + frame.getMethodName())));
  }

  public void beginRequest() {
    inRequest = true;
  }

  public void endRequest() {
    inRequest = false;
    setInForce = false;
  }

  /** Makes {@link #takesBackASet} report the next return, as a {@code SET} does. */
  void watchForReturn() {
    setInForce = clearsWarnings;
  }

  /** Whether this call of {@code clearWarnings} is a return that must end a {@code SET}. */
  public boolean takesBackASet() {
    if (setInForce) {
      for (String method : callers()) {
        if (method.equals(HIKARI_RETURN) || method.endsWith(DBCP_RETURN)) {
          setInForce = false;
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
    for (String method : callers()) {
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
    setInForce = clearsWarnings;
    return false;
  }

  private static boolean isOtherPools(String method) {
    for (String part : OTHER_POOLS) {
      if (method.contains(part)) {
        return true;
      }
    }
    return false;
  }

  /** Not by a StackWalker, whose streams and lambdas would slow the first connection. */
  private static String[] callers() {
    StackTraceElement[] frames = new Throwable().getStackTrace();
    String[] methods = new String[frames.length];
    for (int i = 0; i < frames.length; i++) {
      methods[i] = frames[i].getClassName() + '.' + frames[i].getMethodName();
    }
    return methods;
  }
}
