package io.sluice.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * What Sluice must know of a pool, and JDBC does not define. The defaults are for a data source
 * that Sluice does not recognise.
 *
 * <p>Each subclass says what its pool resets on a return. None resets what SQL did to the session,
 * and they differ on JDBC's settings, so Sluice relies on no reset when it gives a connection back.
 */
public class PoolAdapter {
  /** No limit, or none that is known. */
  public static final long NONE = Long.MAX_VALUE;

  /** The packages of the data sources of transaction managers and application servers. */
  private static final List<String> JTA_PACKAGES =
      List.of(
          "bitronix.tm.",
          "com.arjuna.",
          "com.atomikos.",
          "com.ibm.ws.rsadapter.",
          "com.sun.gjc.",
          "dev.snowdrop.boot.narayana.",
          "org.apache.commons.dbcp2.managed.",
          "org.apache.openejb.resource.jdbc.",
          "org.apache.tomcat.dbcp.dbcp2.managed.",
          "org.jboss.as.connector.",
          "org.jboss.jca.",
          "weblogic.jdbc.");

  /** The data source itself, or the pool to which it unwraps. */
  final Object pool;

  /** Whether the data source is of the pool's very class, so that no override can be skipped. */
  final boolean exact;

  private final DataSource source;

  PoolAdapter(DataSource source, Object pool, boolean exact) {
    this.source = source;
    this.pool = pool;
    this.exact = exact;
  }

  /**
   * The connection under a pool's proxy, where the pool gives it out. Sluice asks its own questions
   * there, since HikariCP discards a connection whose driver answers "not supported".
   */
  public static Connection driversOwn(Connection lent) {
    try {
      return Objects.requireNonNullElse(lent.unwrap(Connection.class), lent);
    } catch (SQLException | RuntimeException | LinkageError e) {
      return lent;
    }
  }

  /** The most connections that the pool lends. */
  public long size() {
    return NONE;
  }

  /** How long the pool lets a borrower wait. */
  public long timeoutMillis() {
    return NONE;
  }

  /** False too for a pool that cannot say. */
  public final boolean isOpen() {
    return Boolean.FALSE.equals(PoolMethods.get(pool, "isClosed"));
  }

  /** False too for a pool that cannot say. */
  public final boolean isClosed() {
    return PoolMethods.is(pool, "isClosed");
  }

  /** Whether the pool holds up all borrowers, with their timeouts stopped. */
  public boolean isSuspended() {
    return false;
  }

  /** Whether no code of the application's runs at a checkout, so any connection is as good. */
  public final boolean lendsInterchangeably() {
    return exact && !hasHooks();
  }

  boolean hasHooks() {
    return false;
  }

  /**
   * Whether this thread's JTA transaction may hold a connection that the pool will lend it again.
   * It must then not wait for a free one.
   */
  public boolean mayLendAgain() {
    return false;
  }

  /** Whether the pool was found inside another data source, which may do anything with it. */
  public final boolean isWrapped() {
    return source != pool;
  }

  /** Of a data source that Sluice does not recognise, only the name of its class says anything. */
  public Jta jta() {
    String name = source.getClass().getName();
    return JTA_PACKAGES.stream().anyMatch(name::startsWith) ? Jta.UNOBSERVABLE : Jta.NONE;
  }

  /** Null unless the connection is part of a JTA transaction. */
  public @Nullable Enlistment enlistment(Connection lent) {
    return null;
  }

  /** That of the connection which this thread's JTA transaction has, if it has one. */
  public @Nullable Enlistment currentEnlistment() {
    return null;
  }

  public final Connection borrow() throws SQLException {
    return source.getConnection();
  }

  /** Borrows with a shorter timeout than the pool's own, if the pool offers that. */
  public Connection borrowWithin(long millis) throws SQLException {
    return borrow();
  }

  /** Returns a connection so that nobody borrows it again. */
  public void evict(Connection lent) throws SQLException {
    physical(lent).close();
    try {
      lent.close();
    } catch (SQLException expected) {
      // The pool has noticed that the connection is closed, and so drops it.
    }
  }

  /** The driver's connection, which is closed once the pool has dropped it. */
  public Connection physical(Connection lent) throws SQLException {
    return driversOwn(lent);
  }

  /** Whether the pool has closed its proxy, as some do for an abandoned connection. May block. */
  public boolean hasTakenBack(Connection lent) throws SQLException {
    return lent.isClosed();
  }
}
