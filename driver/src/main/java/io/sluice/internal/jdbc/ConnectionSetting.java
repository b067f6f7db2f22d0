package io.sluice.internal.jdbc;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_READ_UNCOMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;

/** A setting that moves with the application from one pooled connection to the next. */
enum ConnectionSetting {
  NETWORK_TIMEOUT,
  ISOLATION,
  READ_ONLY,
  /** Only where {@link Dialect#sharesQueryTimeout}. */
  QUERY_TIMEOUT,
  AUTO_COMMIT;

  private static final Set<Object> ISOLATION_LEVELS =
      Set.of(
          TRANSACTION_READ_UNCOMMITTED,
          TRANSACTION_READ_COMMITTED,
          TRANSACTION_REPEATABLE_READ,
          TRANSACTION_SERIALIZABLE);

  Object get(Connection real) throws SQLException {
    return switch (this) {
      case NETWORK_TIMEOUT -> real.getNetworkTimeout();
      case ISOLATION -> real.getTransactionIsolation();
      case READ_ONLY -> real.isReadOnly();
      case AUTO_COMMIT -> real.getAutoCommit();
      case QUERY_TIMEOUT -> {
        try (Statement any = real.createStatement()) {
          yield any.getQueryTimeout();
        }
      }
    };
  }

  /** Whether JDBC allows the value. Only the driver can say what comes of another. */
  boolean accepts(Object value) {
    return this == ISOLATION
        ? ISOLATION_LEVELS.contains(value)
        : !(value instanceof Integer number && number < 0);
  }

  void set(Connection real, Object value) throws SQLException {
    switch (this) {
      // MySQL's driver makes the change on the executor, and it must be done before the return.
      case NETWORK_TIMEOUT -> real.setNetworkTimeout(Runnable::run, (Integer) value);
      case ISOLATION -> real.setTransactionIsolation((Integer) value);
      case READ_ONLY -> real.setReadOnly((Boolean) value);
      case AUTO_COMMIT -> real.setAutoCommit((Boolean) value);
      case QUERY_TIMEOUT -> {
        try (Statement any = real.createStatement()) {
          any.setQueryTimeout((Integer) value);
        }
      }
    }
  }
}
