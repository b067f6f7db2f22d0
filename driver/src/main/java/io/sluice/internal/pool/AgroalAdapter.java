package io.sluice.internal.pool;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Agroal. On a return it resets auto-commit, read-only and isolation, and nothing else. */
final class AgroalAdapter extends PoolAdapter {
  private static final String CONFIGURATION = "getConfiguration";
  private static final String OF_POOL = "connectionPoolConfiguration";
  private static final String INTEGRATION = "transactionIntegration";

  /** Agroal has one {@code ConnectionHandler} for each connection. */
  private record Handler(Object handler) implements Enlistment {
    static @Nullable Handler ifEnlisted(@Nullable Object handler) {
      return handler != null && new Handler(handler).lasts() ? new Handler(handler) : null;
    }

    @Override
    public boolean lasts() {
      return PoolMethods.is(handler, "isEnlisted");
    }
  }

  AgroalAdapter(DataSource source, Object pool, boolean exact) {
    super(source, pool, exact);
  }

  @Override
  public long size() {
    return PoolMethods.positive(pool, CONFIGURATION, OF_POOL, "maxSize");
  }

  @Override
  public long timeoutMillis() {
    return PoolMethods.positive(pool, CONFIGURATION, OF_POOL, "acquisitionTimeout", "toMillis");
  }

  /** The getter throws if no interceptor was ever set. */
  @Override
  boolean hasHooks() {
    return PoolMethods.get(pool, "getPoolInterceptors") instanceof List<?> hooks
        && !hooks.isEmpty();
  }

  @Override
  public boolean mayLendAgain() {
    return currentEnlistment() != null;
  }

  /** Its default integration is an anonymous class of the interface. */
  @Override
  public Jta jta() {
    Object integration = PoolMethods.get(pool, CONFIGURATION, OF_POOL, INTEGRATION);
    boolean none =
        integration == null || integration.getClass().getName().startsWith("io.agroal.api.");
    return none ? Jta.NONE : Jta.OBSERVABLE;
  }

  @Override
  public @Nullable Enlistment currentEnlistment() {
    return Handler.ifEnlisted(
        PoolMethods.get(pool, CONFIGURATION, OF_POOL, INTEGRATION, "getTransactionAware"));
  }

  @Override
  public @Nullable Enlistment enlistment(Connection lent) {
    return Handler.ifEnlisted(PoolMethods.get(lent, "getHandler"));
  }

  /** Agroal does not look whether a connection that is returned is still open. */
  @Override
  public void evict(Connection lent) throws SQLException {
    PoolMethods.get(lent, "getHandler", "setFlushOnly");
    super.evict(lent);
  }
}
