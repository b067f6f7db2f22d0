package io.sluice.internal.pool;

import java.util.List;

/**
 * Recognises a pool's methods on the call stack of a {@code jdbc:sluice:} connection. Each is given
 * as {@code Class.method}.
 */
public final class PoolFrames {
  private static final String HIKARI = "com.zaxxer.hikari.pool.";
  private static final String DBCP = ".dbcp2.PoolableConnectionFactory."; // Tomcat has a copy.

  /** Hibernate calls {@code clearWarnings} too, so only these callers show a return. */
  private static final List<String> RETURNING =
      List.of(HIKARI + "ProxyConnection.close", DBCP + "passivateObject");

  private static final List<String> CONNECTING =
      List.of(
          HIKARI,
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

  private static final List<String> RUNNING_OWN_SQL =
      List.of(
          HIKARI + "PoolBase.",
          DBCP,
          "org.apache.tomcat.jdbc.pool.PooledConnection.validate",
          "com.mchange.v2.c3p0.impl.C3P0PooledConnectionPool$",
          "com.alibaba.druid.pool.DruidAbstractDataSource.",
          "io.agroal.pool.ConnectionFactory.",
          "io.agroal.pool.ConnectionHandler.isValid");

  private PoolFrames() {}

  /** Whether a pool opens its connections from this method. */
  public static boolean connects(String method) {
    return containsAny(method, CONNECTING);
  }

  /** Whether this method's pool calls {@code clearWarnings} at each return. */
  public static boolean clearsWarnings(String method) {
    return method.contains(HIKARI) || method.contains(DBCP);
  }

  /** Whether such a pool takes a connection back in this method. */
  public static boolean takesBack(String method) {
    return containsAny(method, RETURNING);
  }

  /** Whether a pool runs its validation or init SQL from this method. */
  public static boolean runsOwnSql(String method) {
    return containsAny(method, RUNNING_OWN_SQL);
  }

  private static boolean containsAny(String method, List<String> parts) {
    for (String part : parts) {
      if (method.contains(part)) {
        return true;
      }
    }
    return false;
  }
}
