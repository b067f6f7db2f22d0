package io.sluice.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The state that a lazy connection can report and accept with no real one. It is applied in this
 * order: PostgreSQL refuses the first two in a transaction, and setting a schema can begin one.
 */
enum ConnectionProperty {
  ISOLATION,
  READ_ONLY,
  HOLDABILITY,
  CATALOG,
  SCHEMA,
  AUTO_COMMIT;

  /** Whether drivers that lack the feature accept a value, and go on reporting their own. */
  boolean mayBeIgnored() {
    return this == HOLDABILITY || this == CATALOG || this == SCHEMA;
  }

  @Nullable Object get(Connection real) throws SQLException {
    return switch (this) {
      case ISOLATION -> real.getTransactionIsolation();
      case READ_ONLY -> real.isReadOnly();
      case HOLDABILITY -> real.getHoldability();
      case CATALOG -> real.getCatalog();
      case SCHEMA -> real.getSchema();
      case AUTO_COMMIT -> real.getAutoCommit();
    };
  }

  @SuppressWarnings("NullAway") // Only the catalog and the schema are ever null.
  void set(Connection real, @Nullable Object value) throws SQLException {
    switch (this) {
      case ISOLATION -> real.setTransactionIsolation((Integer) value);
      case READ_ONLY -> real.setReadOnly((Boolean) value);
      case HOLDABILITY -> real.setHoldability((Integer) value);
      case CATALOG -> real.setCatalog((String) value);
      case SCHEMA -> real.setSchema((String) value);
      case AUTO_COMMIT -> real.setAutoCommit((Boolean) value);
    }
  }
}
